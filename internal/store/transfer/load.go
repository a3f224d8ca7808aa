package transfer

import (
	"context"
	"fmt"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	batchEvents     = 1000
	batchEventBytes = 256 << 10

	batchPayloads     = 2000
	batchPayloadBytes = 4 << 20
)

// ordered is a log that places the entries of a batch in the order given. Any
// other gets one entry at a time.
type ordered interface{ KeepsBatchOrder() }

// logLoader appends events in the order given, as many at a time as that allows.
type logLoader struct {
	into          store.Log
	batches       bool
	batch         []store.Append
	streams       map[events.Stream]bool
	events, bytes int
}

func newLogLoader(into store.Log) *logLoader {
	_, batches := into.(ordered)
	return &logLoader{into: into, batches: batches, streams: map[events.Stream]bool{}}
}

func (l *logLoader) add(ctx context.Context, r events.Record) error {
	if l.events >= batchEvents || l.bytes+len(r.JSON) > batchEventBytes ||
		!l.continues(r) && (l.streams[r.Stream] || !l.batches) {
		if err := l.flush(ctx); err != nil {
			return err
		}
	}
	if !l.continues(r) {
		l.batch = append(l.batch, store.Append{Stream: r.Stream, Expected: r.Version - 1})
		l.streams[r.Stream] = true
	}
	last := &l.batch[len(l.batch)-1]
	r.Position = 0
	last.Records = append(last.Records, r)
	l.events, l.bytes = l.events+1, l.bytes+len(r.JSON)
	return nil
}

// continues reports whether r belongs to the batch's last entry.
func (l *logLoader) continues(r events.Record) bool {
	return len(l.batch) > 0 && l.batch[len(l.batch)-1].Stream == r.Stream
}

func (l *logLoader) flush(ctx context.Context) error {
	if len(l.batch) == 0 {
		return nil
	}
	for i, answer := range l.into.Append(ctx, l.batch) {
		if answer.Err != nil {
			return fmt.Errorf("restoring %s: %w", l.batch[i].Stream, answer.Err)
		}
	}
	l.batch, l.events, l.bytes = nil, 0, 0
	clear(l.streams)
	return nil
}

// payloadLoader puts payloads, many at a time.
type payloadLoader struct {
	into  store.Payloads
	batch []store.Payload
	bytes int
}

func (l *payloadLoader) add(ctx context.Context, p store.Payload) error {
	l.batch, l.bytes = append(l.batch, p), l.bytes+len(p.Sealed)
	if len(l.batch) < batchPayloads && l.bytes < batchPayloadBytes {
		return nil
	}
	return l.flush(ctx)
}

func (l *payloadLoader) flush(ctx context.Context) error {
	batch := l.batch
	l.batch, l.bytes = nil, 0
	return l.into.Put(ctx, batch)
}
