package frames

import (
	"context"
	"fmt"
	"io"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxBacklog is how much may wait to be written before a sender waits too.
	maxBacklog = 256 << 10
	// writeTimeout is how long the peer may take to accept one backlog.
	writeTimeout = 30 * time.Second
	pongTimeout  = 10 * time.Second
	// yields let senders that are ready to run join a write. One is too few on a
	// busy node, where the scheduler soon comes back to a goroutine that yielded.
	yields = 3
)

// backlogs lends buffers, so that an idle connection holds none.
var backlogs = sync.Pool{New: func() any { return new([]byte) }}

// Conn sends and receives frames. Frames that are sent at about the same time
// share one write, which is where the saving over plain HTTP comes from.
type Conn struct {
	socket *websocket.Conn
	// heard is when a frame last arrived, as the time since opened.
	heard  atomic.Int64
	opened time.Time

	mu      sync.Mutex
	backlog *[]byte
	taken   chan struct{} // closed when backlog goes to be written; nil if nobody waits
	writing bool
	closed  bool
	quiet   *time.Timer
	stalled *time.Timer
}

// New takes over socket. Whenever nothing has arrived for quiet it pings the
// peer, and it closes the connection if no pong comes.
func New(socket *websocket.Conn, quiet time.Duration) *Conn {
	socket.SetReadLimit(-1) // a message is read a frame at a time, and frames are bounded
	c := &Conn{socket: socket, opened: time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quiet = time.AfterFunc(quiet, func() { c.pingIfQuiet(quiet) })
	c.stalled = time.AfterFunc(writeTimeout, c.Close)
	c.stalled.Stop()
	return c
}

func (c *Conn) pingIfQuiet(quiet time.Duration) {
	heard := c.heard.Load()
	left := quiet - (time.Since(c.opened) - time.Duration(heard))
	if left <= 0 {
		left = quiet
		ctx, cancel := context.WithTimeout(context.Background(), pongTimeout)
		defer cancel()
		// On a slow link the pong can be behind frames, which prove as much.
		if c.socket.Ping(ctx) != nil && c.heard.Load() == heard {
			c.Close()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.quiet.Reset(left)
	}
}

// Receive passes each frame to handle, which owns it, until either fails. It then closes the connection.
func (c *Conn) Receive(handle func(Frame) error) error {
	defer c.Close()
	for {
		kind, message, err := c.socket.Reader(context.Background())
		if err != nil {
			return err
		}
		if kind != websocket.MessageBinary {
			return fmt.Errorf("%w: a text message", ErrMalformed)
		}
		for {
			frame, err := Read(message)
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a frame cut short
				break
			}
			if err != nil {
				return err
			}
			c.heard.Store(int64(time.Since(c.opened)))
			if err := handle(frame); err != nil {
				return err
			}
		}
	}
}

// Send queues f, waiting while the backlog is full. If it fails, f was not sent.
func (c *Conn) Send(ctx context.Context, f Frame) error {
	c.mu.Lock()
	for !c.closed && c.backlog != nil && len(*c.backlog) >= backlogLimit(f) {
		taken := c.nextTake()
		c.mu.Unlock()
		select {
		case <-taken:
		case <-ctx.Done():
			return ctx.Err()
		}
		c.mu.Lock()
	}
	defer c.mu.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	if c.backlog == nil {
		c.backlog = backlogs.Get().(*[]byte)
	}
	*c.backlog = f.Append(*c.backlog)
	if !c.writing {
		c.writing = true
		go c.write()
	}
	return nil
}

// backlogLimit returns the size of backlog at which f must wait.
func backlogLimit(f Frame) int {
	switch {
	case f.Kind == Cancel: // there is one a request at most, and its sender is leaving
		return 2 * maxBacklog
	case len(f.Body) >= MaxBody: // bulk leaves space for the small frames
		return MaxBody
	default:
		return maxBacklog
	}
}

// write empties the backlog. It runs only while there is one.
func (c *Conn) write() {
	for range yields {
		runtime.Gosched()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.backlog != nil {
		c.flush()
	}
	c.writing = false
	c.wake()
}

// flush takes the backlog and writes it. The caller holds the lock, which is free during the write.
func (c *Conn) flush() {
	batch := c.backlog
	c.backlog = nil
	c.wake()
	c.mu.Unlock()
	defer c.mu.Lock()
	c.stalled.Reset(writeTimeout)
	err := c.socket.Write(context.Background(), websocket.MessageBinary, *batch)
	c.stalled.Stop()
	*batch = (*batch)[:0]
	backlogs.Put(batch)
	if err != nil {
		c.Close()
	}
}

func (c *Conn) wake() {
	if c.taken != nil {
		close(c.taken)
		c.taken = nil
	}
}

// Finish writes what is queued, and then closes the connection as a server that is going away.
func (c *Conn) Finish() {
	c.mu.Lock()
	for c.writing && !c.closed {
		taken := c.nextTake()
		c.mu.Unlock()
		<-taken
		c.mu.Lock()
	}
	c.mu.Unlock()
	_ = c.socket.Close(websocket.StatusGoingAway, "shutting down") // the peer may have left first
	c.Close()
}

func (c *Conn) nextTake() <-chan struct{} {
	if c.taken == nil {
		c.taken = make(chan struct{})
	}
	return c.taken
}

// Close drops the connection at once, and whatever is queued.
func (c *Conn) Close() {
	c.mu.Lock()
	again := c.closed
	c.closed = true
	c.quiet.Stop()
	c.wake()
	c.mu.Unlock()
	if !again {
		_ = c.socket.CloseNow() // it fails only if it is closed already
	}
}
