package clock

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/onceward/onceward/internal/store"
)

// The record is a checkpoint, and so is in no backup: it says nothing of another store's wall clock.
const (
	recordName    = "clock"
	recordVersion = 1
)

// record is what the nodes share.
type record struct {
	// Offset is the steady time less the wall clock's.
	Offset time.Duration `json:"offset"`
	// Wall is the wall clock when the record was made, in microseconds since the Unix epoch.
	Wall int64 `json:"wall"`
	// SteppedAt is the Wall of the last record that was made because of a step.
	SteppedAt int64 `json:"steppedAt"`
	// Boot and Uptime are those of the machine that made it. A node that starts
	// there can tell the time since without the wall clock.
	Boot   string        `json:"boot"`
	Uptime time.Duration `json:"uptime"`
}

// steady returns the steady time at which the record was made.
func (r record) steady() time.Time { return time.UnixMicro(r.Wall).Add(r.Offset) }

// reading is the record, and the wall clock as it was between two moments of uptime.
type reading struct {
	saved           record
	found           bool
	wall            time.Time
	asked, answered time.Duration
}

// agreed returns the steady time according to the store.
func (r reading) agreed() time.Time     { return r.wall.Add(r.saved.Offset) }
func (r reading) age() time.Duration    { return r.agreed().Sub(r.saved.steady()) }
func (r reading) took() time.Duration   { return r.answered - r.asked }
func (r reading) middle() time.Duration { return r.asked + r.took()/2 }

// isSettled reports whether the wall clock has run smoothly for long enough to be followed.
func (r reading) isSettled() bool {
	return r.wall.Sub(time.UnixMicro(r.saved.SteppedAt)) >= trustWallAfter
}

func (c *Steady) read(ctx context.Context) (r reading, err error) {
	checkpoint, err := c.store.Checkpoints.Load(ctx, recordName)
	if err != nil && !errors.Is(err, store.ErrAbsent) {
		return r, err
	}
	var saved record
	if r.found = checkpoint.Version == recordVersion && json.Unmarshal(checkpoint.State, &saved) == nil; r.found {
		r.saved = saved
	}
	r.asked = c.machine.Uptime()
	r.wall, err = c.store.Wall.Read(ctx)
	r.answered = c.machine.Uptime()
	return r, err
}

func (c *Steady) save(ctx context.Context, r reading, offset time.Duration, steppedAt int64) error {
	state, err := json.Marshal(record{Offset: offset, Wall: r.wall.UnixMicro(), SteppedAt: steppedAt, Boot: c.machine.Boot, Uptime: r.middle()})
	if err != nil {
		return err
	}
	return c.store.Checkpoints.Save(ctx, store.Checkpoint{Name: recordName, Version: recordVersion, State: state})
}
