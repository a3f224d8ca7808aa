package commands

import (
	"cmp"
	"context"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

const defaultFollow = 15 * onceward.Second

// Slots are the use cases of run slots.
type Slots struct {
	Streams  eventlog.Repository[slot.Slot]
	Turns    *Turns
	Presence *queries.Presence
	View     *live.View
	Clock    store.Clock
	// Status asks how a detached execution is doing. If it is nil, nobody is asked.
	Status StatusReader
	Log    zerolog.Logger
}

// Hold takes a free slot for a run that no call drives. Asking again renews its lease.
func (s *Slots) Hold(ctx context.Context, who access.Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	return s.change(ctx, who, name, "hold", slot.Hold{Execution: request.ExecutionID, Lease: *cmp.Or(request.Lease, &s.Turns.Timing.Lease)})
}

// Follow says that someone still follows the slot's detached execution.
func (s *Slots) Follow(ctx context.Context, who access.Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	return s.change(ctx, who, name, "follow", slot.Follow{Owner: request.ExecutionID, Lease: *cmp.Or(request.Lease, new(defaultFollow))})
}

// Release says that the named owner is over. With Force it first settles the owning call in its turn.
func (s *Slots) Release(ctx context.Context, who access.Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	if request.Force {
		advanced, err := s.advance(ctx, name)
		if owner := advanced.State.Owner; err == nil && owner.Kind == onceward.OwnedByCall && owner.Has(request.ExecutionID) {
			turnID, key := onceward.SplitCallID(owner.Call)
			_, err = s.Turns.execute(ctx, who, turnID, turnCommand{Command: turn.StopCall{Key: key}, cause: "release"})
		}
		if err != nil {
			return api.Slot{}, err
		}
	}
	return s.change(ctx, who, name, "release", slot.Release{Owner: request.ExecutionID, Force: request.Force})
}

func (s *Slots) change(ctx context.Context, who access.Caller, name, cause string, c slot.Command) (api.Slot, error) {
	result, err := s.execute(ctx, who, name, cause, c)
	if err != nil {
		return api.Slot{}, err
	}
	return queries.ShowSlot(name, result.State), nil
}

func checkSlotRequest(who access.Caller, name string, request api.SlotRequest) error {
	err := cmp.Or(who.May(access.Run), onceward.SlotNames.Check(name), onceward.CheckOpaque("executionId", request.ExecutionID))
	if err == nil && request.Lease != nil && (*request.Lease < 1 || *request.Lease > onceward.MaxHold) {
		return onceward.Refuse(onceward.CodeInvalid, "leaseMs must be from 1 to %d (1 h)", onceward.MaxHold)
	}
	return err
}
