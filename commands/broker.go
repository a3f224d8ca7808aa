// Package commands holds Onceward's use cases, one to a file. Each checks its
// caller and its input, gathers the facts that a pure decision needs, has the
// decision committed, and answers in the types of package api. HTTP, MCP and the
// console all go through them, and so does the deadline processor.
package commands

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Config is what an operator can set. Its zero durations stand for the defaults.
type Config struct {
	PickupWindow    time.Duration
	Lease           time.Duration
	OfflineAfter    time.Duration
	ApprovalTimeout time.Duration
	// Status asks how a detached execution is doing. If it is nil, nobody is asked.
	Status StatusReader
	// Observer, unless nil, is told what happens, for metrics and traces.
	Observer Observer
	// Yield lets the goroutines that are ready run first. It is runtime.Gosched
	// unless set, as by a simulation that decides their order itself.
	Yield func()
	Log   zerolog.Logger
}

// The defaults of Config.
const (
	DefaultPickupWindow    = 15 * time.Second
	DefaultLease           = time.Minute
	DefaultOfflineAfter    = 105 * time.Second
	DefaultApprovalTimeout = time.Hour
)

// Observer is told what happens on a node. Its methods must not block.
type Observer interface {
	// Changed is called for each event of any node from the time this one started.
	Changed(live.Change)
	// Committed is called after each of this node's commits.
	Committed(events int, took time.Duration)
}

// Broker is one node. Nodes own nothing, so any number may share a store.
type Broker struct {
	store        store.Store
	timing       turn.Timing
	offlineAfter onceward.Millis
	status       StatusReader
	observer     Observer
	callIndex    CallIndex
	log          zerolog.Logger

	codec  events.Codec
	vault  *content.Vault
	view   *live.View
	cache  *eventlog.Cache[turn.Turn]
	feed   *eventlog.Feed
	writer *eventlog.Writer

	turns       eventlog.Repository[turn.Turn]
	slots       eventlog.Repository[slot.Slot]
	devices     eventlog.Repository[device.Device]
	keys        eventlog.Repository[access.Key]
	sessions    eventlog.Repository[access.Session]
	pairings    eventlog.Repository[access.Pairing]
	withdrawals eventlog.Repository[access.Withdrawal]
	erasures    eventlog.Repository[erasure.Erasure]

	doorbell notify.Doorbell
	waiters  notify.Waiters
	alarm    alarm
	scrubber scrubber
	// deafUntil is the last time at which this node could not have heard from a device.
	deafUntil atomic.Int64
	draining  chan struct{}
	drain     func()
}

// Open restores a node from its checkpoint and the log after it. The node takes
// commands while Run runs, and keeps deadlines while RunDeadlines does too.
func Open(ctx context.Context, s store.Store, secret content.Secret, config Config) (*Broker, error) {
	view, err := live.Load(ctx, s, config.Log)
	if err != nil {
		return nil, err
	}
	b := &Broker{
		store: s, status: config.Status, log: config.Log, view: view, vault: content.NewVault(s.Payloads, secret),
		timing: turn.Timing{
			Pickup:   millisOr(config.PickupWindow, DefaultPickupWindow),
			Lease:    millisOr(config.Lease, DefaultLease),
			Approval: millisOr(config.ApprovalTimeout, DefaultApprovalTimeout),
		},
		offlineAfter: millisOr(config.OfflineAfter, DefaultOfflineAfter),
		alarm:        alarm{rung: make(chan struct{}, 1)},
		draining:     make(chan struct{}),
	}
	b.drain = sync.OnceFunc(func() { close(b.draining) })
	if config.Yield == nil {
		config.Yield = runtime.Gosched
	}
	b.connect(events.NewCodec(events.Catalogue()), config.Yield)
	if err := b.feed.CatchUp(ctx); err != nil {
		return nil, err
	}
	b.observer = config.Observer // only now: a replay causes no effects
	b.deafUntil.Store(int64(b.Now()))
	return b, nil
}

