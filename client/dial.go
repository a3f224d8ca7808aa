package client

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/onceward/onceward/internal/frames"
)

const (
	dialTimeout = 5 * time.Second
	// redialAfterRefusal is how long plain HTTP is used after an upgrade was refused.
	redialAfterRefusal = time.Minute
	// pingAfter is just longer than the pause between a doorbell's heartbeats, so that an idle desktop sends no ping.
	pingAfter = 17 * time.Second
)

// dialer keeps a link's one multiplexed connection, and opens another when it breaks.
type dialer struct {
	link *link

	mu           sync.Mutex
	current      *connection
	dialing      chan struct{} // closed when the dial under way ends
	refusedUntil time.Time
}

// connection returns nil if there is none to be had. Plain HTTP then carries
// the request, or finds out and says what is wrong.
func (d *dialer) connection(ctx context.Context) *connection {
	d.mu.Lock()
	if d.current != nil || time.Now().Before(d.refusedUntil) {
		defer d.mu.Unlock()
		return d.current
	}
	if d.dialing == nil {
		d.dialing = make(chan struct{})
		go d.dial()
	}
	dialing := d.dialing
	d.mu.Unlock()
	select {
	case <-dialing:
	case <-ctx.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current
}

func (d *dialer) isConnected() bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current != nil
}

// dial has a context of its own, because every waiting request shares its result.
func (d *dialer) dial() {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	socket, res, err := websocket.Dial(ctx, d.link.server+frames.Path, &websocket.DialOptions{
		HTTPClient:   d.link.http,
		HTTPHeader:   http.Header{"Authorization": {"Bearer " + d.link.credential}},
		Subprotocols: []string{frames.Subprotocol},
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err == nil:
		d.current = newConnection(frames.New(socket, pingAfter), d.forget)
	case ctx.Err() != nil, res != nil && !temporaryStatus(res.StatusCode):
		d.refusedUntil = time.Now().Add(redialAfterRefusal)
	}
	close(d.dialing)
	d.dialing = nil
}

func (d *dialer) forget(broken *connection) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.current == broken {
		d.current = nil
	}
}

func (d *dialer) close() {
	d.mu.Lock()
	current := d.current
	d.current = nil
	d.mu.Unlock()
	if current != nil {
		current.frames.Close()
	}
}
