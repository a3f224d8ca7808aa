package slot

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
)

// Command is something that can be asked of a slot.
type Command interface {
	decide(*change) error
}

// Decide first brings the slot up to date, with the moves that are pending (in
// log order, with none left out before the last) and with the time. Then it
// decides command. The events stand even if the command is refused.
func (s Slot) Decide(pending []Move, command Command, now onceward.Instant) ([]events.Data, error) {
	c := change{domain.Change[Slot]{State: s, Now: now}}
	c.expire()
	for _, move := range pending {
		c.apply(move)
	}
	c.expire()
	err := command.decide(&c)
	return c.Events, err
}

// Advance only brings the slot up to date.
type Advance struct{}

func (Advance) decide(*change) error { return nil }

type change struct{ domain.Change[Slot] }

// Deadline returns when the owner's hold ends by itself, or 0 if it does not.
func (s Slot) Deadline() onceward.Instant {
	if s.Owner.ExecutionSettled {
		return min(s.Owner.Until, max(s.Owner.FollowedUntil, s.Owner.Since))
	}
	return s.Owner.Until
}

func (c *change) expire() {
	switch deadline := c.State.Deadline(); {
	case deadline == 0 || c.Now < deadline:
	case c.State.Owner.ExecutionSettled:
		c.release(events.ReleasedExecutionSettled, c.State.Applied)
	default:
		c.release(events.ReleasedTimedOut, c.State.Applied)
	}
}

// release ends the ownership and admits the oldest waiter in one decision, so
// that no newcomer can slip in between.
func (c *change) release(why events.Release, applied events.Position) {
	owner := c.State.Owner
	c.Record(&events.SlotReleased{Call: owner.Call, Execution: owner.Execution, Why: why, Applied: applied})
	c.admitNext()
}

func (c *change) admitNext() {
	if c.State.IsFree() && len(c.State.Line) > 0 {
		c.Record(&events.SlotAdmitted{Call: c.State.Line[0].Call})
	}
}
