// Package slot holds the rules of a run slot: one owner at a time, and a line
// that is served in arrival order.
package slot

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Slot is the state of one slot. The zero Slot is free. A free slot has no line.
type Slot struct {
	Owner Owner    `json:",omitzero"`
	Line  []Waiter `json:",omitempty"`
	// Applied is the position of the last Move that had an effect.
	Applied events.Position `json:",omitzero"`
	// Previous is the owner that was released last, so that a release can be repeated.
	Previous Names `json:",omitzero"`
}

// Names are the ids by which a request can name an owner.
type Names struct {
	Call      string `json:",omitzero"`
	Execution string `json:",omitzero"`
}

// Has reports whether id is one of the names.
func (n Names) Has(id string) bool { return id != "" && (id == n.Call || id == n.Execution) }

// Owner is what holds a slot. Its Kind is empty if nothing does.
type Owner struct {
	Names
	Kind  onceward.OwnerKind
	Since onceward.Instant
	// Until is when a hold runs out. It is zero for an open call, which has its own deadline.
	Until onceward.Instant `json:",omitzero"`

	// The rest is known only of a detached execution.

	FollowedUntil    onceward.Instant `json:",omitzero"`
	ExecutionSettled bool             `json:",omitzero"`
	StatusReadAt     onceward.Instant `json:",omitzero"`
	StatusReads      int              `json:",omitzero"`
	FailedReads      int              `json:",omitzero"` // since the last one that worked
}

// IsDetached reports whether the owner is an execution that outlived its call.
func (o Owner) IsDetached() bool { return o.Kind == onceward.OwnedInterrupted && o.Execution != "" }

// Waiter is a call in the line.
type Waiter struct {
	Call  string
	Since onceward.Instant
}

// IsFree reports whether nothing holds the slot.
func (s Slot) IsFree() bool { return s.Owner.Kind == "" }

// Evolve returns the slot after one more of its events.
func (s Slot) Evolve(e events.Event) Slot {
	switch data := e.Data.(type) {
	case *events.SlotJoined:
		s.Applied, s.Line = data.At, append(slices.Clip(s.Line), Waiter{Call: data.Call, Since: e.Time})
	case *events.SlotLeft:
		s.Applied, s.Line = data.At, s.lineWithout(data.Call)
	case *events.SlotTurnedAway:
		s.Applied = data.At
	case *events.SlotAdmitted:
		s.Owner, s.Line = Owner{Kind: onceward.OwnedByCall, Names: Names{Call: data.Call}, Since: e.Time}, s.lineWithout(data.Call)
	case *events.SlotInterrupted:
		s.Applied = data.At
		s.Owner.Kind, s.Owner.Execution, s.Owner.Until = onceward.OwnedInterrupted, data.Execution, e.Time.Add(data.Hold)
	case *events.SlotHeld:
		if s.IsFree() {
			s.Owner = Owner{Kind: onceward.OwnedExternally, Names: Names{Execution: data.Execution}, Since: e.Time}
		}
		s.Applied, s.Owner.Until = data.Applied, e.Time.Add(data.Lease)
	case *events.SlotFollowed:
		s.Owner.FollowedUntil = e.Time.Add(data.Lease)
	case *events.SlotStatusRead:
		s.Owner = s.Owner.afterStatusRead(e.Time, data.Failed)
	case *events.SlotExecutionSettled:
		s.Owner.ExecutionSettled = true
	case *events.SlotReleased:
		s.Owner, s.Applied, s.Previous = Owner{}, data.Applied, Names{Call: data.Call, Execution: data.Execution}
	}
	return s
}

func (s Slot) placeOf(call string) int {
	return slices.IndexFunc(s.Line, func(w Waiter) bool { return w.Call == call })
}

func (s Slot) lineWithout(call string) []Waiter {
	switch place := s.placeOf(call); place {
	case -1:
		return s.Line
	case 0:
		return s.Line[1:] // a hand-off copies nothing, however long the line
	default:
		return slices.Concat(s.Line[:place], s.Line[place+1:])
	}
}
