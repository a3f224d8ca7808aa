package server

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/console"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/slot"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections"
)

// BrokerConfig is what a Broker is made from. Its zero durations stand for the defaults.
type BrokerConfig struct {
	PickupWindow    time.Duration
	Lease           time.Duration
	OfflineAfter    time.Duration
	ApprovalTimeout time.Duration
	// Status asks how a detached execution is doing. If it is nil, nobody is asked.
	Status commands.StatusReader
	// RestoredAt is when the store was last restored from a backup, or 0.
	RestoredAt onceward.Instant
	// Yield lets the goroutines that are ready run first. It is runtime.Gosched
	// unless set, as by a simulation that decides their order itself.
	Yield func()
	Log   zerolog.Logger
}

// The defaults of BrokerConfig.
const (
	DefaultPickupWindow    = 15 * time.Second
	DefaultLease           = time.Minute
	DefaultOfflineAfter    = 105 * time.Second
	DefaultApprovalTimeout = time.Hour
)

// Broker is the use cases of one node, wired to its replica of the log. It takes
// commands while Run runs, and keeps deadlines while Deadlines.Run does too.
// Nodes own nothing, so any number may share a store.
type Broker struct {
	*Replica
	Commands  commands.Set
	Queries   queries.Set
	Auth      *auth.Authenticator
	Deadlines *commands.Deadlines
	Retention *commands.Retention
	Vault     *content.Vault
	Clock     store.Clock
	// Drain begins a shutdown: requests that wait answer now, with things as they stand.
	Drain func()

	draining  chan struct{}
	quota     quota.Pool
	admission admission.Controller
	log       zerolog.Logger
}

// OpenBroker restores a node's state from its checkpoint and the log after it, and wires the use cases.
func OpenBroker(ctx context.Context, s store.Store, secret content.Secret, config BrokerConfig) (*Broker, error) {
	if config.Yield == nil {
		config.Yield = runtime.Gosched
	}
	b := &Broker{Vault: content.NewVault(s.Payloads, secret, s.Clock), Clock: s.Clock, draining: make(chan struct{}), quota: quota.New(), log: config.Log}
	b.Drain = sync.OnceFunc(func() { close(b.draining) })
	var err error
	if b.Replica, err = openReplica(ctx, s, b.Vault, config.Yield, config.Log); err != nil {
		return nil, err
	}
	b.wire(s, config)
	return b, nil
}

