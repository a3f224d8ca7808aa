package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const ledgerVersion = 1

// progress is saved whole. So a save that is lost, or overwritten by a stale node,
// takes the position and the poison queue back together, and loses no event.
type progress struct {
	Position events.Position
	Last     landmark
	Poisoned []api.PoisonedEvent
	Failure  string
	// Node is the one that sends. The others stand by until Until.
	Node  string
	Until onceward.Instant
	// Obeyed is the id of the last order that was carried out. Resent is how far the order Obeying has come.
	Obeyed, Obeying string
	Resent          events.Position
}

// landmark names the event at a position, which a restored log may give to another.
type landmark struct {
	Stream  events.Stream
	Version int64
	ID      ulid.ULID
}

// isIn asks the store and not the feed, which may be behind the node that saved the landmark.
func (l landmark) isIn(ctx context.Context, log store.Log) (bool, error) {
	if l.Version == 0 {
		return true, nil
	}
	found, err := log.ReadStream(ctx, l.Stream, l.Version-1, 1)
	return len(found) == 1 && found[0].ID == l.ID, err
}

// order is an operator's last word on the poison queue. It is kept apart from
// progress, since any node may take it while another sends.
type order struct {
	ID      string
	Through events.Position
	Discard bool
}

// ledger keeps one publisher's state in the store's checkpoints.
type ledger struct {
	name        string
	checkpoints store.Checkpoints
}

func (l ledger) progress(ctx context.Context) (progress, error) {
	return load[progress](ctx, l.checkpoints, "publish/"+l.name)
}

func (l ledger) saveProgress(ctx context.Context, p progress) error {
	return save(ctx, l.checkpoints, "publish/"+l.name, p.Position, p)
}

func (l ledger) order(ctx context.Context) (order, error) {
	return load[order](ctx, l.checkpoints, "publish/"+l.name+"/order")
}

func (l ledger) saveOrder(ctx context.Context, o order) error {
	return save(ctx, l.checkpoints, "publish/"+l.name+"/order", o.Through, o)
}

func load[T any](ctx context.Context, from store.Checkpoints, name string) (state T, err error) {
	saved, err := from.Load(ctx, name)
	switch {
	case errors.Is(err, store.ErrAbsent):
		return state, nil
	case err != nil:
		return state, err
	case saved.Version > ledgerVersion:
		return state, fmt.Errorf("the checkpoint %s is newer than this binary; upgrade onceward", name)
	}
	err = api.Unmarshal(saved.State, &state)
	return state, err
}

func save[T any](ctx context.Context, to store.Checkpoints, name string, position events.Position, state T) error {
	encoded, err := api.Marshal(state)
	if err != nil {
		return err
	}
	return to.Save(ctx, store.Checkpoint{Name: name, Version: ledgerVersion, Position: position, State: encoded})
}
