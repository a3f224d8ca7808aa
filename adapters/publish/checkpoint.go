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

const checkpointVersion = 1

// progress is saved whole. So a save that is lost, or overwritten by a stale node,
// takes the position and the poison queue back together, and loses no event.
type progress struct {
	Position events.Position
	Last     eventRef
	Poisoned []api.PoisonedEvent
	Failure  string
	Pause    pause `json:",omitzero"`
	// Node holds the lease, and so sends. The others stand by until Until.
	Node  string
	Until onceward.Instant
	// OrderDone is the id of the last order that was carried out. Resent is how far OrderRunning has come.
	OrderDone    string `json:"Obeyed"`
	OrderRunning string `json:"Obeying"`
	Resent       events.Position
}

// pause is a receiver's request to be sent nothing for a time. It is saved, so that it binds every node and outlasts a restart.
type pause struct {
	// Receiver is a digest of the URL that asked. Another URL is not bound.
	Receiver string
	Until    onceward.Instant
}

// eventRef names the event at a position, which a restored log may give to another.
type eventRef struct {
	Stream  events.Stream
	Version int64
	ID      ulid.ULID
}

// isIn asks the store and not the feed, which may be behind the node that saved the eventRef.
func (e eventRef) isIn(ctx context.Context, log store.Log) (bool, error) {
	if e.Version == 0 {
		return true, nil
	}
	found, err := log.ReadStream(ctx, e.Stream, e.Version-1, 1)
	return len(found) == 1 && found[0].ID == e.ID, err
}

// order is an operator's latest `resend` or `discard`. It is kept apart from
// progress, since any node may take it while another sends.
type order struct {
	ID      string
	Through events.Position
	Discard bool
}

// checkpoints keeps one publisher's state in the store's checkpoints.
type checkpoints struct {
	name  string
	store store.Checkpoints
}

func (c checkpoints) progress(ctx context.Context) (progress, error) {
	return load[progress](ctx, c.store, "publish/"+c.name)
}

func (c checkpoints) saveProgress(ctx context.Context, p progress) error {
	return save(ctx, c.store, "publish/"+c.name, p.Position, p)
}

func (c checkpoints) order(ctx context.Context) (order, error) {
	return load[order](ctx, c.store, "publish/"+c.name+"/order")
}

func (c checkpoints) saveOrder(ctx context.Context, o order) error {
	return save(ctx, c.store, "publish/"+c.name+"/order", o.Through, o)
}

func load[T any](ctx context.Context, from store.Checkpoints, name string) (state T, err error) {
	saved, err := from.Load(ctx, name)
	switch {
	case errors.Is(err, store.ErrAbsent):
		return state, nil
	case err != nil:
		return state, err
	case saved.Version > checkpointVersion:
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
	return to.Save(ctx, store.Checkpoint{Name: name, Version: checkpointVersion, Position: position, State: encoded})
}
