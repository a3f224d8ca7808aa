// Package postgres keeps the store in a PostgreSQL database that any number of
// nodes share. Nothing that it promises rests on a session, so it also works
// through a pooler in transaction mode.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
)

const (
	viewConnections  = 6
	operationTimeout = 5 * time.Second
)

// DB is one node's connections to the database.
type DB struct {
	// Appends have their own pool, so that they never queue behind reads.
	appends, queries *pool
	views            *sql.DB

	health     health
	hints      *hints
	replicated *replicated
	presence   *presence

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects to the database at url, which is a URL or keyword string as
// libpq reads them, and migrates it as needed. Of several hosts it uses the first
// that accepts writes. It logs when the database is lost and found again.
func Open(ctx context.Context, url string, log zerolog.Logger) (*DB, error) {
	return open(ctx, url, log, operationTimeout, migrations.Postgres.Apply)
}

// OpenBeside is Open for a command that runs beside the nodes. It refuses an
// older schema, since migrating that could stop them.
func OpenBeside(ctx context.Context, url string, log zerolog.Logger) (*DB, error) {
	return open(ctx, url, log, operationTimeout, migrations.Postgres.Establish)
}

// OpenForBackup is OpenBeside, except that the log includes events that a synchronous
// standby lacks. So a backup can be made while the standby is away.
func OpenForBackup(ctx context.Context, url string, log zerolog.Logger) (*DB, error) {
	db, err := OpenBeside(ctx, url, log)
	if err == nil {
		db.replicated.advance(math.MaxInt64)
	}
	return db, err
}

func open(ctx context.Context, url string, log zerolog.Logger, timeout time.Duration, prepare func(context.Context, *sql.DB) error) (*DB, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	db := &DB{health: health{log: log}, views: stdlib.OpenDB(*config.ConnConfig)}
	db.views.SetMaxOpenConns(viewConnections)
	db.views.SetMaxIdleConns(viewConnections)
	if db.appends, err = newPool(config, 2, timeout, &db.health); err != nil {
		return nil, err
	}
	if db.queries, err = newPool(config, config.MaxConns, timeout, &db.health); err != nil {
		return nil, err
	}
	db.hints = newHints(db.queries, config.ConnConfig)
	db.presence = newPresence(db.queries)
	db.replicated = &replicated{pool: db.queries, lock: make(chan struct{}, 1)}

	running, stop := context.WithCancel(context.Background())
	db.stop = stop
	if err = db.probe(ctx); err == nil {
		err = prepare(ctx, db.views)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the PostgreSQL database: %w", err), db.Close())
	}
	db.background.Go(func() { db.monitor(running) })
	db.background.Go(func() { db.hints.send(running) })
	db.background.Go(func() { db.hints.output.send(running) })
	db.background.Go(func() { db.presence.share(running) })
	return db, nil
}

// Store returns the parts of the store.
func (db *DB) Store() store.Store {
	return store.Store{
		Log:         eventLog{db.appends, db.queries, db.hints, db.replicated},
		Payloads:    payloads{db.queries},
		Checkpoints: checkpoints{db.queries},
		Settings:    settings{db.queries},
		Presence:    db.presence,
		OutputHints: db.hints.output,
		Wall:        wallClock{db.queries},
		Shared:      true,
	}
}

// Views returns the database, for projections kept in SQL. A pooler may stand in
// between, so do not prepare statements or leave anything in a session.
func (db *DB) Views() *sql.DB { return db.views }

// Close waits for the operations under way, and disconnects.
func (db *DB) Close() error {
	db.stop()
	db.background.Wait()
	db.appends.conns.Close()
	db.queries.conns.Close()
	return db.views.Close()
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}

// absent names what a query that found no row was looking for.
func absent(err error, kind, name string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("%s %s is %w", kind, name, store.ErrAbsent)
	}
	return err
}

// bytea returns b as a parameter. The driver would send nil as NULL.
func bytea(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}
