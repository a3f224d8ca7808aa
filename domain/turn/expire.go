package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Expire applies a call's deadline if it has come. A timer only proposes this.
type Expire struct{ Key string }

func (e Expire) decide(c *change) error {
	_, err := c.current(e.Key)
	return err
}

func (c *change) expire(call *Call) {
	switch call.State {
	case onceward.AwaitingApproval:
		c.abandon(call, onceward.ApprovalExpired)
	case onceward.Queued:
		c.abandon(call, onceward.OutOfTime)
	case onceward.Running:
		c.lapse(call)
	default:
		c.closeWindow(call)
	}
}

func (c *change) lapse(call *Call) {
	c.Record(&events.CallLapsed{OfCall: call.OfCall})
	if call.LeaseEnd == call.BudgetEnd {
		c.abandon(call, onceward.OutOfTime)
	} else {
		c.abandon(call, onceward.LeaseLapsed)
	}
}

func (c *change) closeWindow(call *Call) {
	waited := call.Waited(c.Now)
	switch {
	case call.Runner() == Backend:
		c.abandon(call, onceward.ChatNotOpen)
	case call.WhenOffline == onceward.WaitForDevice:
		c.abandon(call, onceward.OutOfTime)
	case call.Fallback != onceward.FallbackBackend || waited >= call.Budget:
		c.abandon(call, onceward.NotResponding)
	case call.budget().CanStart(waited):
		c.handOver(call)
	default:
		c.abandon(call, onceward.OutOfTime)
	}
}
