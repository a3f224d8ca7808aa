package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	selectEvents = `SELECT position, record FROM onceward_events `
	selectAll    = selectEvents + `WHERE position > $1 ORDER BY position LIMIT $2`
	selectStream = selectEvents + `WHERE stream = $1 AND version > $2 ORDER BY version LIMIT $3`
	selectLast   = selectEvents + `WHERE stream = $1 ORDER BY version DESC LIMIT 1`
	selectHead   = `SELECT coalesce((SELECT position FROM onceward_events ORDER BY position DESC LIMIT 1), 0)`
)

type eventLog struct {
	appends, queries *pool
	hints            *hints
	tips             *tips
}

// KeepsBatchOrder marks a log whose positions follow the order of a batch's entries.
func (eventLog) KeepsBatchOrder() {}

func (l eventLog) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	return l.records(ctx, selectStream, string(stream), after, max(limit, 0))
}

func (l eventLog) Last(ctx context.Context, stream events.Stream) (events.Record, error) {
	found, err := l.records(ctx, selectLast, string(stream))
	if err != nil || len(found) == 0 {
		return events.Record{}, err
	}
	return found[0], nil
}

func (l eventLog) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	return l.records(ctx, selectAll, int64(after), max(limit, 0))
}

func (l eventLog) Head(ctx context.Context) (events.Position, error) { return readHead(ctx, l.queries) }

func (l eventLog) Watch(ctx context.Context, changed func()) { l.hints.watch(ctx, changed) }

func readHead(ctx context.Context, p *pool) (events.Position, error) {
	var head int64
	err := p.row(ctx, selectHead, nil, &head)
	return events.Position(head), err
}

// records runs a query for positions and packed events.
func (l eventLog) records(ctx context.Context, sql string, args ...any) ([]events.Record, error) {
	var (
		position   int64
		record     []byte
		unreadable error // kept apart, since it does not mean that the store is unavailable
	)
	into := []any{&position, &record}
	found, err := collect(ctx, l.queries, func(row pgx.CollectableRow) (r events.Record, err error) {
		if err := row.Scan(into...); err != nil {
			return r, err
		}
		r, unreadable = packed.Read(events.Position(position), record)
		return r, unreadable
	}, sql, args...)
	if unreadable != nil {
		return nil, unreadable
	}
	return found, err
}
