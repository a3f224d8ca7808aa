package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// abandon settles a call without its runner's word. The log then proves that
// nothing ran only if it shows no claim, and is not a backup that may have missed one.
func (c *change) abandon(call *Call, reason onceward.Reason) {
	outcome := onceward.NotStarted
	if call.Claimed != nil || reason == onceward.Restored {
		outcome = onceward.OutcomeUnknown
	}
	c.settle(call, &events.CallSettled{OfCall: call.OfCall, Outcome: outcome, Reason: reason})
}

// settle is the one path by which a call is settled, by its runner or by the server.
func (c *change) settle(call *Call, settlement *events.CallSettled) {
	c.Record(settlement)
	if call.isBeforeLine() && c.State.State() == onceward.TurnIsOpen {
		c.joinLine(call.Slot) // later calls may have waited behind this one
	}
}
