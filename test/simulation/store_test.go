package simulation

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/clock"
	"github.com/onceward/onceward/internal/store"
)

const (
	// maxSkew is how far a node's clock may be from the true time.
	maxSkew = 150 * time.Millisecond
	// appendPatience is that of the real stores.
	appendPatience = 5 * time.Second
)

// storeLink is one process's unreliable way to the store. A read is answered
// with what was true when it was sent, however late the answer is.
type storeLink struct {
	store.Payloads
	store.Checkpoints
	store.Presence
	w     *world
	p     *process
	clock store.Clock
	skew  atomic.Int64
	head  atomic.Int64 // as last answered
}

func (l *storeLink) store() store.Store {
	return store.Store{Log: l, Payloads: l, Checkpoints: l, Presence: l, Wall: l, Clock: l, Shared: l.w.store.Shared, Sparse: l.w.store.Sparse}
}

func (l *storeLink) Now() onceward.Instant {
	return l.clock.Now().Add(onceward.MillisOf(time.Duration(l.skew.Load())))
}

// Read returns the store's time of day.
func (l *storeLink) Read(context.Context) (time.Time, error) {
	return time.Now().Add(time.Duration(l.w.wallError.Load())), nil
}

// startClock gives the link the production clock. All nodes are on one machine, which stays up.
func (l *storeLink) startClock(ctx context.Context) error {
	machine := clock.Machine{Boot: "simulated", Uptime: func() time.Duration { return time.Duration(time.Now().UnixNano()) }}
	steady, err := clock.Open(ctx, l.store(), machine, zerolog.Nop())
	if err == nil {
		l.clock = steady
		l.w.spawn(func() { steady.Run(ctx) })
	}
	return err
}

func (l *storeLink) setSkew(d dice) { l.skew.Store(int64(d.upTo(2*maxSkew) - maxSkew)) }

// cross carries one message between the process and the store.
func (l *storeLink) cross(ctx context.Context, what string) (luck, error) {
	luck, err := l.w.take(ctx, step{by: l.p, what: what})
	if err != nil || luck.chance(luck.lost) {
		return luck, fmt.Errorf("%w: %s", store.ErrUnavailable, what)
	}
	return luck, nil
}

func answered[T any](ctx context.Context, l *storeLink, what string, answer T, err error) (T, error) {
	if _, lost := l.cross(ctx, what); lost != nil {
		return *new(T), lost
	}
	return answer, err
}

func (l *storeLink) Append(ctx context.Context, batch []store.Append) []store.Appended {
	ctx, cancel := context.WithTimeout(ctx, appendPatience)
	defer cancel()
	all := func(err error) []store.Appended { return slices.Repeat([]store.Appended{{Err: err}}, len(batch)) }
	luck, err := l.cross(ctx, "append")
	switch {
	case err == nil:
	case luck.Rand == nil || luck.chance(0.5):
		return all(err)
	case l.w.store.Shared && luck.chance(0.5):
		l.w.note("late commit", l.p.name)
		l.w.later("late commit", luck.upTo(longestDelay/4), func() { l.w.commit(batch) })
		return all(store.ErrUnknownCommit)
	default:
		return all(store.ErrUnknownCommit)
	}
	answers := l.w.commit(batch)
	if _, err := l.cross(ctx, "appended"); err != nil {
		l.w.note("unknown commit", l.p.name)
		return all(store.ErrUnknownCommit)
	}
	return answers
}

func (l *storeLink) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	records, err := l.w.store.Log.ReadStream(ctx, stream, after, limit)
	return answered(ctx, l, "read "+string(stream), records, err)
}

func (l *storeLink) Last(ctx context.Context, stream events.Stream) (events.Record, error) {
	record, err := l.w.store.Log.Last(ctx, stream)
	return answered(ctx, l, "last "+string(stream), record, err)
}

func (l *storeLink) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	records, err := l.w.store.Log.ReadAll(ctx, after, limit)
	return answered(ctx, l, "read all", records, err)
}

// Head takes no step if the log has not moved, or idle polls would be most of a run.
func (l *storeLink) Head(ctx context.Context) (events.Position, error) {
	head, err := l.w.store.Log.Head(ctx)
	if l.head.Swap(int64(head)) == int64(head) {
		return head, err
	}
	return answered(ctx, l, "head", head, err)
}

func (l *storeLink) Watch(ctx context.Context, changed func()) {
	if !l.w.store.Shared {
		return
	}
	l.w.store.Log.Watch(ctx, func() {
		if _, err := l.cross(ctx, "hint"); err == nil {
			changed()
		}
	})
}

func (l *storeLink) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	payload, err := l.Payloads.Get(ctx, id)
	return answered(ctx, l, "payload of "+string(payload.Stream), payload, err)
}

func (l *storeLink) LastSeen(ctx context.Context, device string) (onceward.Instant, error) {
	seen, err := l.Presence.LastSeen(ctx, device)
	return answered(ctx, l, "presence of "+device, seen, err)
}

func (l *storeLink) Save(ctx context.Context, checkpoint store.Checkpoint) error {
	if _, err := l.cross(ctx, "save"); err != nil {
		return err
	}
	return l.Checkpoints.Save(ctx, checkpoint)
}
