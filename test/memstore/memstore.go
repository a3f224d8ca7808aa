// Package memstore is a store in memory, for tests that run on a fake clock. It
// keeps every contract of package store but durability.
package memstore

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// New returns an empty store, which any number of nodes may share.
func New() store.Store {
	content := &payloads{}
	return store.Store{
		Log:      &log{payloads: content, streams: map[events.Stream][]events.Record{}, moved: make(chan struct{})},
		Payloads: content, Checkpoints: &checkpoints{}, Settings: &settings{},
		Presence: &store.LocalPresence{}, Wall: store.LocalClock{}, Clock: store.LocalClock{}, Shared: true,
	}
}

// table is a map that is safe for concurrent use. The zero value is empty.
type table[K comparable, V any] struct {
	mu   sync.Mutex
	rows map[K]V
}

func (t *table[K, V]) with(use func(rows map[K]V)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows == nil {
		t.rows = map[K]V{}
	}
	use(t.rows)
}

func (t *table[K, V]) get(key K) (value V, err error) {
	t.with(func(rows map[K]V) {
		var found bool
		if value, found = rows[key]; !found {
			err = store.ErrAbsent
		}
	})
	return value, err
}

// establish stores value unless key has one, and returns the one that stands.
func (t *table[K, V]) establish(key K, value V) V {
	t.with(func(rows map[K]V) {
		if standing, found := rows[key]; found {
			value = standing
		}
		rows[key] = value
	})
	return value
}

type payloads struct {
	table[ulid.ULID, store.Payload]
}

func (p *payloads) put(added []store.Payload) {
	for _, payload := range added {
		p.establish(payload.ID, payload)
	}
}

func (p *payloads) Put(_ context.Context, added []store.Payload) error {
	p.put(added)
	return nil
}

func (p *payloads) Get(_ context.Context, id ulid.ULID) (store.Payload, error) { return p.get(id) }

func (p *payloads) List(_ context.Context, user string, after ulid.ULID, limit int) ([]store.Payload, error) {
	var listed []store.Payload
	p.with(func(rows map[ulid.ULID]store.Payload) {
		for id, payload := range rows {
			if id.Compare(after) > 0 && (user == "" || user == payload.User) {
				payload.Sealed = nil
				listed = append(listed, payload)
			}
		}
	})
	slices.SortFunc(listed, func(a, b store.Payload) int { return a.ID.Compare(b.ID) })
	return page(listed, 0, limit), nil
}

func (p *payloads) Delete(_ context.Context, ids []ulid.ULID) error {
	p.with(func(rows map[ulid.ULID]store.Payload) {
		for _, id := range ids {
			delete(rows, id)
		}
	})
	return nil
}

// Scrub has nothing to do: there are no files.
func (*payloads) Scrub(context.Context) error { return nil }

type checkpoints struct {
	table[string, store.Checkpoint]
}

func (c *checkpoints) Load(_ context.Context, name string) (store.Checkpoint, error) {
	return c.get(name)
}

func (c *checkpoints) Save(_ context.Context, checkpoint store.Checkpoint) error {
	c.with(func(rows map[string]store.Checkpoint) { rows[checkpoint.Name] = checkpoint })
	return nil
}

type settings struct{ table[string, []byte] }

func (s *settings) Establish(_ context.Context, name string, value []byte) ([]byte, error) {
	return s.establish(name, value), nil
}

func (s *settings) Replace(_ context.Context, name string, value []byte) error {
	s.with(func(rows map[string][]byte) { rows[name] = value })
	return nil
}

func (s *settings) All(context.Context) (all map[string][]byte, err error) {
	s.with(func(rows map[string][]byte) { all = maps.Clone(rows) })
	return all, nil
}
