package eventlog

import (
	"context"

	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// LastEvent is the Source of aggregates that their newest event alone restores.
type LastEvent[S domain.Aggregate[S]] struct {
	Log   store.Log
	Codec events.Codec
}

// Load reads one event, however long the stream is.
func (l LastEvent[S]) Load(ctx context.Context, stream events.Stream) (Snapshot[S], error) {
	snapshot, _, err := l.LoadAt(ctx, stream)
	return snapshot, err
}

// LoadAt is Load, and also returns the position of the event that it read.
func (l LastEvent[S]) LoadAt(ctx context.Context, stream events.Stream) (Snapshot[S], events.Position, error) {
	record, err := within(ctx, readTimeout, func(ctx context.Context) (events.Record, error) { return l.Log.Last(ctx, stream) })
	if err != nil || record.Version == 0 {
		return Snapshot[S]{}, 0, err
	}
	last, err := l.Codec.Decode(record)
	if err != nil {
		return Snapshot[S]{}, 0, err
	}
	return Snapshot[S]{}.Evolve(last), last.Position, nil
}

// Put does nothing.
func (LastEvent[S]) Put(events.Stream, Snapshot[S]) {}
