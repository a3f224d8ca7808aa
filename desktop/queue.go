package desktop

import (
	"context"
	"slices"
	"sync"
)

// queue lets a number of holders go ahead at a time, in order of arrival.
type queue struct {
	limit int

	mu sync.Mutex
	// tickets are in order of arrival. The first limit of them are ready.
	tickets []chan struct{}
}

// ticket is a place in a queue.
type ticket struct {
	// ready is closed when the holder may go ahead.
	ready <-chan struct{}
	// leave gives up the place. It may be called more than once.
	leave func()
}

func (t ticket) isReady() bool {
	select {
	case <-t.ready:
		return true
	default:
		return false
	}
}

// wait returns nil once the holder may go ahead, unless ctx has ended.
func (t ticket) wait(ctx context.Context) error {
	select {
	case <-t.ready:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (q *queue) join() ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	ready := make(chan struct{})
	if q.tickets = append(q.tickets, ready); len(q.tickets) <= q.limit {
		close(ready)
	}
	return ticket{ready, func() { q.remove(ready) }}
}

func (q *queue) remove(ready chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.tickets, ready)
	if place < 0 {
		return
	}
	if q.tickets = slices.Delete(q.tickets, place, place+1); place < q.limit && len(q.tickets) >= q.limit {
		close(q.tickets[q.limit-1])
	}
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.tickets)
}
