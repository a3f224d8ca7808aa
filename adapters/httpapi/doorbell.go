package httpapi

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/notify"
)

// heartbeatGrain puts the heartbeats of many devices at the same moments, so that an idle node seldom wakes.
const heartbeatGrain = 100 * time.Millisecond

// bell is one device's stream of rings. It has a goroutine only while there is something
// to send: that would be a third of the memory that an idle desktop costs a node.
type bell struct {
	api *API
	who access.Caller

	mu       sync.Mutex
	listener *notify.Listener
	// out is nil once the stream has ended, or if it never began.
	out       io.WriteCloser
	heartbeat *time.Timer
	// forgetDrain undoes the watch for the node's draining.
	forgetDrain func() bool
}

// doorbell streams a device's rings until its session ends, it leaves, or the node drains.
func (a *API) doorbell(r *request) (err error) {
	if err := r.asDevice(r.query.Get("deviceId")); err != nil {
		return err
	}
	if a.draining.Err() != nil {
		return errShuttingDown // a greeting and a rotate would bring the desktop straight back
	}
	b := &bell{api: a, who: r.caller}
	b.mu.Lock()
	if b.listener, err = a.queries.Inboxes.Listen(r.caller, func() { go b.ring() }); err != nil {
		b.mu.Unlock()
		return err
	}
	out, wait := r.startLastingStream(eventStreamType, b.listener.Close)
	b.out, b.heartbeat, b.forgetDrain = out, time.AfterFunc(heartbeatEvery, b.beat), context.AfterFunc(a.draining, b.rotate)
	b.send(appendComment(nil, "connected"))
	b.mu.Unlock()
	wait()
	return nil
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.out == nil {
		return
	}
	rings, closed := b.listener.Take()
	var text []byte
	for _, ring := range rings {
		text, _ = appendEvent(text, "", "inbox_changed", ring) // it always encodes
	}
	if closed {
		b.end()
	} else if text != nil {
		b.send(text)
	}
}

func (b *bell) beat() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.send(appendComment(nil, "heartbeat")); b.out != nil {
		b.heartbeat.Reset(time.Until(time.Now().Add(heartbeatEvery).Truncate(heartbeatGrain)))
	}
}

func (b *bell) rotate() {
	b.mu.Lock()
	defer b.mu.Unlock()
	text, _ := appendEvent(nil, "", "rotate", none{}) // it always encodes
	b.send(text)
	b.end()
}

// send ends the stream if its reader has gone, or its credential has ended. The caller holds the lock.
func (b *bell) send(text []byte) {
	if b.out == nil {
		return
	}
	if b.api.auth.Recheck(b.who) != nil {
		b.end()
	} else if _, err := b.out.Write(text); err != nil {
		b.end()
	}
}

// end may be called more than once. The caller holds the lock.
func (b *bell) end() {
	if b.out != nil {
		b.listener.Close()
		b.heartbeat.Stop()
		b.forgetDrain()
		_ = b.out.Close() // it fails only if nobody is left to tell
		b.out = nil
	}
}
