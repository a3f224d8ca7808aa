package client

import (
	"context"
	"errors"

	"github.com/onceward/onceward/api"
)

// ErrRotate ends a doorbell whose server is shutting down and asks for a reconnect.
var ErrRotate = errors.New("the server is shutting down; reconnect")

// Doorbell tells a device when its inbox changes. Rings are hints: pull the
// inbox after connecting, and now and then besides.
type Doorbell struct{ events *eventStream }

// Doorbell connects, once, and returns when the server has subscribed the
// device, so that no later change goes unrung. It lasts until ctx ends or it is closed.
func (d *Device) Doorbell(ctx context.Context) (*Doorbell, error) {
	r := get("/api/desktop/inbox/stream", where("deviceId", d.id))
	r.lowVolume = true
	events, err := d.link.listen(ctx, r)
	if err != nil {
		return nil, err
	}
	if _, err := events.next(); err != nil { // the greeting
		events.close()
		return nil, err
	}
	return &Doorbell{events}, nil
}

// Next waits for a ring. Any error ends the doorbell: [ErrRotate], [ErrSilent],
// io.EOF when the server closed it, or that of the context or the connection.
func (b *Doorbell) Next() (api.Ring, error) {
	for {
		event, err := b.events.next()
		switch {
		case err != nil:
			return api.Ring{}, err
		case event.name == "rotate":
			return api.Ring{}, ErrRotate
		case event.name == "inbox_changed":
			var ring api.Ring
			err := api.Unmarshal(event.data, &ring)
			return ring, err
		}
	}
}

// Close disconnects. It may be called while Next waits.
func (b *Doorbell) Close() { b.events.close() }
