package desktop

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// questions are the undecided calls that have been reviewed, or are being.
type questions struct {
	mu    sync.Mutex
	byID  map[string]*question
	added int
}

type question struct {
	number   int
	withdraw context.CancelFunc
	// over is set once the person is no longer being asked.
	over atomic.Bool
}

func (qs *questions) add(id string, withdraw context.CancelFunc) (q *question, isNew bool) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q, ok := qs.byID[id]; ok {
		return q, false
	}
	if qs.byID == nil {
		qs.byID = map[string]*question{}
	}
	qs.added++
	qs.byID[id] = &question{number: qs.added, withdraw: withdraw}
	return qs.byID[id], true
}

// withdraw stops asking about a call. It stays known until the next pull, so
// that the ring for its answer is not taken for a new question.
func (qs *questions) withdraw(id string) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	// An answer on its way is left to finish, since abandoning it would cost its connection.
	if q, ok := qs.byID[id]; ok && !q.over.Swap(true) {
		q.withdraw()
	}
}

// forget drops any question about a call, so that the next is taken as new.
func (qs *questions) forget(id string) {
	qs.withdraw(id)
	qs.mu.Lock()
	defer qs.mu.Unlock()
	delete(qs.byID, id)
}

// remove drops q, unless a later question about the call has taken its place.
func (qs *questions) remove(id string, q *question) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.byID[id] == q {
		delete(qs.byID, id)
	}
}

// mark is taken before a pull. Questions added after it may be newer than the pull's answer.
func (qs *questions) mark() int {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return qs.added
}

func (qs *questions) keepOnly(undecided []string, mark int) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	var gone []*question
	for id, q := range qs.byID {
		if q.number <= mark && !slices.Contains(undecided, id) {
			gone = append(gone, q)
			delete(qs.byID, id)
		}
	}
	// Newest first. Withdrawing the one on screen brings up the next, which must not be one that is gone too.
	slices.SortFunc(gone, func(a, b *question) int { return b.number - a.number })
	for _, q := range gone {
		q.withdraw()
	}
}
