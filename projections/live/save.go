package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// A checkpoint is saved once replaying the events since the last would cost about
// as much as loading it, so that neither saving nor starting grows with history.
const (
	checkEvery  = time.Second
	leastEvents = 5000
	// eventsAnEntry is about how many events replay in the time that one entry of a checkpoint loads.
	eventsAnEntry = 3
	saveTimeout   = 10 * time.Second
)

// Load returns the view as of its saved checkpoint. It returns an empty view, to
// be replayed from the start, if there is none that this binary can read.
func Load(ctx context.Context, s store.Store, log zerolog.Logger) (*View, error) {
	view := New()
	checkpoint, err := s.Checkpoints.Load(ctx, Name)
	if errors.Is(err, store.ErrAbsent) {
		return view, nil
	} else if err != nil {
		return nil, err
	}
	head, err := s.Log.Head(ctx)
	switch {
	case err != nil:
		return nil, err
	case checkpoint.Position > head:
		return nil, AheadOfLog(Name, checkpoint.Position, head)
	case checkpoint.Version != Version:
		log.Info().Int("found", checkpoint.Version).Int("version", Version).Msg("the live view has a new version; replaying the log")
	default:
		if err := view.Restore(checkpoint); err != nil {
			log.Warn().Err(err).Msg("replaying the log")
		}
	}
	return view, nil
}

// AheadOfLog returns the refusal to go on from a checkpoint that holds events which the log has lost.
func AheadOfLog(name string, position, head events.Position) error {
	return fmt.Errorf("the checkpoint of %s is at position %d, but the log ends at %d, as after a restored backup; run `onceward projections rebuild --all`",
		name, position, head)
}

// SaveCheckpoints saves checkpoints until ctx ends, and a last one then. One that fails costs only a longer replay.
func (v *View) SaveCheckpoints(ctx context.Context, checkpoints store.Checkpoints, log zerolog.Logger) {
	tick := time.NewTicker(checkEvery)
	defer tick.Stop()
	for saved := 0; ctx.Err() == nil; {
		select {
		case <-tick.C:
		case <-ctx.Done():
		}
		applied, size := v.measure()
		if unsaved := applied - saved; unsaved == 0 || unsaved < max(leastEvents, eventsAnEntry*size) && ctx.Err() == nil {
			continue
		}
		if err := v.Save(context.WithoutCancel(ctx), checkpoints); err != nil {
			log.Warn().Err(err).Msg("could not save a checkpoint")
		} else {
			saved = applied
		}
	}
}

// Save stores a checkpoint of the view.
func (v *View) Save(ctx context.Context, checkpoints store.Checkpoints) error {
	checkpoint, err := v.Checkpoint()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	return checkpoints.Save(ctx, checkpoint)
}
