package postgres

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/internal/sleep"
)

const (
	probeWhenUp   = time.Second
	probeWhenDown = 100 * time.Millisecond

	selectProbe = `SELECT EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND starts_with(application_name, $1) AND application_name <> $2)`
)

// health is what the latest probe found. A server that refuses connections fails
// operations quickly by itself. One that says nothing would make each wait out
// its time limit, so they are refused until a probe gets an answer.
type health struct {
	log    zerolog.Logger
	down   bool
	silent atomic.Bool
}

// check fails while the server is silent.
func (h *health) check() error {
	if h.silent.Load() {
		return errors.New("PostgreSQL is not answering")
	}
	return nil
}

func (h *health) note(err error) {
	// One timeout proves little: this process may have been suspended.
	h.silent.Store(h.down && errors.Is(err, context.DeadlineExceeded))
	if err != nil && !h.down {
		h.log.Warn().Err(err).Msg("PostgreSQL is unavailable")
	} else if err == nil && h.down {
		h.log.Info().Msg("PostgreSQL is available again")
	}
	h.down = err != nil
}

// monitor probes the database until ctx ends.
func (db *DB) monitor(ctx context.Context) {
	for wait := probeWhenUp; sleep.For(ctx, wait); {
		err := db.probe(ctx)
		if ctx.Err() != nil {
			return
		}
		db.health.note(err)
		if wait = probeWhenUp; err != nil {
			wait = probeWhenDown
			db.appends.conns.Reset()
			db.queries.conns.Reset()
		}
	}
}

// probe checks that the database answers, and reads whether any other node is watching the log.
func (db *DB) probe(ctx context.Context) error {
	_, err := db.queries.try(ctx, 0, func(ctx context.Context, conn *pgx.Conn) error {
		var watched bool
		if err := scanOne(query(ctx, conn, selectProbe, watcherPrefix, db.hints.name), &watched); err != nil {
			return err
		}
		db.hints.setWatched(watched)
		return nil
	})
	return unavailable(err)
}
