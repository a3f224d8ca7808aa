// Package history tells the story of a call, a turn, a device or a slot from the
// log, as far as any moment. It reads only the stretch of a stream that the story
// needs, and leaves it to its caller to say who may hear it.
package history

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// A walk starts with a small page, since most end within it.
const (
	firstPage   = 16
	largestPage = 2048
)

// Reader reads the log as it was At some moment.
type Reader struct {
	Log   store.Log
	Codec events.Codec
	At    api.Moment
}

// includes is true of a prefix of each stream, since neither positions nor time go back in one.
func (r Reader) includes(record events.Record) bool {
	return (r.At.Position == 0 || int64(record.Position) <= r.At.Position) &&
		(r.At.Time.IsZero() || record.Time <= onceward.InstantOf(r.At.Time))
}

// walk passes visit each record of a stream whose version is above after, until it returns false.
func (r Reader) walk(ctx context.Context, stream events.Stream, after int64, visit func(events.Record) (bool, error)) error {
	for size := firstPage; ; size = min(4*size, largestPage) {
		page, err := r.Log.ReadStream(ctx, stream, after, size)
		if err != nil {
			return err
		}
		for _, record := range page {
			if !r.includes(record) {
				return nil
			}
			if more, err := visit(record); err != nil || !more {
				return err
			}
			after = record.Version
		}
		if len(page) < size {
			return nil
		}
	}
}

// Walk passes visit each event of a stream whose version is above after, until it returns false.
func (r Reader) Walk(ctx context.Context, stream events.Stream, after int64, visit func(events.Event) bool) error {
	return r.walk(ctx, stream, after, func(record events.Record) (bool, error) {
		e, err := r.Codec.Decode(record)
		return err == nil && visit(e), err
	})
}

// Event passes visit the event of a stream that has that version, if there is one.
func (r Reader) Event(ctx context.Context, stream events.Stream, version int64, visit func(events.Event)) error {
	records, err := r.Log.ReadStream(ctx, stream, max(0, version-1), 1)
	if err != nil || len(records) == 0 {
		return err
	}
	e, err := r.Codec.Decode(records[0])
	if err == nil {
		visit(e)
	}
	return err
}

// walkBack passes visit the events of a stream from version down, until it returns false.
func (r Reader) walkBack(ctx context.Context, stream events.Stream, version int64, visit func(events.Event) bool) error {
	for size := int64(firstPage); version > 0; size = min(4*size, largestPage) {
		after := max(0, version-size)
		page, err := r.Log.ReadStream(ctx, stream, after, int(version-after))
		if err != nil {
			return err
		}
		for i := len(page) - 1; i >= 0; i-- {
			if e, err := r.Codec.Decode(page[i]); err != nil || !visit(e) {
				return err
			}
		}
		version = after
	}
	return nil
}

// Last returns the last record of a stream, or the zero Record. It takes a binary search.
func (r Reader) Last(ctx context.Context, stream events.Stream) (events.Record, error) {
	newest, err := r.Log.Last(ctx, stream)
	if err != nil || r.includes(newest) {
		return newest, err
	}
	var found events.Record
	for excluded := newest.Version; found.Version+1 < excluded; {
		middle := (found.Version + excluded) / 2
		page, err := r.Log.ReadStream(ctx, stream, middle-1, 1)
		switch {
		case err != nil:
			return events.Record{}, err
		case len(page) == 1 && r.includes(page[0]):
			found = page[0]
		default:
			excluded = middle
		}
	}
	return found, nil
}

// Page returns up to size events of a stream whose version is above after, and whether more follow.
func (r Reader) Page(ctx context.Context, stream events.Stream, after int64, size int) (page []events.Event, more bool, err error) {
	err = r.Walk(ctx, stream, after, func(e events.Event) bool {
		if more = len(page) == size; !more {
			page = append(page, e)
		}
		return !more
	})
	return page, more, err
}

// Opening returns the event that opened a turn. Its Data is nil if there is none.
func (r Reader) Opening(ctx context.Context, turnID string) (opening events.Event, err error) {
	err = r.Walk(ctx, events.Turns.Stream(turnID), 0, func(e events.Event) bool {
		if _, opens := e.Data.(*events.TurnOpened); opens {
			opening = e
		}
		return opening.Data == nil
	})
	return opening, err
}

func (r Reader) upTo(position events.Position) Reader {
	r.At = api.Moment{Position: int64(position)}
	return r
}
