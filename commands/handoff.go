package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/projections/live"
)

// A hand-off takes three appends, since none can span streams: a turn settles
// the owner, the slot admits the next waiter, and that waiter's turn offers it.
// The live view derives each step from the one before. Any node may take a step,
// any number of times, so a crash between two of them only delays the next.

// maxMoves bounds the moves of one append. The rest stay pending.
const maxMoves = 500

func (s *Slots) execute(ctx context.Context, who access.Caller, name, cause string, c slot.Command) (eventlog.Result[slot.Slot], error) {
	// Read before the slot is loaded: any of these that it has applied by then, it ignores.
	known, _ := s.View.Slot(name)
	pending := known.Pending[:min(len(known.Pending), maxMoves)]
	return s.Streams.Execute(ctx, name, command(who, cause, func(state slot.Slot, now onceward.Instant) ([]events.Data, error) {
		return state.Decide(pending, c, now)
	}))
}

func (s *Slots) advance(ctx context.Context, name string) (eventlog.Result[slot.Slot], error) {
	return s.execute(ctx, access.Server(), name, "hand_off", slot.Advance{})
}

// applyVerdict offers or settles a call as its slot has decided, if it has.
func (s *Slots) applyVerdict(ctx context.Context, id string) (eventlog.Result[turn.Turn], error) {
	call, found := s.View.Call(id)
	if !found || !call.HasVerdict() {
		return eventlog.Result[turn.Turn]{}, nil
	}
	verdict := turnCommand{Command: turn.Refuse{Key: call.Key, Reason: call.TurnedAway}, cause: "hand_off"}
	if call.Admitted {
		verdict.Command, verdict.offline = turn.Admit{Key: call.Key}, s.Presence.IsOffline(ctx, call.Turn.Device)
	}
	turnID, _ := onceward.SplitCallID(id)
	return s.Turns.execute(ctx, access.Server(), turnID, verdict)
}

// finishHandOff takes the steps that are due for a queued call now, so that no
// answer shows it queued for a slot that is its own already. If that fails, the
// answer is still true, and the deadline processor takes the steps.
func (s *Slots) finishHandOff(ctx context.Context, id string) {
	call, found := s.View.Call(id)
	if !found || call.State != onceward.Queued {
		return
	}
	if state, _ := s.View.Slot(call.Slot); len(state.Pending) > 0 {
		_, _ = s.advance(ctx, call.Slot)
	}
	_, _ = s.applyVerdict(ctx, id)
}

// SlotSource loads a slot at a cost that does not grow with its age: a taken one
// from the live view, and a free one from the event that freed it.
type SlotSource struct {
	eventlog.LastEvent[slot.Slot]
	View *live.View
	Feed *eventlog.Feed
}

// Load returns the slot as of all that the feed has consumed.
func (s SlotSource) Load(ctx context.Context, stream events.Stream) (eventlog.Snapshot[slot.Slot], error) {
	_, name := stream.Split()
	for {
		known, asOf := s.View.Slot(name)
		if known.Version > 0 {
			return eventlog.Snapshot[slot.Slot]{State: known.Slot, Version: known.Version, Time: known.Time}, nil
		}
		free, position, err := s.LoadAt(ctx, stream)
		if err != nil || position <= asOf {
			return free, err
		}
		if err := s.Feed.Reach(ctx, position); err != nil { // the slot was taken meanwhile
			return eventlog.Snapshot[slot.Slot]{}, err
		}
	}
}
