package sqlite

import (
	"context"
	"math"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

type eventLog struct {
	reader *reader
	writer *writer
}

func (l eventLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	answers := make([]store.Appended, len(batch))
	err := l.writer.transact(ctx, func() error { return l.writer.append(context.WithoutCancel(ctx), batch, answers) })
	if err != nil {
		for i := range answers {
			answers[i] = store.Appended{Err: err}
		}
	}
	return answers
}

// KeepsBatchOrder marks a log whose positions follow the order of a batch's entries.
func (eventLog) KeepsBatchOrder() {}

func (l eventLog) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	end, err := l.reader.index.end(ctx, stream)
	if err != nil {
		return nil, err
	}
	return l.reader.index.read(ctx, stream, end, after, limit)
}

func (l eventLog) Last(ctx context.Context, stream events.Stream) (events.Record, error) {
	end, err := l.reader.index.end(ctx, stream)
	if err != nil {
		return events.Record{}, err
	}
	found, err := l.reader.index.read(ctx, stream, end, end.version-1, 1)
	if err != nil || len(found) == 0 {
		return events.Record{}, err
	}
	return found[0], nil
}

func (l eventLog) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	return records(ctx, l.reader.all, int64(after), rangeEnd(int64(after), limit))
}

func (l eventLog) Head(ctx context.Context) (events.Position, error) {
	if err := ctx.Err(); err != nil {
		return 0, unavailable(err)
	}
	var head column[int64]
	err := l.reader.head.QueryRow().Scan(&head)
	return events.Position(head.value), unavailable(err)
}

func (eventLog) Watch(context.Context, func()) {}

// rangeEnd returns the last of the limit positive numbers that follow after.
func rangeEnd(after int64, limit int) int64 {
	after = max(after, 0)
	return after + min(int64(limit), math.MaxInt64-after)
}
