package slot

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

const (
	firstStatusPause = onceward.Second / 2
	lastStatusPause  = 15 * onceward.Second
	// MaxFailedReads is how many readings in a row may fail before the hold is released.
	MaxFailedReads = 8
)

// Status is what the operator's status URL said of a detached execution.
type Status int

// The readings of a status.
const (
	StatusUnreadable Status = iota
	StatusUnsettled
	StatusSettled
)

// NextStatusRead returns when to ask for the detached owner's status, or 0 if
// there is no reason to: it is asked only while a call waits and nobody follows.
func (s Slot) NextStatusRead() onceward.Instant {
	owner := s.Owner
	if !owner.IsDetached() || owner.ExecutionSettled || len(s.Line) == 0 {
		return 0
	}
	next := max(owner.Since, owner.FollowedUntil)
	if owner.StatusReads > 0 {
		const enoughDoublings = 8
		pause := min(lastStatusPause, firstStatusPause<<min(owner.StatusReads-1, enoughDoublings))
		next = max(next, owner.StatusReadAt.Add(pause))
	}
	return next
}

// NoteStatus records a reading that was made for Of. If several nodes made the
// same one, only the first counts toward the pause and the limit.
type NoteStatus struct {
	Of     Owner
	Status Status
}

func (n NoteStatus) decide(c *change) error {
	switch owner := c.State.Owner; {
	case !owner.IsDetached() || owner.Names != n.Of.Names:
	case n.Status == StatusSettled:
		c.settleExecution()
	case owner.StatusReads == n.Of.StatusReads:
		c.Record(&events.SlotStatusRead{Failed: n.Status == StatusUnreadable})
		// A follower that came while the URL was being read knows better.
		if owner = c.State.Owner; owner.FailedReads >= MaxFailedReads && c.Now >= owner.FollowedUntil {
			c.release(events.ReleasedStatusUnreadable, c.State.Applied)
		}
	}
	return nil
}

func (o Owner) afterStatusRead(at onceward.Instant, failed bool) Owner {
	o.StatusReadAt, o.StatusReads = at, o.StatusReads+1
	if failed {
		o.FailedReads++
	} else {
		o.FailedReads = 0
	}
	return o
}