func (b *Broker) connect(codec events.Codec, yield func()) {
	log := b.store.Log
	b.codec = codec
	b.cache = eventlog.NewCache[turn.Turn](log, codec)
	b.feed = eventlog.NewFeed(b.store, codec, b.view.Position(), b.consume, yield)
	b.writer = eventlog.NewWriter(b.store, b.feed, b.committed)
	b.turns = eventlog.NewRepository(events.Turns, b.cache, b.writer)
	b.slots = eventlog.NewRepository(events.Slots, slotSource{eventlog.LastEvent[slot.Slot]{Log: log, Codec: codec}, b.view, b.feed}, b.writer)
	b.devices = eventlog.NewRepository(events.Devices, eventlog.LastEvent[device.Device]{Log: log, Codec: codec}, b.writer)
	b.keys = eventlog.NewRepository(events.Keys, eventlog.LastEvent[access.Key]{Log: log, Codec: codec}, b.writer)
	b.sessions = eventlog.NewRepository(events.Sessions, eventlog.LastEvent[access.Session]{Log: log, Codec: codec}, b.writer)
	b.pairings = eventlog.NewRepository(events.Pairings, eventlog.LastEvent[access.Pairing]{Log: log, Codec: codec}, b.writer)
	b.withdrawals = eventlog.NewRepository(events.Grants, eventlog.LastEvent[access.Withdrawal]{Log: log, Codec: codec}, b.writer)
	b.erasures = eventlog.NewRepository(events.Erasures, eventlog.LastEvent[erasure.Erasure]{Log: log, Codec: codec}, b.writer)
}

// Run writes, follows the log and saves checkpoints until ctx ends. It fails only
// if the log can no longer be trusted to match this node's memory.
func (b *Broker) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	defer parts.Wait()
	defer cancel()
	parts.Go(func() { b.writer.Run(ctx) })
	parts.Go(func() { b.view.Keep(ctx, b.store.Checkpoints, b.log) })
	return b.feed.Run(ctx)
}

// consume brings the turns up to date before anyone is woken to read them.
func (b *Broker) consume(batch []events.Event) {
	b.cache.Follow(batch)
	b.alarm.ringIfBefore(b.view.Apply(batch, b.changed))
}

func (b *Broker) changed(change live.Change) {
	switch e := change.Event; e.Data.(type) {
	case *events.TurnEnded:
		b.cache.Retire(e.Stream, e.Version) // unless it settled calls, whose waiters are about to read it
	case *events.ErasureFinished:
		b.vault.Forget()
	}
	b.doorbell.Observe(change)
	b.waiters.Observe(change)
	if b.observer != nil {
		b.observer.Changed(change)
	}
}

func (b *Broker) committed(events int, took time.Duration) {
	if b.observer != nil {
		b.observer.Committed(events, took)
	}
}

// Ready returns nil if the store answers and this node has caught up with it.
func (b *Broker) Ready(ctx context.Context) error { return b.feed.Sync(ctx) }

// Drain begins a shutdown: requests that wait for a call answer now, with the call as it is.
func (b *Broker) Drain() { b.drain() }

// Draining is closed by Drain.
func (b *Broker) Draining() <-chan struct{} { return b.draining }

// Now returns the time on the store's clock.
func (b *Broker) Now() onceward.Instant { return b.store.Clock.Now() }

// Feed returns the log as this node follows it, for readers that keep their own place.
func (b *Broker) Feed() *eventlog.Feed { return b.feed }

// View returns the projection of all that is open.
func (b *Broker) View() *live.View { return b.view }

// Vault returns what opens the content that events point to.
func (b *Broker) Vault() *content.Vault { return b.vault }

func millisOr(d, fallback time.Duration) onceward.Millis {
	if d == 0 {
		d = fallback
	}
	return onceward.MillisOf(d)
}
