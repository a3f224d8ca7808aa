package memstore

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

type log struct {
	payloads *payloads

	mu      sync.Mutex
	all     []events.Record
	streams map[events.Stream][]events.Record
	moved   chan struct{} // closed and replaced by each commit
}

func (l *log) Append(_ context.Context, batch []store.Append) []store.Appended {
	l.mu.Lock()
	defer l.mu.Unlock()
	answers := make([]store.Appended, len(batch))
	for i, entry := range batch {
		answers[i] = l.append(entry)
	}
	close(l.moved)
	l.moved = make(chan struct{})
	return answers
}

func (l *log) append(entry store.Append) store.Appended {
	if stream := l.streams[entry.Stream]; int64(len(stream)) != entry.Expected {
		return entry.Against(page(stream, entry.Expected, len(entry.Records)))
	}
	l.payloads.put(entry.Payloads)
	for _, record := range entry.Records {
		record.Position = events.Position(len(l.all) + 1)
		l.all, l.streams[entry.Stream] = append(l.all, record), append(l.streams[entry.Stream], record)
	}
	return store.Appended{Last: events.Position(len(l.all))}
}

func (l *log) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return page(l.streams[stream], after, limit), ended(ctx)
}

func (l *log) Last(ctx context.Context, stream events.Stream) (last events.Record, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if records := l.streams[stream]; len(records) > 0 {
		last = records[len(records)-1]
	}
	return last, ended(ctx)
}

func (l *log) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return page(l.all, int64(after), limit), ended(ctx)
}

func (l *log) Head(ctx context.Context) (events.Position, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return events.Position(len(l.all)), ended(ctx)
}

func (l *log) Watch(ctx context.Context, changed func()) {
	for moved := l.nextCommit(); ; changed() {
		select {
		case <-moved:
			moved = l.nextCommit()
		case <-ctx.Done():
			return
		}
	}
}

func (l *log) nextCommit() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.moved
}

func page[T any](all []T, after int64, limit int) []T {
	rest := all[min(after, int64(len(all))):]
	return slices.Clone(rest[:min(limit, len(rest))])
}

func ended(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return nil
}
