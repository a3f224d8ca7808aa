package client

import (
	"context"
	"iter"

	"github.com/onceward/onceward/api"
)

// Slots lists the slots that have an owner or a line.
func (b *Backend) Slots(ctx context.Context) iter.Seq2[api.Slot, error] {
	return pages[api.Slot](ctx, b.link, "/v1/slots", nil)
}

// Slot reads a slot. One that was never used is free.
func (b *Backend) Slot(ctx context.Context, name string) (api.Slot, error) {
	return send[api.Slot](ctx, b.link, get(at("/v1/slots/", name, ""), nil))
}

// HoldSlot takes a free slot for a run that no call drives, or extends that run's lease.
func (b *Backend) HoldSlot(ctx context.Context, name string, hold api.SlotRequest) (api.Slot, error) {
	return send[api.Slot](ctx, b.link, post(at("/v1/slots/", name, "/hold"), hold))
}

// FollowSlot says that someone still watches the detached execution that holds a slot.
func (b *Backend) FollowSlot(ctx context.Context, name string, follow api.SlotRequest) (api.Slot, error) {
	return send[api.Slot](ctx, b.link, post(at("/v1/slots/", name, "/follow"), follow))
}

// ReleaseSlot ends the hold of the owner that release names, and of no later one.
func (b *Backend) ReleaseSlot(ctx context.Context, name string, release api.SlotRequest) (api.Slot, error) {
	return send[api.Slot](ctx, b.link, post(at("/v1/slots/", name, "/release"), release))
}
