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

func (b *Broker) onSlot(ctx context.Context, who Caller, name, cause string, c slot.Command) (eventlog.Result[slot.Slot], error) {
	// Read before the slot is loaded: any of these that it has applied by then, it ignores.
	known, _ := b.view.Slot(name)
	pending := known.Pending[:min(len(known.Pending), maxMoves)]
	return b.slots.Execute(ctx, name, command(who, cause, func(s slot.Slot, now onceward.Instant) ([]events.Data, error) {
		return s.Decide(pending, c, now)
	}))
}

func (b *Broker) advanceSlot(ctx context.Context, name string) (eventlog.Result[slot.Slot], error) {
	return b.onSlot(ctx, access.Server(), name, "hand_off", slot.Advance{})
}

// heedSlot offers or settles a call as its slot has decided, if it has.
func (b *Broker) heedSlot(ctx context.Context, id string) (eventlog.Result[turn.Turn], error) {
	call, held := b.view.Call(id)
	if !held || !call.HasVerdict() {
		return eventlog.Result[turn.Turn]{}, nil
	}
	heed := turnCommand{Command: turn.Refuse{Key: call.Key, Reason: call.TurnedAway}, cause: "hand_off"}
	if call.Admitted {
		heed.Command, heed.offline = turn.Admit{Key: call.Key}, b.isOffline(ctx, call.Turn.Device)
	}
	turnID, _ := onceward.SplitCallID(id)
	return b.onTurn(ctx, access.Server(), turnID, heed)
}

// finishHandOff takes the steps that are due for a queued call now, so that no
// answer shows it queued for a slot that is its own already. If that fails, the
// answer is still true, and the deadline processor takes the steps.
func (b *Broker) finishHandOff(ctx context.Context, id string) {
	call, held := b.view.Call(id)
	if !held || call.State != onceward.Queued {
		return
	}
	if s, _ := b.view.Slot(call.Slot); len(s.Pending) > 0 {
		_, _ = b.advanceSlot(ctx, call.Slot)
	}
	_, _ = b.heedSlot(ctx, id)
}

// slotSource loads a slot at a cost that does not grow with its age: a taken one
// from the live view, and a free one from the event that freed it.
type slotSource struct {
	eventlog.LastEvent[slot.Slot]
	view *live.View
	feed *eventlog.Feed
}

func (s slotSource) Load(ctx context.Context, stream events.Stream) (eventlog.Snapshot[slot.Slot], error) {
	_, name := stream.Split()
	for {
		known, asOf := s.view.Slot(name)
		if known.Version > 0 {
			return eventlog.Snapshot[slot.Slot]{State: known.Slot, Version: known.Version, Time: known.Time}, nil
		}
		free, position, err := s.LoadAt(ctx, stream)
		if err != nil || position <= asOf {
			return free, err
		}
		if err := s.feed.Reach(ctx, position); err != nil { // the slot was taken meanwhile
			return eventlog.Snapshot[slot.Slot]{}, err
		}
	}
}
