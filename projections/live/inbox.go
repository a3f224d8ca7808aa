package live

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// calls are ordered by the position of their submit.
type calls = btree.Map[events.Position, *Call]

type inbox struct{ waiting, cancels calls }

// Inbox returns, in submit order, the oldest calls that wait for the device or
// for its user, and the newest that it is asked to cancel.
func (v *View) Inbox(device string, now onceward.Instant) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	box := v.inboxes[device]
	if box == nil {
		return nil
	}
	items := slices.Concat(
		take(box.waiting.Scan, onceward.MaxInboxItems, func(c *Call) bool { return !c.IsOverdue(now) }),
		take(box.cancels.Reverse, onceward.MaxInboxItems, func(c *Call) bool { return c.isAskedFor(now) }),
	)
	slices.SortFunc(items, func(a, b *Call) int { return cmp.Compare(a.Submitted, b.Submitted) })
	return items
}

// Undecided returns, in submit order, up to limit matching calls that await
// approval and were submitted after position. match runs while the view is locked.
func (v *View) Undecided(position events.Position, limit int, match func(*Call) bool) []*Call {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return take(func(visit func(events.Position, *Call) bool) { v.undecided.Ascend(position+1, visit) }, limit, match)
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
	return c.Runner() != turn.Backend && (waits || c.IsUnconfirmed())
}

func (v *View) enlist(c *Call) {
	if c.State == onceward.AwaitingApproval {
		v.undecided.Set(c.Submitted, c)
	}
	if c.IsUnconfirmed() {
		v.unconfirmed.Set(c)
	}
	if c.IsInInbox() {
		if v.inboxes[c.Turn.Device] == nil {
			v.inboxes[c.Turn.Device] = &inbox{}
		}
		v.inboxes[c.Turn.Device].shelfOf(c).Set(c.Submitted, c)
	}
}

func (v *View) unlist(c *Call) {
	if c.State == onceward.AwaitingApproval {
		v.undecided.Delete(c.Submitted)
	}
	if c.IsUnconfirmed() {
		v.unconfirmed.Delete(c)
	}
	if c.IsInInbox() {
		box := v.inboxes[c.Turn.Device]
		box.shelfOf(c).Delete(c.Submitted)
		put(v.inboxes, c.Turn.Device, box, box.waiting.Len()+box.cancels.Len() > 0)
	}
}

func (b *inbox) shelfOf(c *Call) *calls {
	if c.IsOpen() {
		return &b.waiting
	}
	return &b.cancels
}
