package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/onceward/onceward/internal/frames"
)

const (
	dialTimeout = 5 * time.Second
	// longestDial ends the doubling of dialTimeout for a server that is slow to answer.
	longestDial = 4 * dialTimeout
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
	// hasUpgraded is set if an upgrade has worked, and none has been refused since.
	hasUpgraded bool
	// unreachable is set if the last dial reached no server, where plain HTTP would reach none either.
	unreachable error
}

// connection returns errUnsent if the server may be there, but there is no connection to be had.
// Plain HTTP then carries the request, or finds out and says what is wrong.
func (d *dialer) connection(ctx context.Context) (*connection, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.current == nil && !time.Now().Before(d.refusedUntil) {
		if d.dialing == nil {
			d.dialing, d.unreachable = make(chan struct{}), nil
			go d.dial(d.hasUpgraded)
		}
		dialing := d.dialing
		d.mu.Unlock()
		select {
		case <-dialing:
		case <-ctx.Done():
		}
		d.mu.Lock()
	}
	if d.current == nil {
		return nil, cmp.Or(d.unreachable, errUnsent)
	}
	return d.current, nil
}

func (d *dialer) isConnected() bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current != nil
}

// dial opens the connection for all who wait. A timeout means a proxy that swallows upgrades, unless one has
// worked before. Then the server is more likely busy, as when a whole fleet comes back after a restart,
// and plain HTTP would burden it with two more sockets for each desktop. So it tries again, for longer.
func (d *dialer) dial(hasUpgraded bool) {
	var socket *websocket.Conn
	var status int
	var err error
	for timeout := dialTimeout; timeout <= longestDial; timeout *= 2 {
		if socket, status, err = d.upgrade(timeout); !errors.Is(err, context.DeadlineExceeded) || !hasUpgraded {
			break
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err == nil:
		d.current, d.hasUpgraded = newConnection(frames.New(socket, pingAfter), d.forget), true
		d.link.http.CloseIdleConnections()
	case errors.Is(err, context.DeadlineExceeded), status != 0 && !temporaryStatus(status):
		d.refusedUntil, d.hasUpgraded = time.Now().Add(redialAfterRefusal), false
	default:
		d.unreachable = failureToConnect(err)
	}
	close(d.dialing)
	d.dialing = nil
}

// upgrade has a context of its own, because every waiting request shares its result. The status is 0 if there was no answer.
func (d *dialer) upgrade(timeout time.Duration) (socket *websocket.Conn, status int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	socket, res, err := websocket.Dial(ctx, d.link.server+frames.Path, &websocket.DialOptions{
		HTTPClient:   d.link.http,
		HTTPHeader:   http.Header{"Authorization": {"Bearer " + d.link.credential}},
		Subprotocols: []string{frames.Subprotocol},
	})
	if res != nil {
		status = res.StatusCode
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return socket, status, err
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
