// Package clock keeps the time by which leases, holds and budgets are measured. That
// time follows elapsed time, whatever is done to the store's wall clock.
//
// Each node runs it forward on its own machine's uptime. The nodes agree through one
// record in the store, which holds its offset from the wall clock: normally none.
//
//  1. At 12:00:00 someone sets the wall clock to 12:01:10.
//  2. Node A finds that the wall clock plus the offset is 70 s from its own time. It
//     keeps its own time, and saves an offset of -70 s. No lease has been cut short.
//  3. Node B does the same, or reads A's record first. A node that starts later reads it too.
//  4. Converge takes the offset back to 0, at a pace that harms no deadline.
package clock

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
)

const (
	// tolerance is the most by which a node lets the store correct it. More is taken for a step of the wall clock.
	tolerance = 300 * time.Millisecond

	syncShared = 250 * time.Millisecond
	syncAlone  = time.Second
	// refreshAfter is how often the record is saved anew, which takes out the drift between machines.
	refreshAfter = time.Minute
)

// Machine is the computer that a node runs on. Package uptime has the real one's values.
type Machine struct {
	Uptime func() time.Duration
	// Boot names the start that Uptime counts from, or is empty.
	Boot string
}

// Steady is a store.Clock that ignores steps of the wall clock.
type Steady struct {
	store   store.Store
	machine Machine
	log     zerolog.Logger

	anchor atomic.Pointer[anchor]

	// mu is held for each exchange with the store, and guards the rest.
	mu sync.Mutex
	// adopted is the record that anchor was last set by, and slack how long that reading took.
	adopted record
	slack   time.Duration
	// latest is the last reading with which this node was in step.
	latest reading
}

// anchor is the steady time at one moment of this machine's uptime.
type anchor struct {
	steady time.Time
	uptime time.Duration
}

func (a *anchor) at(uptime time.Duration) time.Time { return a.steady.Add(uptime - a.uptime) }

// Open starts a clock where the store's other nodes are, or where its last one left off.
// Call Run to keep it in step with them.
func Open(ctx context.Context, s store.Store, machine Machine, log zerolog.Logger) (*Steady, error) {
	c := &Steady{store: s, machine: machine, log: log}
	r, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	sameBoot := machine.Boot != "" && r.saved.Boot == machine.Boot && r.saved.Uptime <= r.asked
	if s.Shared && r.found && !sameBoot {
		// If the wall clock has just been set, a running node needs this long to save the offset.
		sleep.For(ctx, 2*syncShared)
		if r, err = c.read(ctx); err != nil {
			return nil, err
		}
	}
	if sameBoot {
		c.anchor.Store(&anchor{r.saved.steady(), r.saved.Uptime})
	} else {
		// Only the wall clock can tell how long no node was running.
		c.anchor.Store(&anchor{r.agreed(), r.answered})
		c.adopted, c.slack = r.saved, r.took()
		c.advanceTo(r.saved.steady())
	}
	return c, c.CatchUpWithLog(ctx)
}

// Now returns the steady time.
func (c *Steady) Now() onceward.Instant { return onceward.InstantOf(c.now()) }

func (c *Steady) now() time.Time { return c.anchor.Load().at(c.machine.Uptime()) }

func (c *Steady) advanceTo(t time.Time) {
	if uptime := c.machine.Uptime(); c.anchor.Load().at(uptime).Before(t) {
		c.anchor.Store(&anchor{t, uptime})
	}
}

// CatchUpWithLog moves the clock on to the newest event, if that is in its future. Time
// never goes back within a stream, so a 1 s hold there would otherwise last until then.
func (c *Steady) CatchUpWithLog(ctx context.Context) error {
	head, err := c.store.Log.Head(ctx)
	if err != nil || head == 0 {
		return err
	}
	newest, err := c.store.Log.ReadAll(ctx, head-1, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, event := range newest {
		c.advanceTo(event.Time.Time())
	}
	return err
}

// Run keeps the clock in step with the other nodes, and saves it, until ctx ends.
func (c *Steady) Run(ctx context.Context) {
	period := syncAlone
	if c.store.Shared {
		period = syncShared
	}
	for {
		c.mu.Lock()
		// While the store is down the clock runs on by itself. Others report the outage.
		if r, inStep, _ := c.sync(ctx); inStep && (!r.found || r.age() > refreshAfter) {
			_ = c.shift(ctx, r, 0)
		}
		c.mu.Unlock()
		if !sleep.For(ctx, period) {
			return
		}
	}
}

// sync compares this node's time with the store's. If they are in step, the node takes
// the store's. If not, the wall clock was set, and the store is given the node's.
func (c *Steady) sync(ctx context.Context) (r reading, inStep bool, err error) {
	if r, err = c.read(ctx); err != nil {
		return r, false, err
	}
	// A saved time has passed. So of two nodes that disagree, as when one's virtual machine was paused, the later prevails.
	c.advanceTo(r.saved.steady())

	// The wall clock was read somewhere between asked and answered, so a slow answer proves less.
	own := c.anchor.Load()
	behind := max(r.agreed().Sub(own.at(r.answered)), 0) - max(own.at(r.asked).Sub(r.agreed()), 0)
	if behind.Abs() > tolerance+c.slack {
		offset := own.at(r.middle()).Sub(r.wall)
		if err = c.save(ctx, r, offset, r.wall.UnixMicro()); err == nil {
			c.log.Warn().Stringer("by", behind.Round(time.Millisecond)).Stringer("offset", offset.Round(time.Millisecond)).
				Msg("the store's wall clock was set; deadlines keep to elapsed time")
		}
		return r, false, err
	}
	// Taking every reading would follow a wall clock that moves in many small steps. So a
	// node takes one for each record made after a smooth run, and any that is more exact.
	if r.saved != c.adopted && r.saved.SteppedAt != r.saved.Wall || r.took() < c.slack {
		c.anchor.Store(&anchor{own.steady.Add(behind), own.uptime})
		c.adopted, c.slack = r.saved, r.took()
	}
	c.latest = r
	return r, true, nil
}
