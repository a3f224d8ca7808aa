package postgres

import (
	"context"

	"github.com/onceward/onceward/internal/store"
)

const upsertCheckpoint = `INSERT INTO onceward_checkpoints (name, version, position, state) VALUES ($1, $2, $3, $4)
	ON CONFLICT (name) DO UPDATE SET version = excluded.version, position = excluded.position, state = excluded.state`

type checkpoints struct{ pool *pool }

func (c checkpoints) Load(ctx context.Context, name string) (store.Checkpoint, error) {
	found := store.Checkpoint{Name: name}
	err := c.pool.row(ctx, `SELECT version, position, state FROM onceward_checkpoints WHERE name = $1`, []any{name},
		&found.Version, &found.Position, &found.State)
	if err != nil {
		return store.Checkpoint{}, absent(err, "checkpoint", name)
	}
	return found, nil
}

func (c checkpoints) Save(ctx context.Context, checkpoint store.Checkpoint) error {
	return c.pool.write(ctx, len(checkpoint.State), upsertCheckpoint,
		[]any{checkpoint.Name, checkpoint.Version, checkpoint.Position, bytea(checkpoint.State)})
}
