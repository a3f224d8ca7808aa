package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/frames"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// idleTimeout is how long a connection is kept with no request.
	idleTimeout = time.Minute
	// maxUnread bounds what a stream holds for a consumer that has stopped reading.
	maxUnread = 1 << 20
)

var (
	// errUnsent says that the server did nothing with a request, which may go as plain HTTP.
	errUnsent = errors.New("the connection did not carry the request")
	errUnread = errors.New("the stream was not read in time; reconnect")
)

// connection carries many exchanges at once.
type connection struct {
	frames *frames.Conn

	mu       sync.Mutex
	open     map[uint32]*exchange // nil once the connection is over
	lastID   uint32
	idleAtID uint32
	idle     *time.Timer
}

// exchange is one request, and as much of its answer as has arrived and is unread.
type exchange struct {
	conn    *connection
	ctx     context.Context
	id      uint32
	live    bool          // whether its parts are read as they come
	changed chan struct{} // holds one signal

	// Guarded by conn.mu.
	status, retryAfter uint16
	body               net.Buffers
	unread             int
	end                error // io.EOF once the answer is whole
}

func newConnection(conn *frames.Conn, over func(*connection)) *connection {
	c := &connection{frames: conn, open: map[uint32]*exchange{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = time.AfterFunc(idleTimeout, c.closeIfIdle)
	go func() {
		err := conn.Receive(c.deliver)
		over(c)
		c.fail(fmt.Errorf("the connection to the server broke: %w", err))
	}()
	return c
}

func (c *connection) closeIfIdle() {
	c.mu.Lock()
	if len(c.open) > 0 || c.lastID != c.idleAtID {
		c.idleAtID = c.lastID
		c.idle.Reset(idleTimeout)
		c.mu.Unlock()
		return
	}
	c.open = nil
	c.mu.Unlock()
	c.frames.Close()
}

func (c *connection) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.open {
		e.finish(err)
	}
	c.open = nil
	c.idle.Stop()
}

func (c *connection) deliver(f frames.Frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.open[f.ID]
	switch {
	case f.Kind == frames.Request || f.Kind == frames.Cancel:
		return frames.ErrMalformed
	case e == nil || e.end != nil: // its caller has left
		return nil
	case f.Kind == frames.Declined:
		e.finish(errUnsent)
	case e.live && e.unread > maxUnread:
		e.finish(errUnread)
		return nil // it stays open, for Close to cancel
	default:
		e.status, e.retryAfter = f.Status, f.RetryAfter
		e.body, e.unread = append(e.body, f.Body), e.unread+len(f.Body)
		if f.Kind == frames.Part {
			wake.Up(e.changed)
			return nil
		}
		e.finish(io.EOF)
	}
	delete(c.open, f.ID)
	return nil
}

// start sends a request and waits for its answer: all of it, or if it is live
// and a success, only the first part. The caller closes the exchange.
func (c *connection) start(ctx context.Context, line string, body []byte, live bool) (*exchange, error) {
	e := &exchange{conn: c, ctx: ctx, live: live, changed: make(chan struct{}, 1)}
	c.mu.Lock()
	if c.open == nil {
		c.mu.Unlock()
		return nil, errUnsent
	}
	c.lastID++
	for c.open[c.lastID] != nil { // ids wrap, and a doorbell can outlive that
		c.lastID++
	}
	e.id, c.open[c.lastID] = c.lastID, e
	c.mu.Unlock()

	if c.frames.Send(ctx, frames.Frame{Kind: frames.Request, ID: e.id, Line: line, Body: body}) != nil {
		e.Close()
		return nil, errUnsent
	}
	var err error
	waited := e.await(func() bool {
		switch {
		case e.status/100 == 2 && (live || e.whole()):
		case e.whole():
			err = errorOf(int(e.status), uint64(e.retryAfter), e.bytes())
		case e.end != nil:
			err = e.end
		default:
			return false
		}
		return true
	})
	if !waited {
		e.Close()
		return nil, ctx.Err()
	}
	return e, err
}

// await reports whether ready, which it calls under the lock, came true before the context ended.
func (e *exchange) await(ready func() bool) bool {
	for {
		e.conn.mu.Lock()
		done := ready()
		e.conn.mu.Unlock()
		if done {
			return true
		}
		select {
		case <-e.changed:
		case <-e.ctx.Done():
			return false
		}
	}
}

// bytes returns the body of an answer that is whole.
func (e *exchange) bytes() []byte {
	if len(e.body) == 1 {
		return e.body[0]
	}
	return bytes.Join(e.body, nil)
}

// whole compares with ==, because the error of a broken connection can wrap io.EOF.
func (e *exchange) whole() bool { return e.end == io.EOF } //nolint:errorlint // see above

func (e *exchange) finish(end error) {
	if e.end == nil {
		e.end = end
	}
	wake.Up(e.changed)
}

// Read returns the answer's body as it arrives.
func (e *exchange) Read(p []byte) (n int, err error) {
	waited := e.await(func() bool {
		if n, _ = e.body.Read(p); n == 0 { // it fails only for being empty
			err = e.end
		}
		e.unread -= n
		return n > 0 || err != nil
	})
	if !waited {
		return 0, e.ctx.Err()
	}
	return n, err
}

// Close tells the server to give up on an answer that is not whole. As with a
// dropped HTTP request, what the server has done stays done.
func (e *exchange) Close() error {
	e.conn.mu.Lock()
	open := e.conn.open[e.id] == e
	if open {
		delete(e.conn.open, e.id)
		e.finish(net.ErrClosed)
	}
	e.conn.mu.Unlock()
	if open {
		_ = e.conn.frames.Send(e.ctx, frames.Frame{Kind: frames.Cancel, ID: e.id}) // a hint: the server's wait ends by itself too
	}
	return nil
}
