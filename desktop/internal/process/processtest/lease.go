// Package processtest holds stand-ins for the executor, for the tests of tools that run processes.
package processtest

import (
	"sync"
	"time"
)

// Lease is a tool.Lease that ends no context, as if the desktop were suspended.
type Lease struct {
	mu      sync.Mutex
	end     time.Time
	renewed chan struct{}
}

// NewLease returns a lease that has the given time left.
func NewLease(left time.Duration) *Lease {
	return &Lease{end: time.Now().Add(left), renewed: make(chan struct{})}
}

// Left implements tool.Lease.
func (l *Lease) Left() (time.Duration, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.end), l.renewed
}

// Renew sets the time left, which may be less than it was.
func (l *Lease) Renew(left time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.renewed)
	l.end, l.renewed = time.Now().Add(left), make(chan struct{})
}
