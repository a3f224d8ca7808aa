package queries

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/projections/live"
)

// handOffTimeout bounds a read's wait for a hand-off, which takes two commits unless the store is failing.
const handOffTimeout = time.Second

// Slots reads run slots.
//
// A slot learns of its calls an append later than their turns do. Say that call A
// has just been reported, and B is next: the slot still names A, and B is still
// queued. A read waits for commands.Deadlines to take those steps, so that it
// agrees with every answer already given. If they take too long, it shows what is committed.
type Slots struct {
	View *live.View
	Feed *eventlog.Feed
}

// List lists the slots that are taken, or that blocked calls wait for.
func (q *Slots) List(ctx context.Context, who access.Caller, paging api.Paging) (api.Page[api.Slot], error) {
	if err := who.May(access.Audit); err != nil {
		return api.Page[api.Slot]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, handOffTimeout)
	defer cancel()
	slots, blocked := q.View.ListSlots(), blockedBySlot(q.View, func(string) bool { return true })
	for name := range blocked {
		slots = append(slots, live.Entry[live.Slot]{ID: name})
	}
	slices.SortFunc(slots, func(a, b live.Entry[live.Slot]) int { return cmp.Compare(a.ID, b.ID) })
	slots = slices.CompactFunc(slots, func(a, b live.Entry[live.Slot]) bool { return a.ID == b.ID })
	return pageOf(slots, paging, func(name string, _ live.Slot) (api.Slot, error) {
		shown := ShowSlot(name, q.awaitMoves(ctx, name))
		shown.Blocked = blocked[name]
		return shown, nil
	})
}

// Slot returns who holds a slot and who waits. One that was never used is free.
func (q *Slots) Slot(ctx context.Context, who access.Caller, name string) (api.Slot, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.SlotNames.Check(name)); err != nil {
		return api.Slot{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, handOffTimeout)
	defer cancel()
	shown := ShowSlot(name, q.awaitMoves(ctx, name))
	shown.Blocked = blockedBySlot(q.View, func(slot string) bool { return slot == name })[name]
	return shown, nil
}

// awaitMoves returns a slot once it has applied the moves that are pending now, or when ctx ends.
func (q *Slots) awaitMoves(ctx context.Context, name string) slot.Slot {
	s, asked := q.View.Slot(name)
	for seen := asked; len(s.Pending) > 0 && s.Pending[0].At <= asked && q.Feed.Await(ctx, seen) == nil; {
		s, seen = q.View.Slot(name)
	}
	return s.Slot
}

// awaitHandOff waits until none of the calls is still queued for a slot that has decided on it.
func (q *Slots) awaitHandOff(ctx context.Context, ids []string) {
	isQueued := func(id string) bool {
		call, found := q.View.Call(id)
		return found && call.State == onceward.Queued
	}
	if !slices.ContainsFunc(ids, isQueued) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, handOffTimeout)
	defer cancel()
	for _, id := range ids {
		if call, found := q.View.Call(id); found && call.State == onceward.Queued {
			q.awaitMoves(ctx, call.Slot)
		}
		for {
			seen := q.View.Position()
			if call, found := q.View.Call(id); !found || !call.HasVerdict() || q.Feed.Await(ctx, seen) != nil {
				break
			}
		}
	}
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
	default:
		return "its detached execution is not known to be over"
	}
}
