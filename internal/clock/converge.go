package clock

import (
	"context"
	"time"

	"github.com/onceward/onceward/internal/sleep"
)

const (
	// trustWallAfter is how long the wall clock must have run smoothly before the
	// steady time follows it. A mistake is often corrected sooner.
	trustWallAfter = time.Minute

	// The rest are how far the clock may move in each round, which is a second.
	convergeEvery = time.Second
	// Gaining shortens leases, so it goes no faster than NTP slews a clock. Losing only makes deadlines late.
	busyGain = 500 * time.Microsecond
	busyLoss = 10 * time.Millisecond
	// idleShift is within the tolerance, so that other nodes follow it. It is also all
	// that a lease can lose if one of them grants it just as this node finds them idle.
	idleShift = 200 * time.Millisecond
)

// WhileIdle calls do if no call is open and no slot is held, and reports whether it did.
// It keeps this node from committing anything until do has returned.
type WhileIdle func(ctx context.Context, do func()) bool

// Converge brings the steady time back to the wall clock's, so that the times in the log
// are those that people expect. It runs until ctx ends.
func (c *Steady) Converge(ctx context.Context, whileIdle WhileIdle) {
	for sleep.For(ctx, convergeEvery) {
		if !c.shouldConverge() {
			continue
		}
		if !whileIdle(ctx, func() { c.converge(ctx, idleShift, idleShift, !c.store.Shared) }) {
			c.converge(ctx, busyGain, busyLoss, false)
		}
	}
}

func (c *Steady) shouldConverge() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest.saved.Offset != 0 && c.latest.isSettled()
}

// converge is one round. If it may jump, a clock that is behind catches up at once.
func (c *Steady) converge(ctx context.Context, gain, loss time.Duration, mayJump bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, inStep, _ := c.sync(ctx) // The next round tries again.
	movedByAnother := r.age() < convergeEvery*9/10
	if !inStep || !r.isSettled() || movedByAnother {
		return
	}
	by := max(-r.saved.Offset, -loss)
	if !mayJump {
		by = min(by, gain)
	}
	_ = c.shift(ctx, r, by)
}

// shift moves the time of every node, starting with this one, which must be in step.
func (c *Steady) shift(ctx context.Context, r reading, by time.Duration) error {
	if err := c.save(ctx, r, r.saved.Offset+by, r.saved.SteppedAt); err != nil {
		return err
	}
	c.advanceTo(r.agreed().Add(by))
	_, _, err := c.sync(ctx)
	return err
}
