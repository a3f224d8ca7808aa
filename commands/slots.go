package commands

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/projections/live"
)

const defaultFollow = 15 * onceward.Second

// Slots lists the slots that are taken.
func (b *Broker) Slots(ctx context.Context, who Caller, paging api.Paging) (api.Page[api.Slot], error) {
	if err := who.May(access.Audit); err != nil {
		return api.Page[api.Slot]{}, err
	}
	return pageOf(b.view.ListSlots(), paging, func(name string, s live.Slot) (api.Slot, error) { return b.showCurrentSlot(ctx, name, s) })
}

// Slot returns who holds a slot and who waits. One that was never used is free.
func (b *Broker) Slot(ctx context.Context, who Caller, name string) (api.Slot, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.SlotNames.Check(name)); err != nil {
		return api.Slot{}, err
	}
	s, _ := b.view.Slot(name)
	return b.showCurrentSlot(ctx, name, s)
}

// HoldSlot takes a free slot for a run that no call drives. Asking again renews its lease.
func (b *Broker) HoldSlot(ctx context.Context, who Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	return b.changeSlot(ctx, who, name, "hold", slot.Hold{Execution: request.ExecutionID, Lease: *cmp.Or(request.Lease, &b.timing.Lease)})
}

// FollowSlot says that someone still follows the slot's detached execution.
func (b *Broker) FollowSlot(ctx context.Context, who Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	return b.changeSlot(ctx, who, name, "follow", slot.Follow{Owner: request.ExecutionID, Lease: *cmp.Or(request.Lease, new(defaultFollow))})
}

// ReleaseSlot says that the named owner is over. With Force it first settles the owning call in its turn.
func (b *Broker) ReleaseSlot(ctx context.Context, who Caller, name string, request api.SlotRequest) (api.Slot, error) {
	if err := checkSlotRequest(who, name, request); err != nil {
		return api.Slot{}, err
	}
	if request.Force {
		advanced, err := b.advanceSlot(ctx, name)
		if owner := advanced.State.Owner; err == nil && owner.Kind == onceward.OwnedByCall && owner.Has(request.ExecutionID) {
			turnID, key := onceward.SplitCallID(owner.Call)
			_, err = b.onTurn(ctx, who, turnID, turnCommand{Command: turn.StopCall{Key: key}, cause: "release"})
		}
		if err != nil {
			return api.Slot{}, err
		}
	}
	return b.changeSlot(ctx, who, name, "release", slot.Release{Owner: request.ExecutionID, Force: request.Force})
}

func (b *Broker) changeSlot(ctx context.Context, who Caller, name, cause string, c slot.Command) (api.Slot, error) {
	result, err := b.onSlot(ctx, who, name, cause, c)
	if err != nil {
		return api.Slot{}, err
	}
	return ShowSlot(name, result.State), nil
}

// showCurrentSlot first has the slot apply its pending moves, so that it shows every call that was acknowledged.
func (b *Broker) showCurrentSlot(ctx context.Context, name string, s live.Slot) (api.Slot, error) {
	if len(s.Pending) > 0 {
		return b.changeSlot(ctx, access.Server(), name, "hand_off", slot.Advance{})
	}
	return ShowSlot(name, s.Slot), nil
}

// ShowSlot returns the state of a slot in the API's words.
func ShowSlot(name string, s slot.Slot) api.Slot {
	shown := api.Slot{Name: name, Waiters: make([]api.SlotWaiter, len(s.Line))}
	for i, waiter := range s.Line {
		shown.Waiters[i] = api.SlotWaiter{Call: waiter.Call, Since: waiter.Since.Time()}
	}
	if owner := s.Owner; !s.IsFree() {
		shown.Owner = &api.SlotOwner{
			Kind: owner.Kind, Call: owner.Call, ExecutionID: owner.Execution, Why: whyHeld(owner),
			Since: owner.Since.Time(), Until: s.Deadline().Time(), FollowedUntil: owner.FollowedUntil.Time(),
		}
	}
	return shown
}

func whyHeld(owner slot.Owner) string {
	switch {
	case owner.Kind == onceward.OwnedByCall:
		return "its call is open"
	case owner.Kind == onceward.OwnedExternally:
		return "a run that no call drives holds it"
	case !owner.IsDetached():
		return "its call may still be running, and the runner has not reported"
	case owner.ExecutionSettled:
		return "its detached execution is over, but is still followed"
	case owner.FailedReads >= slot.MaxFailedReads:
		return "its detached execution may still be running, and the status URL does not answer"
	default:
		return "its detached execution is not known to be over"
	}
}

func checkSlotRequest(who Caller, name string, request api.SlotRequest) error {
	err := cmp.Or(who.May(access.Run), onceward.SlotNames.Check(name), onceward.CheckOpaque("executionId", request.ExecutionID))
	if err == nil && request.Lease != nil && (*request.Lease < 1 || *request.Lease > onceward.MaxHold) {
		return onceward.Refuse(onceward.CodeInvalid, "leaseMs must be from 1 to %d (1 h)", onceward.MaxHold)
	}
	return err
}
