package migrations

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// transactionLock lets one node migrate PostgreSQL at a time. It is an advisory
// lock held by an open transaction, because a pooler does not keep sessions.
type transactionLock struct{ holder *sql.Tx }

// Lock polls, so that waiting nodes do not use up the pooler's connections.
func (l *transactionLock) Lock(ctx context.Context, db *sql.DB) (err error) {
	l.holder, err = backoff.Retry(ctx, func() (*sql.Tx, error) {
		tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		var locked bool
		err = tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock(hashtext('onceward_migrations'))`).Scan(&locked)
		if locked {
			return tx, nil
		}
		_ = tx.Rollback() // It wrote nothing.
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		return nil, errors.New("another node is still migrating the database")
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)))
	return err
}

func (l *transactionLock) Unlock(context.Context, *sql.DB) error { return l.holder.Rollback() }
