package live

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/events"
)

// Slot is a slot that is taken, or that has moves to apply.
type Slot struct {
	slot.Slot
	// Version and Time are those of the slot's last event. They are zero if the
	// view forgot the slot when it fell free, and has seen no event of it since.
	Version int64            `json:",omitzero"`
	Time    onceward.Instant `json:",omitzero"`
	// Pending are the moves that turns have made and the slot has yet to apply, in log order.
	Pending []slot.Move `json:",omitempty"`
}

// Slot returns a slot as of position. It is the zero Slot if it is free and has nothing pending.
func (v *View) Slot(name string) (s Slot, position events.Position) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.Slots[name], v.position
}

// ListSlots returns the slots that are taken, or about to be.
func (v *View) ListSlots() []Entry[Slot] { return list(v, &v.Slots, nil, "") }

func (v *View) applyToSlot(name string, e events.Event) {
	s := v.Slots[name]
	s.Slot, s.Version, s.Time = s.Evolve(e), e.Version, e.Time
	v.putSlot(name, s)
	switch data := e.Data.(type) {
	case *events.SlotAdmitted:
		v.passVerdict(data.Call, true, "")
	case *events.SlotTurnedAway:
		v.passVerdict(data.Call, false, data.Reason)
	}
}

// passVerdict needs to do nothing for a call that is settled: its move to leave is pending.
func (v *View) passVerdict(id string, admitted bool, turnedAway onceward.Reason) {
	if before := v.Calls[id]; before != nil {
		after := *before
		after.Admitted, after.TurnedAway = admitted, turnedAway
		v.putCall(before, &after)
	}
}

func (v *View) addMove(name string, move slot.Move) {
	s := v.Slots[name]
	// Readers hold only shorter slices of this array, so it may grow in place.
	s.Pending = append(s.Pending, move)
	v.putSlot(name, s)
}

func (v *View) putSlot(name string, s Slot) {
	if first := slices.IndexFunc(s.Pending, func(move slot.Move) bool { return !s.Ignores(move) }); first < 0 {
		s.Pending = nil
	} else {
		s.Pending = s.Pending[first:]
	}
	before := v.Slots[name]
	v.reschedule(before.task(name), s.task(name))
	v.reschedule(Task{before.NextStatusRead(), ReadStatus, name}, Task{s.NextStatusRead(), ReadStatus, name})
	put(v.Slots, name, s, !s.IsFree() || len(s.Line) > 0 || len(s.Pending) > 0)
}

func (s Slot) task(name string) Task {
	if len(s.Pending) > 0 {
		return Task{AtOnce, AdvanceSlot, name}
	}
	return Task{s.Deadline(), AdvanceSlot, name}
}
