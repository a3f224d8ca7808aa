package store

import (
	"context"
	"sync"
	"time"

	"github.com/onceward/onceward"
)

// LocalClock is this machine's time of day.
type LocalClock struct{}

// Now returns the wall-clock time.
func (LocalClock) Now() onceward.Instant { return onceward.InstantOf(time.Now()) }

// Read returns the wall-clock time, and never fails.
func (LocalClock) Read(context.Context) (time.Time, error) { return time.Now().Round(0), nil }

// LocalPresence is the Presence that one node has seen for itself. The zero value is ready.
type LocalPresence struct {
	mu   sync.RWMutex
	seen map[string]onceward.Instant
}

// Touch notes that the device was heard from.
func (p *LocalPresence) Touch(device string, at onceward.Instant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen == nil {
		p.seen = map[string]onceward.Instant{}
	}
	p.seen[device] = max(at, p.seen[device])
}

// LastSeen returns the latest time that Touch was given, and never fails.
func (p *LocalPresence) LastSeen(_ context.Context, device string) (onceward.Instant, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.seen[device], nil
}
