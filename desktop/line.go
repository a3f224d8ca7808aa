package desktop

import (
	"slices"
	"sync"
)

// line hands out a number of seats, first come first served.
type line struct {
	seats int

	mu sync.Mutex
	// tickets are in order of arrival. The first of them hold the seats.
	tickets []chan struct{}
}

// ticket is a place in a line.
type ticket struct {
	// seated is closed when the ticket has a seat.
	seated <-chan struct{}
	// leave gives up the place or the seat. It may be called more than once.
	leave func()
}

func (l *line) join() ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	seated := make(chan struct{})
	if l.tickets = append(l.tickets, seated); len(l.tickets) <= l.seats {
		close(seated)
	}
	return ticket{seated, func() { l.remove(seated) }}
}

func (l *line) remove(seated chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	place := slices.Index(l.tickets, seated)
	if place < 0 {
		return
	}
	if l.tickets = slices.Delete(l.tickets, place, place+1); place < l.seats && len(l.tickets) >= l.seats {
		close(l.tickets[l.seats-1])
	}
}

func (l *line) length() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.tickets)
}
