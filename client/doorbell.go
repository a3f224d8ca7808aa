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
type Doorbell struct {
	link *link
	// connect opens another stream, which ends when the doorbell does.
	connect func() (*eventStream, error)
	close   context.CancelFunc
	events  *eventStream
}

// Doorbell connects, once, and returns when the server has subscribed the
// device, so that no later change goes unrung. It lasts until ctx ends or it is closed.
func (d *Device) Doorbell(ctx context.Context) (_ *Doorbell, err error) {
	r := get("/api/desktop/inbox/stream", where("deviceId", d.id))
	r.lowVolume = true
	b := &Doorbell{link: d.link}
	ctx, b.close = context.WithCancel(ctx)
	b.connect = func() (*eventStream, error) {
		events, err := d.link.listen(ctx, r)
		if err == nil {
			_, err = events.next() // the greeting
		}
		return events, err
	}
	if b.events, err = b.connect(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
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
		case !b.IsMultiplexed() && b.link.dialer.isConnected():
			return b.move()
		}
	}
}

// move puts the doorbell on the multiplexed connection. A dial fails when a whole fleet comes back at once,
// and a plain stream costs the server several times the memory. A ring may be lost meanwhile, so it asks for a pull.
func (b *Doorbell) move() (api.Ring, error) {
	moved, err := b.connect()
	if err == nil {
		b.events.close()
		b.events = moved
	}
	return api.Ring{Reason: api.RingCall}, err
}

// IsMultiplexed reports whether the doorbell is on the multiplexed connection. No proxy
// holds rings back there, so none is lost unless Next fails. Do not call it while Next waits.
func (b *Doorbell) IsMultiplexed() bool { return b.events.isMultiplexed }

// Close disconnects. It may be called while Next waits.
func (b *Doorbell) Close() { b.close() }
