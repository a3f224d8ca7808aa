// Package notify passes changes of the live view on to those who are connected
// to this node: devices at the doorbell, and backends that wait for a call. It
// only hints, never blocks, and holds nothing that must outlast a crash.
package notify

import (
	"slices"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/wake"
	"github.com/onceward/onceward/projections/live"
)

// Waiters wakes requests that wait for calls. The zero value is ready.
type Waiters struct {
	mu           sync.Mutex
	byCall       map[string][]*waiter
	byCredential map[events.Stream]map[*waiter]struct{}
}

type waiter struct {
	wanted func(onceward.State) bool
	woken  chan struct{}
}

// Watch returns a channel that gets a signal when one of the calls enters a
// wanted state or the credential changes, and a function that ends the watch.
// Read the calls after Watch, or a change may fall between the two.
func (w *Waiters) Watch(credential events.Stream, ids []string, wanted func(onceward.State) bool) (woken <-chan struct{}, end func()) {
	added := &waiter{wanted: wanted, woken: make(chan struct{}, 1)}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byCall == nil {
		w.byCall, w.byCredential = map[string][]*waiter{}, map[events.Stream]map[*waiter]struct{}{}
	}
	if w.byCredential[credential] == nil {
		w.byCredential[credential] = map[*waiter]struct{}{}
	}
	w.byCredential[credential][added] = struct{}{}
	for _, id := range ids {
		w.byCall[id] = append(w.byCall[id], added)
	}
	return added.woken, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, id := range ids {
			remove(w.byCall, id, added)
		}
		if delete(w.byCredential[credential], added); len(w.byCredential[credential]) == 0 {
			delete(w.byCredential, credential)
		}
	}
}

// Observe wakes those who wait for the change.
func (w *Waiters) Observe(change live.Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if change.After == nil {
		for each := range w.byCredential[change.Event.Stream] {
			wake.Up(each.woken)
		}
		return
	}
	w.wake(change.After.ID, change.After.State)
	if change.After.State == onceward.AwaitingApproval {
		w.wake(ApprovalsOf(change.After.Turn.User), onceward.AwaitingApproval)
		w.wake(ApprovalsOf(""), onceward.AwaitingApproval)
	}
}

// ApprovalsOf returns an id for Watch that stands for each call of a user, or of anyone for "", that comes to await approval.
func ApprovalsOf(user string) string { return "approvals of " + user } // no call's id has a space

func (w *Waiters) wake(id string, state onceward.State) {
	for _, each := range w.byCall[id] {
		if each.wanted(state) {
			wake.Up(each.woken)
		}
	}
}

// Printed wakes those who wait for a call to run, because it has new output.
func (w *Waiters) Printed(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wake(id, onceward.Running)
}

func remove[T comparable](lists map[string][]T, key string, item T) {
	if rest := slices.DeleteFunc(lists[key], func(other T) bool { return other == item }); len(rest) > 0 {
		lists[key] = rest
	} else {
		delete(lists, key)
	}
}
