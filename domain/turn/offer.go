package turn

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Admit offers a call whose slot has admitted it.
type Admit struct{ Key string }

func (a Admit) decide(c *change) error {
	call, err := c.current(a.Key)
	if err == nil && call.isInLine() {
		c.offer(call)
	}
	return err
}

// Refuse settles a call that its slot kept out of the line.
type Refuse struct {
	Key    string
	Reason onceward.Reason
}

func (r Refuse) decide(c *change) error {
	call, err := c.current(r.Key)
	if err == nil && call.isInLine() {
		c.abandon(call, r.Reason)
	}
	return err
}

func (c *Call) isInLine() bool { return c.Joined && c.State == onceward.Queued }

// proceed moves on a call that needs nobody's consent, or has it. One that its
// device returned still holds its slot, so that no later call overtakes it.
func (c *change) proceed(key string) {
	switch call := c.State.Call(key); {
	case call.isBehind():
		c.Record(&events.CallHeld{OfCall: call.OfCall})
	case call.Slot == "" || call.Joined:
		c.offer(call)
	default:
		c.joinLine(call.Slot)
	}
}

// joinLine sends the turn's calls on a slot to its line in submit order, as far
// as the first that is undecided, or behind another call of its chat.
func (c *change) joinLine(slot string) {
	for _, key := range c.State.beforeLine {
		switch call := c.State.Call(key); {
		case call.Slot != slot:
		case call.State == onceward.AwaitingApproval, call.isBehind():
			return
		default:
			c.Record(&events.CallQueued{OfCall: call.OfCall})
		}
	}
}

func (c *change) offer(call *Call) {
	switch {
	case !call.budget().CanStart(call.Waited(c.Now)):
		c.abandon(call, onceward.OutOfTime)
	case !c.offline || call.Runner() == Backend || call.WhenOffline == onceward.WaitForDevice:
		c.Record(&events.CallOffered{OfCall: call.OfCall, Window: c.window(call)})
	case call.Fallback == onceward.FallbackBackend:
		c.handOver(call)
	default:
		c.abandon(call, onceward.Offline)
	}
}

func (c *change) handOver(call *Call) {
	c.Record(&events.CallHandedOver{OfCall: call.OfCall, Window: c.window(call)})
}

// window returns how long an offer made now stands.
func (c *change) window(call *Call) onceward.Millis {
	left := call.Budget - call.Waited(c.Now)
	if call.WhenOffline == onceward.WaitForDevice && call.Runner() != Backend {
		return left
	}
	return min(c.timing.Pickup, left)
}
