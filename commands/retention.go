package commands

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
)

const (
	// orphanAge is far longer than any append can stay in doubt.
	orphanAge = onceward.Hour
	// orphansCheckpoint holds the id of the last payload that was looked at.
	orphansCheckpoint = "orphans"
)

// Retention removes content that is too old, or that no event points to.
type Retention struct {
	Erasures    *Erasures
	Events      store.Log
	Codec       events.Codec
	Checkpoints store.Checkpoints
	Clock       store.Clock
	Log         zerolog.Logger
	// Atomic is set if the store commits content with its event. Only an upload can then leave orphans.
	Atomic bool
}

// Run removes content that is older than period, until ctx ends. As each
// removal ends in a scrub, it waits a tenth of the period between two, or a day.
func (r *Retention) Run(ctx context.Context, period time.Duration) {
	pause := min(max(period/10, 100*time.Millisecond), 24*time.Hour)
	r.repeat(ctx, min(pause, time.Hour), "remove expired content", func() error {
		return r.expireContent(ctx, onceward.MillisOf(period), onceward.MillisOf(pause))
	})
}

func (r *Retention) expireContent(ctx context.Context, period, pause onceward.Millis) error {
	found := false
	err := r.Erasures.eachPayloadPage(ctx, "", ulid.Zero, r.Clock.Now().Add(-period), func(page []store.Payload) (bool, error) {
		found = len(r.Erasures.removable(page, erasure.Erasure{})) > 0
		return !found, nil
	})
	if err != nil || !found {
		return err
	}
	_, err = r.Erasures.Streams.Execute(ctx, erasure.Retention, command(access.Server(), "retention", func(e erasure.Erasure, now onceward.Instant) ([]events.Data, error) {
		return e.Expire(period, pause, now)
	}))
	return err
}

// RunOrphanSweep deletes payloads that no event points to, until ctx ends. They arise
// where the log is in another database than the payloads, and when a node dies during an upload.
func (r *Retention) RunOrphanSweep(ctx context.Context) {
	r.repeat(ctx, orphanAge.Duration(), "sweep orphaned content", func() error { return r.SweepOrphans(ctx, r.Clock.Now().Add(-orphanAge)) })
}

// SweepOrphans is one round of RunOrphanSweep, over the payloads sealed before a time. It looks at each once.
func (r *Retention) SweepOrphans(ctx context.Context, before onceward.Instant) error {
	swept, err := r.Checkpoints.Load(ctx, orphansCheckpoint)
	if err != nil && !errors.Is(err, store.ErrAbsent) {
		return err
	}
	var after ulid.ULID
	copy(after[:], swept.State)
	return r.Erasures.eachPayloadPage(ctx, "", after, before, func(page []store.Payload) (bool, error) {
		orphans, err := r.orphansAmong(ctx, page)
		if err == nil {
			err = r.Erasures.deletePayloads(ctx, orphans)
		}
		if err != nil {
			return false, err
		}
		return true, r.Checkpoints.Save(ctx, store.Checkpoint{Name: orphansCheckpoint, Version: 1, State: page[len(page)-1].ID[:]})
	})
}

func (r *Retention) orphansAmong(ctx context.Context, page []store.Payload) ([]ulid.ULID, error) {
	orphans, streams := map[ulid.ULID]bool{}, map[events.Stream]bool{}
	for _, payload := range page {
		if kind, turnID := payload.Stream.Split(); kind == events.Uploads {
			orphans[payload.ID], streams[events.Turns.Stream(turnID)] = true, true
		} else if !r.Atomic {
			orphans[payload.ID], streams[payload.Stream] = true, true
		}
	}
	outputs := map[content.OutputKey]bool{} // live output belongs to a call, though no event points to it
	for stream := range streams {
		if err := eventlog.ReadStream(ctx, r.Events, r.Codec, stream, 0, func(e events.Event) bool {
			if key, isSubmit := r.Erasures.Vault.OutputKeyFor(e); isSubmit {
				outputs[key] = true
			}
			for _, ref := range events.Refs(e.Data) {
				delete(orphans, ref.ID)
			}
			return true
		}); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(orphans, func(id ulid.ULID, _ bool) bool { return outputs[content.OutputKeyOf(id)] })
	return slices.Collect(maps.Keys(orphans)), nil
}

func (r *Retention) repeat(ctx context.Context, every time.Duration, purpose string, job func() error) {
	for ctx.Err() == nil {
		if err := job(); err != nil && ctx.Err() == nil {
			r.Log.Warn().Err(err).Msg("could not " + purpose + "; will try again")
		}
		sleep.For(ctx, every)
	}
}
