package postgres

import (
	"cmp"
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	hasStandby = `current_setting('synchronous_standby_names') <> ''`

	// In each query for events, $1 is the last position to show.
	selectEvents = `SELECT position, record, ` + hasStandby + ` FROM onceward_events WHERE position <= $1 AND `
	selectAll    = selectEvents + `position > $2 ORDER BY position LIMIT $3`
	selectStream = selectEvents + `stream = $2 AND version > $3 ORDER BY version LIMIT $4`
	selectLast   = selectEvents + `stream = $2 ORDER BY version DESC LIMIT 1`

	selectHead = `SELECT coalesce((SELECT position FROM onceward_events ORDER BY position DESC LIMIT 1), 0), ` + hasStandby
)

// eventLog shows only events that a failover cannot lose. See replicated.
type eventLog struct {
	appends, queries *pool
	hints            *hints
	replicated       *replicated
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

func (l eventLog) Head(ctx context.Context) (events.Position, error) {
	var (
		head    events.Position
		standby bool
	)
	if err := l.queries.row(ctx, selectHead, nil, &head, &standby); err != nil || !standby {
		return head, err
	}
	safe, err := l.replicated.await(ctx, head)
	return min(head, safe), err
}

func (l eventLog) Watch(ctx context.Context, changed func()) { l.hints.watch(ctx, changed) }

// records runs a query for events, and returns them once they are replicated.
func (l eventLog) records(ctx context.Context, sql string, args ...any) ([]events.Record, error) {
	found, standby, err := l.recordsUpTo(ctx, math.MaxInt64, sql, args)
	if err != nil || !standby {
		return found, err
	}
	newest := found[len(found)-1].Position
	if l.replicated.covers(newest) {
		return found, nil
	}
	safe, err := l.replicated.await(ctx, newest)
	if err != nil {
		return nil, err
	}
	// After a failover during the wait, other events would have the positions of those found.
	found, _, err = l.recordsUpTo(ctx, safe, sql, args)
	return found, err
}

// recordsUpTo sets standby if it found any events, and the server has a synchronous standby.
func (l eventLog) recordsUpTo(ctx context.Context, last events.Position, sql string, args []any) (found []events.Record, standby bool, err error) {
	var (
		position   int64
		record     []byte
		unreadable error // kept apart, since it does not mean that the store is unavailable
	)
	into := []any{&position, &record, &standby}
	found, err = collect(ctx, l.queries, func(row pgx.CollectableRow) (r events.Record, err error) {
		if err := row.Scan(into...); err != nil {
			return r, err
		}
		r, unreadable = packed.Read(events.Position(position), record)
		return r, unreadable
	}, sql, append([]any{int64(last)}, args...)...)
	return found, standby && len(found) > 0, cmp.Or(unreadable, err)
}
