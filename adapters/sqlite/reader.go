package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	// These take no LIMIT parameter, since SQLite compiles a statement again
	// whenever one is bound. Positions and versions are gapless, so a range does.
	selectAll = `SELECT position, record FROM events WHERE position > ? AND position <= ? ORDER BY position`
	// selectStream walks back from the end of the block of version ?2, and so gives the newest event first.
	selectStream = `WITH RECURSIVE walk AS (
			SELECT events.* FROM ` + endOfBlock + `
			UNION ALL SELECT events.* FROM walk JOIN events ON events.position = walk.previous
			WHERE walk.version - 1 > ?3 AND events.version = walk.version - 1
		) SELECT position, record FROM walk WHERE version > ?3 AND version <= ?2 OR version IS NULL`

	selectLast    = `SELECT position, record FROM ` + endOfBlock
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
	pool                             *sql.DB
	all, stream, last, head, payload *sql.Stmt
}

func newReader(ctx context.Context, pool *sql.DB) (*reader, error) {
	p := preparer{on: pool}
	r := &reader{
		pool:    pool,
		all:     p.prepare(ctx, selectAll),
		stream:  p.prepare(ctx, selectStream),
		last:    p.prepare(ctx, selectLast),
		head:    p.prepare(ctx, selectHead),
		payload: p.prepare(ctx, selectPayload),
	}
	return r, p.err
}

// streamRecords runs selectStream for up to limit events after a version, and returns them in order.
func streamRecords(ctx context.Context, query *sql.Stmt, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	after, end := max(after, 0), rangeEnd(after, limit)
	found, err := records(ctx, query, string(stream), end, after)
	slices.Reverse(found)
	for i, record := range found {
		if record.Stream != stream || record.Version != after+1+int64(i) {
			return nil, fmt.Errorf("an event of the stream %s is missing near position %d: restore the store from a backup", stream, record.Position)
		}
	}
	return found, err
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
		return errors.New("a row is missing or damaged: restore the store from a backup")
	}
	return nil
}
