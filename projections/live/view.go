// Package live is the projection of all that is open: credentials, devices,
// grants, turns, calls and taken slots. It lives in memory, and grows with open
// work, never with history. Inboxes, slot lines and the agenda of deadlines are
// its indexes, so they can never disagree with each other.
package live

import (
	"sync"

	"github.com/tidwall/btree"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// Name is the projection's name.
const Name = "live"

// View is the projection. It is safe for concurrent use, and what it returns never changes.
type View struct {
	mu       sync.RWMutex
	position events.Position
	applied  int // events, since the view was made
	tables

	indexes
	soonest onceward.Instant // of the tasks that the batch being applied has added
}

// indexes are derived from the tables.
type indexes struct {
	devicesOf    index // by user
	signInsOf    index // by user
	signInsFrom  index // by the stream of the key or session
	turnsOf      index // by user
	turnsOfAgent index
	openCalls    index            // by turn
	usage        map[string]Usage // by agent key
	grantsFor    map[events.Scope][]string
	inboxes      map[string]*inbox
	// undecided has the calls that await approval, and unconfirmed those that are settled and may still be running.
	undecided, unconfirmed callsByUser
	// lines are by chat. changedLines have held calls, and have changed in the batch being applied.
	lines, changedLines map[Chat]*line
	newBlockers         map[string]turn.Blocker // by call
	cancelled           *btree.BTreeG[*Call]
	agenda              *btree.BTreeG[Task]
}

// tables are what a checkpoint holds.
type tables struct {
	Keys     map[string]access.Key
	Sessions map[string]access.Session
	Pairings map[string]access.Pairing
	Devices  map[string]device.Device
	Grants   map[string]access.Grant
	Turns    map[string]*events.TurnOpened
	Calls    map[string]*Call
	Slots    map[string]Slot
	Erasures map[string]erasure.Erasure
	SignIns  map[string]access.SignIn
	// IdleAt holds, for each turn that has no open call, when it will be idle.
	IdleAt map[string]onceward.Instant
	// ErasedDevices holds the devices that have not registered since their user was erased.
	ErasedDevices map[string]bool
	// FormerDevices holds, by open session, the devices that another session has taken over from it.
	FormerDevices map[string][]string
	// RevokedSessions holds, by session, the revoked device that has barred it.
	RevokedSessions map[string]string
	// RevokedKeys holds, by agent key, the barred session that it was connected from, until the key's own stream says so.
	RevokedKeys map[string]string
}

// New returns the view of an empty log.
func New() *View {
	v := &View{}
	v.reset(0)
	return v
}

func (v *View) reset(position events.Position) {
	v.position = position
	v.tables = tables{
		Keys: map[string]access.Key{}, Sessions: map[string]access.Session{}, Pairings: map[string]access.Pairing{},
		Devices: map[string]device.Device{}, Grants: map[string]access.Grant{},
		Turns: map[string]*events.TurnOpened{}, Calls: map[string]*Call{}, Slots: map[string]Slot{},
		Erasures: map[string]erasure.Erasure{}, SignIns: map[string]access.SignIn{},
		FormerDevices: map[string][]string{}, RevokedSessions: map[string]string{}, RevokedKeys: map[string]string{},
		IdleAt: map[string]onceward.Instant{}, ErasedDevices: map[string]bool{},
	}
	v.indexes = indexes{
		signInsOf: index{}, signInsFrom: index{},
		devicesOf: index{}, turnsOf: index{}, turnsOfAgent: index{}, openCalls: index{}, usage: map[string]Usage{},
		grantsFor: map[events.Scope][]string{}, inboxes: map[string]*inbox{}, undecided: callsByUser{}, unconfirmed: callsByUser{},
		lines: map[Chat]*line{}, changedLines: map[Chat]*line{}, newBlockers: map[string]turn.Blocker{},
		cancelled: btree.NewBTreeGOptions(cancelledEarlier, btree.Options{NoLocks: true}),
		agenda:    btree.NewBTreeGOptions(Task.before, btree.Options{NoLocks: true}),
	}
}

// Change is an event that has just been applied.
type Change struct {
	Event events.Event
	// Before and After are the call that the event is about. Both are nil if it is
	// about none that the view holds, and Before is nil for a submit.
	Before, After *Call
}

// Apply moves the view past a batch of events, and tells observe of each while
// the view is locked. It returns the earliest time of the tasks that it added to
// the agenda, or 0 if it added none.
func (v *View) Apply(batch []events.Event, observe func(Change)) onceward.Instant {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.soonest, v.applied = 0, v.applied+len(batch)
	for _, e := range batch {
		change := Change{Event: e}
		switch kind, id := e.Stream.Split(); kind {
		case events.Turns:
			change.Before, change.After = v.applyToTurn(id, e)
		case events.Slots:
			v.applyToSlot(id, e)
		default:
			v.applyToDirectory(kind, id, e)
		}
		v.forgetCancelled(e.Time)
		v.position = e.Position
		observe(change)
	}
	v.reviewLines()
	return v.soonest
}

// Position returns the position of the last event that was applied.
func (v *View) Position() events.Position {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.position
}

func lookUp[V any](v *View, table *map[string]V, id string) (V, bool) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	value, found := (*table)[id]
	return value, found
}
