package live

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// calls are ordered by the position of their submit.
type calls = btree.Map[events.Position, *Call]

// inbox has a list for each kind of item, so that many of one kind hide none of another.
type inbox struct{ offers, approvals, cancels calls }

// Inbox returns, in submit order, the oldest calls that wait for the device or
// for its user, and the newest that it is asked to cancel.
func (v *View) Inbox(device string, now onceward.Instant) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	box := v.inboxes[device]
	if box == nil {
		return nil
	}
	inTime := func(c *Call) bool { return !c.IsOverdue(now) }
	items := slices.Concat(
		take(box.offers.Scan, onceward.MaxInboxItems, inTime),
		take(box.approvals.Scan, onceward.MaxInboxItems, inTime),
		take(box.cancels.Reverse, onceward.MaxInboxItems, func(c *Call) bool { return c.isAskedFor(now) }),
	)
	slices.SortFunc(items, bySubmit)
	return items
}

func take(scan func(func(events.Position, *Call) bool), limit int, match func(*Call) bool) []*Call {
	var taken []*Call
	scan(func(_ events.Position, call *Call) bool {
		if match(call) {
			taken = append(taken, call)
		}
		return len(taken) < limit
	})
	return taken
}

// IsInInbox reports whether the call is one of its device's items.
func (c *Call) IsInInbox() bool {
	waits := c.State == onceward.Offered || c.State == onceward.AwaitingApproval
	return c.Runner() != turn.Backend && (waits || c.CancelledAt() != 0)
}

func (v *View) addToIndexes(c *Call) {
	if c.State == onceward.AwaitingApproval {
		v.undecided.add(c)
	}
	if c.MayBeRunning() {
		v.unconfirmed.add(c)
	}
	if c.CancelledAt() != 0 {
		v.cancelled.Set(c)
	}
	if c.IsInInbox() {
		if v.inboxes[c.Turn.Device] == nil {
			v.inboxes[c.Turn.Device] = &inbox{}
		}
		v.inboxes[c.Turn.Device].listOf(c).Set(c.Submitted, c)
	}
}

func (v *View) removeFromIndexes(c *Call) {
	if c.State == onceward.AwaitingApproval {
		v.undecided.remove(c)
	}
	if c.MayBeRunning() {
		v.unconfirmed.remove(c)
	}
	if c.CancelledAt() != 0 {
		v.cancelled.Delete(c)
	}
	if c.IsInInbox() {
		box := v.inboxes[c.Turn.Device]
		box.listOf(c).Delete(c.Submitted)
		put(v.inboxes, c.Turn.Device, box, box.offers.Len()+box.approvals.Len()+box.cancels.Len() > 0)
	}
}

func (b *inbox) listOf(c *Call) *calls {
	switch c.State {
	case onceward.Offered:
		return &b.offers
	case onceward.AwaitingApproval:
		return &b.approvals
	default:
		return &b.cancels
	}
}
