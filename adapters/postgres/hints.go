package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// watcherPrefix begins the application name of every listening connection.
	watcherPrefix = "onceward watch "
	notify        = `SELECT pg_notify('onceward', $1)`

	hintSpacing = 2 * time.Millisecond
	// pooledPoll is how often a node reads the head when a pooler keeps it from listening.
	pooledPoll     = 10 * time.Millisecond
	reconnectAfter = 250 * time.Millisecond
)

// hints tells nodes of each other's appends. A hint follows its commit in a
// transaction of its own, because NOTIFY takes a cluster-wide lock through the
// commit. None is sent while no other node listens.
type hints struct {
	pool    *pool
	config  *pgx.ConnConfig
	name    string
	watched atomic.Bool
	due     chan struct{}
	output  *outputHints
}

func newHints(pool *pool, config *pgx.ConnConfig) *hints {
	h := &hints{pool: pool, config: config.Copy(), name: watcherPrefix + rand.Text(), due: make(chan struct{}, 1)}
	h.config.RuntimeParams["application_name"] = h.name
	h.output = &outputHints{pool: pool, name: h.name, watched: &h.watched, due: make(chan string, maxOutputHints)}
	return h
}

// setWatched notes whether another node listens. One that has just begun to may have
// missed an append, so a change sends a hint.
func (h *hints) setWatched(watched bool) {
	if h.watched.Swap(watched) != watched {
		h.appended()
	}
}

func (h *hints) appended() {
	if h.watched.Load() {
		wake.Up(h.due)
	}
}

// send notifies the other nodes of appends until ctx ends.
func (h *hints) send(ctx context.Context) {
	for sleep.For(ctx, hintSpacing) {
		select {
		case <-ctx.Done():
		case <-h.due:
			_ = h.pool.row(ctx, notify, []any{h.name}, nil) // Readers poll as well.
		}
	}
}

// watch calls changed for other nodes' appends until ctx ends.
func (h *hints) watch(ctx context.Context, changed func()) {
	for {
		pooled, _ := h.listen(ctx, changed) // The monitor logs outages.
		if pooled {
			h.poll(ctx, changed)
		}
		if !sleep.For(ctx, reconnectAfter) {
			return
		}
	}
}

// listen passes on notifications until its connection fails, unless that leads to a pooler.
func (h *hints) listen(ctx context.Context, changed func()) (pooled bool, err error) {
	setup, cancel := context.WithTimeout(ctx, h.pool.timeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(setup, h.config)
	if err != nil {
		return false, err
	}
	defer conn.Close(setup)
	if direct, err := isDirect(setup, conn); err != nil || !direct {
		return err == nil, err
	}
	if _, err := conn.Exec(setup, `LISTEN onceward; LISTEN `+outputChannel); err != nil {
		return false, err
	}
	h.output.listening.Store(true)
	defer h.output.listening.Store(false)
	// This tells the other nodes, before their next probe does, that someone listens.
	if _, err := conn.Exec(setup, notify, h.name); err != nil {
		return false, err
	}
	changed() // for what was appended while nothing listened
	for {
		sender, err := h.next(ctx, conn)
		if err != nil {
			return false, err
		}
		if sender != h.name {
			h.setWatched(true)
			changed()
		}
	}
}

// next waits for a notification of an append, and returns its sender. It checks a quiet connection now and then.
func (h *hints) next(ctx context.Context, conn *pgx.Conn) (string, error) {
	for {
		wait, cancel := context.WithTimeout(ctx, h.pool.timeout)
		notification, err := conn.WaitForNotification(wait)
		cancel()
		if err == nil && notification.Channel == outputChannel {
			h.output.deliver(notification.Payload)
			continue
		}
		if err == nil {
			return notification.Payload, nil
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return "", err
		}
		wait, cancel = context.WithTimeout(ctx, h.pool.timeout)
		err = conn.Ping(wait)
		cancel()
		if err != nil {
			return "", err
		}
	}
}

// poll calls changed whenever the head has moved, until reading it fails.
func (h *hints) poll(ctx context.Context, changed func()) {
	for known := events.Position(-1); sleep.For(ctx, pooledPoll); {
		var head events.Position
		if err := h.pool.row(ctx, selectHead, nil, &head, nil); err != nil {
			return
		}
		if head != known {
			known = head
			changed()
		}
	}
}