func (b *Broker) wire(s store.Store, config BrokerConfig) {
	view, feed, vault, clock := b.view, b.feed, b.Vault, s.Clock
	presence := &queries.Presence{Store: s.Presence, Clock: clock, OfflineAfter: millisOr(config.OfflineAfter, DefaultOfflineAfter)}
	presence.NoteOutage() // the node was not running
	b.Auth = &auth.Authenticator{CatchUp: b.catchUp(presence), View: view, Vault: vault, Presence: s.Presence, Clock: clock}

	turnStreams := eventlog.NewRepository(events.Turns, b.turns, b.writer)
	slotStreams := eventlog.NewRepository(events.Slots, commands.SlotSource{LastEvent: eventlog.LastEvent[slot.Slot]{Log: s.Log, Codec: b.codec}, View: view, Feed: feed}, b.writer)
	deviceStreams := streamsOf[device.Device](b.Replica, events.Devices)
	erasureStreams := streamsOf[erasure.Erasure](b.Replica, events.Erasures)

	q := &b.Queries
	q.Slots = &queries.Slots{View: view, Feed: feed}
	q.Calls = &queries.Calls{Turns: turnStreams, Slots: q.Slots, Auth: b.Auth, View: view, Vault: vault, Clock: clock, Waiters: &b.waiters, Hints: s.OutputHints, Draining: b.draining}
	if s.OutputHints != nil {
		s.OutputHints.Receive(b.waiters.Printed)
	}
	q.Inboxes = &queries.Inboxes{Calls: q.Calls, Auth: b.Auth, View: view, Vault: vault, Clock: clock, Doorbell: &b.doorbell}
	q.Devices = &queries.Devices{
		Streams: deviceStreams, Presence: presence, View: view, Vault: vault, Clock: clock,
		Profiles: content.NewCache[api.Register](vault, queries.ProfileBytes),
	}
	q.Calls.Questions = queries.NewQuestions(q.Calls, q.Devices)
	q.Access = &queries.Access{View: view, Vault: vault, Clock: clock}
	q.History = &queries.History{Log: s.Log, Codec: b.codec, Calls: q.Calls, Clock: clock}
	q.Events = queries.NewEvents(s.Log, b.codec)
	q.CallLists = &queries.CallLists{History: q.History}
	q.Erasures = &queries.Erasures{Streams: erasureStreams}

	turns := &commands.Turns{Streams: turnStreams, View: view, RestoredAt: config.RestoredAt, Timing: turn.Timing{
		Pickup:   millisOr(config.PickupWindow, DefaultPickupWindow),
		Lease:    millisOr(config.Lease, DefaultLease),
		Approval: millisOr(config.ApprovalTimeout, DefaultApprovalTimeout),
	}}
	c := &b.Commands
	c.Grants = &commands.Grants{Withdrawals: streamsOf[access.Withdrawal](b.Replica, events.Grants), View: view}
	c.Slots = &commands.Slots{Streams: slotStreams, Turns: turns, Presence: presence, View: view, Clock: clock, Status: config.Status, Log: b.log}
	c.Erasures = &commands.Erasures{Streams: erasureStreams, Turns: turns, Grants: c.Grants, View: view, Feed: feed, Vault: vault, Payloads: s.Payloads}
	c.Calls = &commands.Calls{Turns: turns, Slots: c.Slots, Erasures: c.Erasures, Grants: c.Grants, Read: q.Calls, Devices: q.Devices, Presence: presence, View: view, Vault: vault, Clock: clock}
	c.Output = commands.NewOutput(c.Calls)
	c.Credentials = &commands.Credentials{
		Keys:           streamsOf[access.Key](b.Replica, events.Keys),
		Sessions:       streamsOf[access.Session](b.Replica, events.Sessions),
		Pairings:       streamsOf[access.Pairing](b.Replica, events.Pairings),
		Authorizations: streamsOf[access.Authorization](b.Replica, events.Authorizations),
		SignIns:        streamsOf[access.SignIn](b.Replica, events.SignIns),
		Turns:          turns, CatchUp: b.Auth.CatchUp, View: view, Vault: vault,
	}
	c.Devices = &commands.Devices{Streams: deviceStreams, Turns: turns, View: view, Vault: vault, Presence: s.Presence, Clock: clock, OfflineAfter: presence.OfflineAfter}

	b.Deadlines = &commands.Deadlines{Calls: c.Calls, Turns: turns, Slots: c.Slots, Credentials: c.Credentials, Erasures: c.Erasures, View: view, Feed: feed, Clock: clock, Alarm: b.alarm, Log: b.log}
	b.Retention = &commands.Retention{Erasures: c.Erasures, Events: s.Log, Codec: b.codec, Checkpoints: s.Checkpoints, Clock: clock, Log: b.log, Atomic: !s.Sparse}
}

// APIConfig returns what the HTTP API needs of the broker.
func (b *Broker) APIConfig() httpapi.Config {
	return httpapi.Config{Commands: b.Commands, Queries: b.Queries, Auth: b.Auth, Feed: b.feed, Writable: b.monitor.Writable, Quota: b.quota, Admission: &b.admission, OnDrain: b.Drain, Log: b.log}
}

// MCPConfig returns what the MCP handler needs of the broker.
func (b *Broker) MCPConfig() mcp.Config {
	return mcp.Config{
		Commands: b.Commands.Calls, Calls: b.Queries.Calls, Devices: b.Queries.Devices, Auth: b.Auth,
		Hash: b.Vault.Hash, Clock: b.Clock, RestoredAt: b.Commands.Calls.Turns.RestoredAt, Quota: b.quota, Admission: &b.admission, Draining: b.draining, Log: b.log,
	}
}

// ConsoleConfig returns what the console needs of the broker and its projections.
func (b *Broker) ConsoleConfig(views *projections.Set) console.Config {
	return console.Config{
		Commands: b.Commands, Queries: b.Queries, Auth: b.Auth, Projections: views,
		Feed: b.feed, Clock: b.Clock, Quota: b.quota, Admission: &b.admission, Draining: b.draining, Log: b.log,
	}
}

// streamsOf returns the repository of aggregates that their last event restores.
func streamsOf[S domain.Aggregate[S]](r *Replica, kind events.Kind) eventlog.Repository[S] {
	return eventlog.NewRepository(kind, eventlog.LastEvent[S]{Log: r.store.Log, Codec: r.codec}, r.writer)
}

func millisOr(d, fallback time.Duration) onceward.Millis {
	return onceward.MillisOf(cmp.Or(d, fallback))
}
