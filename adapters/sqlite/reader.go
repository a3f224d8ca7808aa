package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	// selectAll takes a range in place of a LIMIT parameter, since SQLite compiles
	// a statement again whenever one is bound. Positions have no gaps.
	selectAll     = `SELECT position, record FROM events WHERE position > ? AND position <= ? ORDER BY position`
	selectHead    = `SELECT coalesce(max(position), 0) FROM events`
	selectPayload = `SELECT user, stream, sealed FROM retiring_payloads WHERE id = ?1
		UNION ALL SELECT user, stream, sealed FROM payloads WHERE id = ?1
		UNION ALL SELECT user, stream, sealed FROM recent_payloads WHERE id = ?1 LIMIT 1`
)

// reader reads onceward.db beside the writer, and sees only what is committed.
//
// Its prepared statements are short, and run without the caller's context:
// database/sql and the driver would each start a goroutine to watch it.
type reader struct {
	pool               *sql.DB
	index              index
	all, head, payload *sql.Stmt
}

func newReader(pool *sql.DB) (*reader, error) {
	p := &preparer{on: pool}
	r := &reader{pool: pool, index: newIndex(p), all: p.prepare(selectAll), head: p.prepare(selectHead), payload: p.prepare(selectPayload)}
	return r, p.err
}

// each runs a query that is too rare to keep prepared. It scans each row into fields, and then calls visit.
func (r *reader) each(ctx context.Context, query string, args, fields []any, visit func()) error {
	rows, err := r.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return unavailable(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return unavailable(err)
		}
		visit()
	}
	return unavailable(rows.Err())
}

// records runs a query for positions and packed events.
func records(ctx context.Context, query *sql.Stmt, args ...any) ([]events.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	rows, err := query.Query(args...)
	if err != nil {
		return nil, unavailable(err)
	}
	defer rows.Close()
	var (
		found    []events.Record
		position column[int64]
		record   column[[]byte]
	)
	for rows.Next() {
		if err := rows.Scan(&position, &record); err != nil {
			return nil, unavailable(err)
		}
		r, err := packed.Read(events.Position(position.value), record.value)
		if err != nil {
			return nil, err
		}
		found = append(found, r)
	}
	return found, unavailable(rows.Err())
}

// column takes a value as the driver made it. Scan would otherwise pass integers
// through text, and copy blobs that this driver has already copied.
type column[T int64 | []byte] struct{ value T }

func (c *column[T]) Scan(src any) error {
	var ok bool
	if c.value, ok = src.(T); !ok {
		return errors.New("a row is damaged: restore the store from a backup")
	}
	return nil
}
