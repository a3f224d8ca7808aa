// Package notify passes changes of the live view on to those who are connected
// to this node: devices at the doorbell, and backends that wait for a call. It
// only hints, never blocks, and holds nothing that must outlast a crash.
package notify

import (
	"slices"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/wake"
	"github.com/onceward/onceward/projections/live"
)

// Waiters wakes requests that wait for calls. The zero value is ready.
type Waiters struct {
	mu     sync.Mutex
	byCall map[string][]*waiter
}

type waiter struct {
	wanted func(onceward.State) bool
	woken  chan struct{}
}

// Watch returns a channel that gets a signal when one of the calls enters a
// wanted state, and a function that ends the watch. Read the calls after Watch,
// or a change may fall between the two.
func (w *Waiters) Watch(ids []string, wanted func(onceward.State) bool) (woken <-chan struct{}, end func()) {
	added := &waiter{wanted: wanted, woken: make(chan struct{}, 1)}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byCall == nil {
		w.byCall = map[string][]*waiter{}
	}
	for _, id := range ids {
		w.byCall[id] = append(w.byCall[id], added)
	}
	return added.woken, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, id := range ids {
			remove(w.byCall, id, added)
		}
	}
}

// Observe wakes those who wait for the change.
func (w *Waiters) Observe(change live.Change) {
	if change.After == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, each := range w.byCall[change.After.ID] {
		if each.wanted(change.After.State) {
			wake.Up(each.woken)
		}
	}
}

func remove[T comparable](lists map[string][]T, key string, item T) {
	if rest := slices.DeleteFunc(lists[key], func(other T) bool { return other == item }); len(rest) > 0 {
		lists[key] = rest
	} else {
		delete(lists, key)
	}
}
