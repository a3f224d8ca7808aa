package eventstore

import (
	"context"
	"errors"
	"io"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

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

// ReadAll returns up to limit events after a position, which need not be that of an event.
func (l *Log) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	skipTo := uint64(max(after, l.start))
	from, err := l.seek(ctx, skipTo)
	if err != nil {
		return nil, err
	}
	var ours []*esdb.RecordedEvent
	for least := minPage; len(ours) < limit; least = min(2*least, maxPage) {
		count := min(max(limit-len(ours), least), maxPage) + 1 // a read begins with the event at from
		page, err := l.readAll(ctx, esdb.ReadAllOptions{From: from}, count)
		if err != nil {
			return nil, err
		}
		for _, e := range page {
			if e.Position.Commit > max(skipTo, from.Commit) && l.owns(e) && len(ours) < limit {
				ours = append(ours, e)
			}
		}
		if len(page) < count {
			break
		}
		from = page[len(page)-1].Position
	}
	if len(ours) > 0 {
		l.known.add(ours[len(ours)-1].Position) // the caller's next read starts there
	}
	return l.records(ours)
}

// seek returns a position that the server has given, at or before target, from which to read forward.
//
// Say that a node restarts with a checkpoint at 9,000, and knows only the log's start,
// 100, and its head, 9,500. The head is nearer, so seek reads backward from there.
func (l *Log) seek(ctx context.Context, target uint64) (esdb.Position, error) {
	below, above := l.known.around(target)
	options := fromEnd()
	switch {
	case below.Commit == target:
		return below, nil
	case above == esdb.Position{}:
	case target-below.Commit <= above.Commit-target:
		return below, nil
	default:
		options.From = above
	}
	err := l.scanBackward(ctx, options, func(e *esdb.RecordedEvent) bool {
		if e.Position.Commit > target {
			return true
		}
		below = e.Position
		return false
	})
	l.known.add(below)
	return below, err
}

// A scan says that head is the log's newest event at or before the position upTo in $all.
type scan struct{ upTo, head events.Position }

// Head returns the position of the log's newest event. That usually takes a read
// of one event, and others' events are passed over only once.
func (l *Log) Head(ctx context.Context) (events.Position, error) {
	known, found := l.scanned.Load(), scan{}
	err := l.scanBackward(ctx, fromEnd(), func(e *esdb.RecordedEvent) bool {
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

// scanBackward visits $all from options.From for as long as more returns true, in pages that grow from one event.
func (l *Log) scanBackward(ctx context.Context, options esdb.ReadAllOptions, more func(*esdb.RecordedEvent) bool) error {
	for count := 1; ; count = min(count*minPage, maxPage) {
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
	if len(page) > 0 {
		l.known.add(page[len(page)-1].Position)
	}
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
