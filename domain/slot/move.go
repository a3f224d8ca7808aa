package slot

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// fencingMargin is how long after its lease's end a self-fencing runner has surely stopped.
const fencingMargin = 5 * onceward.Second

// Move is what an event of a turn means for a slot. No append spans two streams,
// so moves are derived from the log, and applied to the slot afterwards in log order.
type Move struct {
	events.Move
	Kind MoveKind
	// Execution and Until belong to Linger. Until is zero if nothing says when the work ends.
	Execution string           `json:",omitzero"`
	Until     onceward.Instant `json:",omitzero"`
}

// MoveKind is what a call does to its slot.
type MoveKind string

// A call joins the line, and leaves when it is over. It lingers if it is settled but its work may go on.
const (
	Join   MoveKind = "join"
	Leave  MoveKind = "leave"
	Linger MoveKind = "linger"
)

// MoveOf returns the move that e makes, given the call as e left it.
func MoveOf(id string, call *turn.Call, e events.Event) (move Move, moves bool) {
	move.Move = events.Move{Call: id, At: e.Position}
	switch e.Data.(type) {
	case *events.CallQueued:
		move.Kind = Join
	case *events.CallSettled, *events.CallResolved, *events.CallCancelDelivered:
		move.Kind = Leave
		if report := call.LastReport(); report != nil && report.Detached != "" {
			move.Kind, move.Execution = Linger, report.Detached
		} else if call.IsUnconfirmed() {
			move.Kind, move.Until = Linger, fencedAt(call)
		} else if call.OutlastsInterruption() {
			move.Kind = Linger
		}
	case *events.CallLeftoversEnded:
		if call.LastReport().Detached == "" {
			move.Kind = Leave
		}
	}
	return move, call.Joined && move.Kind != ""
}

func fencedAt(call *turn.Call) onceward.Instant {
	// A backup does not show the lease's last renewal.
	if call.Settled.Reason == onceward.Restored || !call.Claimed.SelfFencing {
		return call.SilentUntil
	}
	return call.LeaseEnd.Add(fencingMargin)
}

// Ignores reports whether the move has no effect: it was applied before, or its
// call neither owns the slot nor waits for it.
func (s Slot) Ignores(move Move) bool {
	return move.At <= s.Applied || move.Kind != Join && s.Owner.Call != move.Call && s.placeOf(move.Call) < 0
}

func (c *change) apply(move Move) {
	switch {
	case c.State.Ignores(move):
	case move.Kind == Join:
		c.join(move.Move)
	case c.State.Owner.Call != move.Call:
		c.Record(&events.SlotLeft{Move: move.Move})
	case move.Kind == Leave:
		c.release(events.ReleasedCallOver, move.At)
	default:
		hold := onceward.MaxHold
		if move.Until != 0 {
			hold = max(0, move.Until.Sub(c.Now)) // past MaxHold only under a lease that the submit chose
		}
		c.Record(&events.SlotInterrupted{Move: move.Move, Execution: move.Execution, Hold: hold})
	}
}

func (c *change) join(move events.Move) {
	switch {
	case c.State.Owner.Kind == onceward.OwnedExternally:
		c.Record(&events.SlotTurnedAway{Move: move, Reason: onceward.Busy})
	case len(c.State.Line) >= onceward.MaxWaiters:
		c.Record(&events.SlotTurnedAway{Move: move, Reason: onceward.LineFull})
	default:
		c.Record(&events.SlotJoined{Move: move})
		c.admitNext()
	}
}
