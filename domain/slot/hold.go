package slot

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Hold takes a free slot for a run that no call drives, or extends that run's lease.
type Hold struct {
	Execution string
	Lease     onceward.Millis
}

func (h Hold) decide(c *change) error {
	owner := c.State.Owner
	if !c.State.IsFree() && (owner.Kind != onceward.OwnedExternally || owner.Execution != h.Execution) {
		return onceward.Refuse(onceward.CodeSlotTaken, "the slot is in use; try again when it is free")
	}
	c.Record(&events.SlotHeld{Execution: h.Execution, Lease: h.Lease, Applied: c.State.Applied})
	return nil
}

// Follow keeps a detached execution's hold for at least Lease, even if it settles meanwhile.
type Follow struct {
	Owner string
	Lease onceward.Millis
}

func (f Follow) decide(c *change) error {
	owner := c.State.Owner
	if !owner.IsDetached() || !owner.Has(f.Owner) {
		return onceward.Refuse(onceward.CodeNotOwner, "the slot is not held by a detached execution of that id")
	}
	if c.Now.Add(f.Lease) > owner.FollowedUntil {
		c.Record(&events.SlotFollowed{Lease: f.Lease})
	}
	return nil
}

// Release says that the named owner is over. It never ends another owner, and
// without Force never one that may still be running. An open call must be
// settled in its turn before it can be forced out.
type Release struct {
	Owner string
	Force bool
}

func (r Release) decide(c *change) error {
	switch owner := c.State.Owner; {
	case !owner.Has(r.Owner) && (c.State.IsFree() || c.State.Previous.Has(r.Owner)):
	case !owner.Has(r.Owner):
		return onceward.Refuse(onceward.CodeNotOwner, "the slot has another owner than the one named")
	case r.Force && owner.Kind != onceward.OwnedByCall:
		c.release(events.ReleasedByForce, c.State.Applied)
	case owner.Kind == onceward.OwnedExternally:
		c.release(events.ReleasedByHolder, c.State.Applied)
	case owner.IsDetached():
		c.settleExecution()
	default:
		return onceward.Refuse(onceward.CodeNotOwner, "the owning call may still be running; stop it, or release with force")
	}
	return nil
}

func (c *change) settleExecution() {
	if !c.State.Owner.ExecutionSettled {
		c.Record(&events.SlotExecutionSettled{})
		c.expire()
	}
}
