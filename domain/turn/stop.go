package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Stop settles every open call and refuses new ones. It is remembered if the turn
// has not opened yet. Even in a turn that has ended, it stops what calls left running.
type Stop struct {
	// Owner is the agent key that asks, or empty for anyone else.
	Owner string
}

func (s Stop) decide(c *change) error {
	switch opened := c.State.Opened; {
	case opened == nil && c.State.stoppedFor(s.Owner):
	case opened == nil && c.State.stopped != nil && s.Owner != "":
		return ErrNoTurn // another agent's Stop must not be displaced
	case opened == nil:
		c.Record(&events.TurnStopped{Owner: s.Owner})
	case s.Owner != "" && s.Owner != opened.Owner:
		return ErrNoTurn
	default:
		c.close(&events.TurnStopped{}, onceward.Stopped)
		for _, call := range c.State.Calls((*Call).isActive) {
			c.stopLeftovers(call)
		}
	}
	return nil
}

// End closes the turn, and settles its open calls for Reason: TurnEnded, DeviceRevoked or Restored.
type End struct{ Reason onceward.Reason }

func (e End) decide(c *change) error {
	if c.State.Opened == nil {
		return ErrNoTurn
	}
	c.close(&events.TurnEnded{Reason: e.Reason}, e.Reason)
	return nil
}

// StopCall settles one call, or stops what it left running, and leaves its turn open.
type StopCall struct{ Key string }

func (s StopCall) decide(c *change) error {
	call, err := c.current(s.Key)
	switch {
	case err != nil:
	case call.IsOpen():
		c.abandon(call, onceward.Stopped)
	default:
		c.stopLeftovers(call)
	}
	return err
}

func (c *change) stopLeftovers(call *Call) {
	if call.LeftRunning && call.StopRequestedAt == 0 {
		c.Record(&events.CallStopRequested{OfCall: call.OfCall})
	}
}

func (c *change) close(closing events.Data, reason onceward.Reason) {
	if c.State.State() != onceward.TurnIsOpen {
		return
	}
	c.Record(closing)
	for _, call := range c.State.Calls((*Call).IsOpen) {
		c.abandon(call, reason)
	}
}
