package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// A chat's calls may lie in several turns, so no turn can tell by itself what a call waits
// for. The live view sees them all in log order, works that out with Lineup, and tells the turn.

// Together is how close two submits must be for the later call to wait for the earlier.
const Together = onceward.Second

// Blocker is what holds a call up in its chat.
type Blocker int

// A call that waits for both a run and a person waits for the person.
const (
	Nothing Blocker = iota
	EarlierRun
	Person
)

// Lineup finds what holds up each open call of one chat. Give it the calls in submit order.
// The zero Lineup has seen none.
type Lineup struct{ all, writes latest }

// latest holds when the last call that holds others up was submitted, and the last that waits for a person.
type latest struct{ open, undecided onceward.Instant }

// Add takes in the next call, and returns what holds it up.
func (l *Lineup) Add(call *Call) Blocker {
	blocker := Nothing
	if call.isBehind() {
		blocker = l.BlockerOf(call.Order, call.SubmittedAt)
	}
	if call.Started {
		return blocker
	}
	undecided := blocker == Person || call.State == onceward.AwaitingApproval
	if l.all.note(call.SubmittedAt, undecided); call.Order != events.OrderRead {
		l.writes.note(call.SubmittedAt, undecided)
	}
	return blocker
}

// BlockerOf returns what would hold up a call that came next.
func (l *Lineup) BlockerOf(order events.Order, submitted onceward.Instant) Blocker {
	ahead := l.all
	if order == events.OrderRead {
		ahead = l.writes
	}
	switch since := max(1, submitted.Add(-Together)); {
	case ahead.undecided >= since:
		return Person
	case ahead.open >= since:
		return EarlierRun
	default:
		return Nothing
	}
}

func (l *latest) note(submitted onceward.Instant, undecided bool) {
	if l.open = max(l.open, submitted); undecided {
		l.undecided = max(l.undecided, submitted)
	}
}

// Follow tells a held call what holds it up now. It goes on if that is Nothing.
type Follow struct {
	Key     string
	Blocker Blocker
}

func (f Follow) decide(c *change) error {
	call, err := c.current(f.Key)
	switch {
	case err != nil || call.Held == nil || call.HeldBy() == f.Blocker:
	case f.Blocker == Nothing:
		c.Record(&events.CallReleased{OfCall: call.OfCall})
		c.proceed(f.Key)
	default:
		c.Record(&events.CallHeld{OfCall: call.OfCall, ForPerson: f.Blocker == Person})
	}
	return err
}

// HeldBy returns what the call's own events say holds it up.
func (c *Call) HeldBy() Blocker {
	switch {
	case c.Held == nil:
		return Nothing
	case c.Held.ForPerson:
		return Person
	default:
		return EarlierRun
	}
}

// awaitsStart reports whether later calls wait for word that the call has started. Its claim does not
// say so: the device may yet give it back for approval. Its first renewal does.
func (c *Call) awaitsStart() bool { return c.Order == events.OrderStart && !c.Started }

func (c *Call) isBehind() bool { return c.Behind && !c.Released }
