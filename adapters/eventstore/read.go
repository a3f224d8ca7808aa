package eventstore

import (
	"context"
	"errors"
	"io"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/onceward/onceward/events"
)

// A read of $all asks for at least minPage events, since some will be others'.
const minPage, maxPage = 32, 4096

// ReadStream returns up to limit events of a stream whose version is above after.
func (l *Log) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	// Revisions count from 0, so the event after a version has that number as its revision.
	stored, err := l.readStream(ctx, l.prefix+string(stream), esdb.ReadStreamOptions{From: esdb.Revision(uint64(after))}, limit)
	if err != nil {
		return nil, err
	}
	return l.records(stored)
}

// Last returns the newest event of a stream.
func (l *Log) Last(ctx context.Context, stream events.Stream) (events.Record, error) {
	stored, err := l.readStream(ctx, l.prefix+string(stream), esdb.ReadStreamOptions{From: esdb.End{}, Direction: esdb.Backwards}, 1)
	if err != nil || len(stored) == 0 {
		return events.Record{}, err
	}
	records, err := l.records(stored)
	if err != nil {
		return events.Record{}, err
	}
	return records[0], nil
}

// ReadAll returns up to limit events after a position. To the server a position is
// an offset in a file, so one at which no event begins costs a search from the end.
func (l *Log) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	records, err := l.readFrom(ctx, uint64(max(after, l.start)), limit)
	if status.Code(err) != codes.InvalidArgument {
		return records, err
	}
	from := l.start
	err = l.goBack(ctx, func(e *esdb.RecordedEvent) bool {
		from = events.Position(e.Position.Commit)
		return from > after
	})
	if err != nil {
		return nil, err
	}
	return l.readFrom(ctx, uint64(from), limit)
}

// readFrom returns up to limit of the log's events after the one, of any stream, that begins at from.
func (l *Log) readFrom(ctx context.Context, from uint64, limit int) ([]events.Record, error) {
	var ours []*esdb.RecordedEvent
	for len(ours) < limit {
		count := min(max(limit-len(ours), minPage), maxPage) + 1 // a read begins with the event at from
		page, err := l.readAll(ctx, esdb.ReadAllOptions{From: esdb.Position{Commit: from, Prepare: from}}, count)
		if err != nil {
			return nil, err
		}
		for _, e := range page {
			if e.Position.Commit > from && l.owns(e) {
				ours = append(ours, e)
			}
		}
		if len(page) < count {
			break
		}
		from = page[len(page)-1].Position.Commit
	}
	return l.records(ours[:min(limit, len(ours))])
}

// A scan says that head is the log's newest event at or before the position upTo in $all.
type scan struct{ upTo, head events.Position }

// Head returns the position of the log's newest event. That usually takes a read
// of one event, and others' events are passed over only once.
func (l *Log) Head(ctx context.Context) (events.Position, error) {
	known, found := l.scanned.Load(), scan{}
	err := l.goBack(ctx, func(e *esdb.RecordedEvent) bool {
		position := events.Position(e.Position.Commit)
		found.upTo = max(found.upTo, position)
		switch {
		case l.owns(e):
			found.head = position
		case known != nil && position == known.upTo:
			found.head = known.head
		default:
			return position > l.start
		}
		return false
	})
	if err != nil {
		return 0, err
	}
	l.scanned.Store(&found)
	return found.head, nil
}

// goBack visits $all from its end for as long as more returns true, in pages that grow from one event.
func (l *Log) goBack(ctx context.Context, more func(*esdb.RecordedEvent) bool) error {
	for options, count := fromEnd(), 1; ; count = min(count*minPage, maxPage) {
		page, err := l.readAll(ctx, options, count)
		for _, e := range page {
			if !more(e) {
				return nil
			}
			options.From = e.Position // a backward read begins just before it
		}
		if len(page) < count {
			return err
		}
	}
}

func fromEnd() esdb.ReadAllOptions {
	return esdb.ReadAllOptions{From: esdb.End{}, Direction: esdb.Backwards}
}

func (l *Log) readAll(ctx context.Context, options esdb.ReadAllOptions, count int) ([]*esdb.RecordedEvent, error) {
	page, err := use(ctx, l.link, func(ctx context.Context, c *connection) ([]*esdb.RecordedEvent, error) {
		return collect(c.client.ReadAll(ctx, options, uint64(count)))
	})
	return page, unavailable(err)
}

func (l *Log) readStream(ctx context.Context, name string, options esdb.ReadStreamOptions, count int) ([]*esdb.RecordedEvent, error) {
	page, err := use(ctx, l.link, func(ctx context.Context, c *connection) ([]*esdb.RecordedEvent, error) {
		page, err := collect(c.client.ReadStream(ctx, name, options, uint64(count)))
		if is(err, esdb.ErrorCodeResourceNotFound) {
			return nil, nil
		}
		return page, err
	})
	return page, unavailable(err)
}

func collect(read *esdb.ReadStream, err error) ([]*esdb.RecordedEvent, error) {
	if err != nil {
		return nil, err
	}
	defer read.Close()
	var page []*esdb.RecordedEvent
	for {
		next, err := read.Recv()
		if errors.Is(err, io.EOF) {
			return page, nil
		}
		if err != nil {
			return nil, err
		}
		page = append(page, next.OriginalEvent())
	}
}
