package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Observer is told what happens on a node. Its methods must not block.
type Observer interface {
	// Changed is called for each event of any node, from the time it began to observe.
	Changed(live.Change)
	// Committed is called after each of this node's commits.
	Committed(events int, took time.Duration)
}

// Replica is what a node keeps in memory of the log, and what keeps that
// current: the feed brings each event to the cache of turns, then to the live
// view, and then to whoever waits for it.
type Replica struct {
	store  store.Store
	codec  events.Codec
	vault  *content.Vault
	feed   *eventlog.Feed
	writer *eventlog.Writer
	// monitor sees the writer's appends, and knows whether the store takes writes.
	monitor *store.WriteMonitor
	log     zerolog.Logger

	turns *eventlog.Cache[turn.Turn]
	view  *live.View

	doorbell notify.Doorbell
	waiters  notify.Waiters
	alarm    *commands.Alarm
	observer atomic.Pointer[Observer]
}

func openReplica(ctx context.Context, s store.Store, vault *content.Vault, yield func(), log zerolog.Logger) (*Replica, error) {
	view, err := live.Load(ctx, s, log)
	if err != nil {
		return nil, err
	}
	r := &Replica{store: s, codec: events.NewCodec(events.Catalogue()), vault: vault, log: log, view: view, alarm: commands.NewAlarm()}
	r.turns = eventlog.NewCache[turn.Turn](s.Log, r.codec)
	r.feed = eventlog.NewFeed(s, r.codec, view.Position(), r.consume, yield)
	r.monitor = store.NewWriteMonitor(s)
	s.Log = r.monitor
	r.writer = eventlog.NewWriter(s, r.feed, r.committed)
	return r, r.feed.CatchUp(ctx)
}

// Run writes, follows the log and saves checkpoints until ctx ends. It fails only
// if the log can no longer be trusted to match this node's memory.
func (r *Replica) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	defer parts.Wait()
	defer cancel()
	parts.Go(func() { r.writer.Run(ctx) })
	parts.Go(func() { r.view.SaveCheckpoints(ctx, r.store.Checkpoints, r.log) })
	return r.feed.Run(ctx)
}

// Feed returns the log as this node follows it.
func (r *Replica) Feed() *eventlog.Feed { return r.feed }

// View returns the projection of all that is open.
func (r *Replica) View() *live.View { return r.view }

// Adopt replaces the contents of the view by those of a rebuilt one that is not ahead of it.
//
// The view keeps moving, so the rebuilt one first replays what it lacks, with no lock
// held. It takes the last few events from the feed's memory, while the feed is paused.
func (r *Replica) Adopt(ctx context.Context, fresh *live.View) error {
	defer r.alarm.RingIfBefore(live.AtOnce) // the agenda may differ
	return r.feed.Join(ctx, fresh.Position(), fresh.Replay, func() { r.view.Adopt(fresh) })
}

// catchUp returns the first step of every request. A node that is alone on its store is always up to date.
func (r *Replica) catchUp(presence *queries.Presence) func(context.Context) error {
	return func(ctx context.Context) error {
		if !r.store.Shared {
			return nil
		}
		err := r.feed.Sync(ctx)
		if err != nil && ctx.Err() == nil {
			presence.NoteOutage() // the request may have been a device's
		}
		return err
	}
}

// consume brings the turns up to date before anyone is woken to read them.
func (r *Replica) consume(batch []events.Event) {
	r.turns.Follow(batch)
	r.alarm.RingIfBefore(r.view.Apply(batch, r.changed))
}

func (r *Replica) changed(change live.Change) {
	switch e := change.Event; e.Data.(type) {
	case *events.TurnEnded:
		r.turns.Retire(e.Stream, e.Version) // unless it settled calls, whose waiters are about to read it
	case *events.ErasureFinished:
		r.vault.Forget()
	}
	r.doorbell.Observe(change)
	r.waiters.Observe(change)
	if observer := r.observer.Load(); observer != nil {
		(*observer).Changed(change)
	}
}

func (r *Replica) committed(events int, took time.Duration) {
	if observer := r.observer.Load(); observer != nil {
		(*observer).Committed(events, took)
	}
}

// running is a replica that runs until it is stopped or fails.
type running struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (r *Replica) start(ctx context.Context) *running {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	run := &running{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(run.done)
		run.err = r.Run(ctx)
	}()
	return run
}

func (r *running) stop() {
	r.cancel()
	<-r.done
}

// failure returns why the replica has ended, or nil while it runs.
func (r *running) failure() error {
	select {
	case <-r.done:
		return r.err
	default:
		return nil
	}
}
