package events

import "github.com/onceward/onceward"

// Move is the part of a slot's event that names the turn's event behind it.
type Move struct {
	Call string `json:"call"`
	// At is the position of the turn's event.
	At Position `json:"at"`
}

// SlotJoined puts a call at the end of the line.
type SlotJoined struct{ Move }

// SlotLeft takes a settled call out of the line.
type SlotLeft struct{ Move }

// SlotTurnedAway keeps a call out of the line. Its turn then settles it for Reason.
type SlotTurnedAway struct {
	Move
	Reason onceward.Reason `json:"reason"`
}

// SlotAdmitted makes the oldest waiter the owner. Its turn then offers it.
type SlotAdmitted struct {
	Call string `json:"call"`
}

// SlotInterrupted keeps the slot, for at most Hold, for a settled owner whose work may go on.
type SlotInterrupted struct {
	Move
	// Execution is set if the work was detached, and empty if its outcome is unknown.
	Execution string          `json:"execution,omitzero"`
	Hold      onceward.Millis `json:"holdMs"`
}

// SlotHeld gives the slot to a run that no call drives, or extends that run's lease.
type SlotHeld struct {
	Execution string          `json:"execution"`
	Lease     onceward.Millis `json:"leaseMs"`
	// Applied is as in SlotReleased: a reader may have forgotten the slot while it was free.
	Applied Position `json:"applied"`
}

// SlotFollowed records that someone follows the detached execution, for Lease.
type SlotFollowed struct {
	Lease onceward.Millis `json:"leaseMs"`
}

// SlotStatusRead records a reading of the status URL that did not end the hold.
type SlotStatusRead struct {
	Failed bool `json:"failed,omitzero"`
}

// SlotExecutionSettled records that the detached execution is over.
type SlotExecutionSettled struct{}

// SlotReleased ends an ownership.
type SlotReleased struct {
	Call      string  `json:"call,omitzero"`
	Execution string  `json:"execution,omitzero"`
	Why       Release `json:"why"`
	// Applied is the position of the last move applied, so that this event alone
	// restores a slot that it leaves free.
	Applied Position `json:"applied"`
}

// Release says why an ownership ended.
type Release string

// The reasons for a release.
const (
	ReleasedCallOver         Release = "call_over"
	ReleasedExecutionSettled Release = "execution_settled"
	ReleasedStatusUnreadable Release = "status_unreadable"
	ReleasedByHolder         Release = "released"
	ReleasedTimedOut         Release = "timed_out"
	ReleasedByForce          Release = "forced"
)
