package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
)

// Timing is the windows that the operator has set. Events record the ones that
// applied, so changing them moves no deadline that is already in the log.
type Timing struct {
	Pickup   onceward.Millis
	Lease    onceward.Millis
	Approval onceward.Millis
}

// Situation is all that a decision knows of the world outside its turn.
type Situation struct {
	Timing
	Now onceward.Instant
	// Offline is set if the turn's device has not been heard from for so long that an offer is pointless.
	Offline bool
	// RestoredAt is when the store was last restored from a backup, or 0.
	RestoredAt onceward.Instant
}

// Command is something that can be asked of a turn.
type Command interface {
	decide(*change) error
}

// Decide returns the events that command leads to, and its refusal if it has one.
func (t Turn) Decide(command Command, situation Situation) ([]events.Data, error) {
	c := change{
		Change:     domain.Change[Turn]{State: t, Now: situation.Now},
		timing:     situation.Timing,
		offline:    situation.Offline,
		restoredAt: situation.RestoredAt,
	}
	err := command.decide(&c)
	return c.Events, err
}

type change struct {
	domain.Change[Turn]
	timing     Timing
	offline    bool
	restoredAt onceward.Instant
}

// The refusals for what is absent. They also stand for what is someone else's.
var (
	ErrNoTurn = onceward.Refuse(onceward.CodeNotFound, "no such turn")
	ErrNoCall = onceward.Refuse(onceward.CodeNotFound, "no such call")
)

// current returns a call with its deadline applied, so that no command acts on an overdue one.
func (c *change) current(key string) (*Call, error) {
	call := c.State.Call(key)
	if call == nil {
		return nil, ErrNoCall
	}
	if call.IsOverdue(c.Now) {
		c.expire(call)
		call = c.State.Call(key)
	}
	return call, nil
}

func (c *change) requireOpen() error {
	if state := c.State.State(); state != onceward.TurnIsOpen {
		return onceward.Refuse(onceward.CodeTurnClosed, "the turn is %s; open a new one", state)
	}
	return nil
}
