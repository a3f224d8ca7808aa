package client

import (
	"context"

	"github.com/onceward/onceward/api"
)

// CallHistory reads a call's story as far as a moment. The zero moment is now.
func (b *Backend) CallHistory(ctx context.Context, id string, until api.Moment) (api.CallHistory, error) {
	return send[api.CallHistory](ctx, b.link, get(at("/v1/calls/", id, "/history"), where("at", until.String())))
}

// TurnHistory reads one page of a turn's events. The cursor of the first is empty.
func (b *Backend) TurnHistory(ctx context.Context, id string, until api.Moment, cursor string) (api.StreamHistory, error) {
	return b.streamHistory(ctx, "/v1/turns/", id, until, cursor)
}

// DeviceHistory is TurnHistory for a device.
func (b *Backend) DeviceHistory(ctx context.Context, id string, until api.Moment, cursor string) (api.StreamHistory, error) {
	return b.streamHistory(ctx, "/v1/devices/", id, until, cursor)
}

// SlotHistory is TurnHistory for a slot.
func (b *Backend) SlotHistory(ctx context.Context, name string, until api.Moment, cursor string) (api.StreamHistory, error) {
	return b.streamHistory(ctx, "/v1/slots/", name, until, cursor)
}

func (b *Backend) streamHistory(ctx context.Context, prefix, id string, until api.Moment, cursor string) (api.StreamHistory, error) {
	return send[api.StreamHistory](ctx, b.link, get(at(prefix, id, "/history"), where("at", until.String(), "cursor", cursor, "limit", "1000")))
}
