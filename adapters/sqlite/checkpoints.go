package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/onceward/onceward/internal/store"
)

type checkpoints struct{ views *sql.DB }

func (c checkpoints) Load(ctx context.Context, name string) (store.Checkpoint, error) {
	found := store.Checkpoint{Name: name}
	err := c.views.QueryRowContext(ctx, `SELECT version, position, state FROM checkpoints WHERE name = ?`, name).
		Scan(&found.Version, &found.Position, &found.State)
	if errors.Is(err, sql.ErrNoRows) {
		return store.Checkpoint{}, fmt.Errorf("checkpoint %s is %w", name, store.ErrAbsent)
	}
	return found, unavailable(err)
}

func (c checkpoints) Save(ctx context.Context, checkpoint store.Checkpoint) error {
	_, err := c.views.ExecContext(ctx, `REPLACE INTO checkpoints (name, version, position, state) VALUES (?, ?, ?, ?)`,
		checkpoint.Name, checkpoint.Version, checkpoint.Position, blob(checkpoint.State))
	return unavailable(err)
}
