package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// A runner that does not fence itself may be running a cancelled call for all that the
// server knows, so the call keeps its slot. Say that the reply to its claim was lost. The
// device then never had the call, ignores the cancel, and would block the slot for an hour.
//
// A device that runs a call renews it, and one that is told to stop reports. So a device that
// has pulled the cancel, and does neither for a whole lease, is not running it.

// DeliverCancel records that the call's device has pulled its cancel.
type DeliverCancel struct{ Key string }

func (d DeliverCancel) decide(c *change) error {
	call, err := c.current(d.Key)
	if err == nil && call.AwaitsCancelDelivery() {
		c.Record(&events.CallCancelDelivered{OfCall: call.OfCall, Lease: min(c.leaseOf(call), onceward.MaxHold)})
	}
	return err
}

// AwaitsCancelDelivery reports whether the call holds its slot for want of a word from a device that has not seen its cancel.
func (c *Call) AwaitsCancelDelivery() bool {
	return c.Joined && c.IsUnconfirmed() && c.SilentUntil == 0 &&
		(c.Claimed == nil || !c.Claimed.SelfFencing) && c.Runner() != Backend && !c.mayHaveBeenHandedOver()
}

// noteRefusedRenewal starts the wait for silence again, since the device does have the call.
func (c *change) noteRefusedRenewal(call *Call) {
	end := min(c.Now.Add(c.leaseOf(call)), call.SettledAt.Add(onceward.MaxHold))
	if call.IsUnconfirmed() && c.Now < call.SilentUntil && end > call.SilentUntil {
		c.Record(&events.CallCancelDelivered{OfCall: call.OfCall, Lease: end.Sub(c.Now)})
	}
}
