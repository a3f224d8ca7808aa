package live

import (
	"cmp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// Call is a call that is open or may still be running. One that its runner has
// been asked to cancel is kept for onceward.CancelKept.
type Call struct {
	*turn.Call
	ID string
	// Submitted is the position of the call's first event.
	Submitted events.Position
	// Grantee is the kind of caller that submitted it.
	Grantee access.Grantee
	// Admitted and TurnedAway are its slot's verdict, which its turn must act on.
	Admitted   bool            `json:",omitzero"`
	TurnedAway onceward.Reason `json:",omitzero"`
}

// Call returns a call that the view holds.
func (v *View) Call(id string) (*Call, bool) { return lookUp(v, &v.Calls, id) }

func bySubmit(a, b *Call) int { return cmp.Compare(a.Submitted, b.Submitted) }

// ListTurns returns a user's open turns, or everyone's if user is empty. It leaves out those that are idle.
func (v *View) ListTurns(user string) []Entry[*events.TurnOpened] {
	return list(v, &v.Turns, &v.turnsOf, user)
}

// ListTurnsOfAgent is ListTurns for those that an agent key opened.
func (v *View) ListTurnsOfAgent(key string) []Entry[*events.TurnOpened] {
	return list(v, &v.Turns, &v.turnsOfAgent, key)
}

func (v *View) applyToTurn(id string, e events.Event) (before, after *Call) {
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		if !data.Stopped {
			v.putTurn(id, data)
			v.setIdleAt(id, e.Time.Add(onceward.IdleAfter))
		}
	case *events.TurnResumed:
		v.putTurn(id, &data.TurnOpened)
	case *events.TurnStopped, *events.TurnEnded, *events.TurnIdled:
		v.dropTurn(id)
	case *events.CallSubmitted:
		after = &Call{Call: turn.NewCall(v.Turns[id], e), ID: onceward.CallID(id, data.Key), Submitted: e.Position, Grantee: v.granteeOf(e.Actor)}
		v.putCall(nil, after)
	case events.CallData:
		if before = v.Calls[onceward.CallID(id, data.CallKey())]; before != nil {
			after = v.evolveCall(before, e)
		}
	}
	return before, after
}

func (v *View) evolveCall(before *Call, e events.Event) *Call {
	after := *before
	after.Call = before.Evolve(e)
	v.putCall(before, &after)
	if move, moves := slot.MoveOf(after.ID, after.Call, e); moves {
		v.addMove(after.Slot, move)
	}
	v.applyToGrants(&after, e)
	return &after
}

func (v *View) putTurn(id string, opened *events.TurnOpened) {
	v.Turns[id] = opened
	v.turnsOf.add(opened.User, id)
	if opened.Owner != "" {
		v.turnsOfAgent.add(opened.Owner, id)
	}
	v.addUsage(opened.Owner, Usage{Turns: 1})
	v.reschedule(Task{}, v.turnTask(id))
	v.reschedule(Task{}, v.ownerTask(id))
}

func (v *View) dropTurn(id string) {
	if opened := v.Turns[id]; opened != nil {
		v.reschedule(v.turnTask(id), Task{})
		v.reschedule(v.ownerTask(id), Task{})
		v.setIdleAt(id, 0)
		v.addUsage(opened.Owner, Usage{Turns: -1})
		v.turnsOf.remove(opened.User, id)
		v.turnsOfAgent.remove(opened.Owner, id)
		delete(v.Turns, id)
	}
}

// turnTask ends a turn whose device is revoked, whichever of the two events came first.
func (v *View) turnTask(id string) Task {
	if v.isRevoked(v.Turns[id].Device) {
		return Task{AtOnce, EndRevokedTurn, id}
	}
	return Task{}
}

// putCall replaces before, which may be nil, in the table and in every index.
func (v *View) putCall(before, after *Call) {
	var was Task
	if before != nil {
		was = before.task()
		v.removeFromIndexes(before)
	}
	v.reschedule(was, after.task())
	v.reschedule(v.leftoversTask(before), v.leftoversTask(after))
	v.addToIndexes(after)
	v.putInLine(before, after)
	if wasOpen := before != nil && before.IsOpen(); wasOpen != after.IsOpen() {
		v.countOpen(after)
	}
	put(v.Calls, after.ID, after, after.IsOpen() || after.MayBeRunning())
}

// TurnID returns the id of the call's turn.
func (c *Call) TurnID() string {
	id, _ := onceward.SplitCallID(c.ID)
	return id
}

// HasVerdict reports whether the call's slot has decided, and its turn has yet to act on that.
func (c *Call) HasVerdict() bool {
	return c.State == onceward.Queued && (c.Admitted || c.TurnedAway != "")
}

func (c *Call) task() Task {
	if c.HasVerdict() {
		return Task{AtOnce, HeedSlot, c.ID}
	}
	return Task{c.Deadline, ExpireCall, c.ID}
}

// forgetCancelled goes by the log's time, not the clock's, so that a replay forgets the same calls.
func (v *View) forgetCancelled(now onceward.Instant) {
	for {
		oldest, found := v.cancelled.Min()
		if !found || oldest.isAskedFor(now) {
			return
		}
		v.forgetCall(oldest)
	}
}

func (v *View) forgetCall(settled *Call) {
	v.reschedule(v.leftoversTask(settled), Task{})
	v.removeFromIndexes(settled)
	delete(v.Calls, settled.ID)
}

func (c *Call) isAskedFor(now onceward.Instant) bool {
	return now < c.CancelledAt().Add(onceward.CancelKept)
}

func cancelledEarlier(a, b *Call) bool {
	return cmp.Or(cmp.Compare(a.CancelledAt(), b.CancelledAt()), cmp.Compare(a.Submitted, b.Submitted)) < 0
}
