package eventlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	resends     = 2
	resendPause = 100 * time.Millisecond
)

// commit decides the drafts, appends their events, and answers their proposals. Those
// that there is no space for go back to the queue. The caller holds commitLock.
func (w *Writer) commit(drafts []draft) {
	now := w.store.Clock.Now()
	batch := make([]store.Append, 0, len(drafts))
	decided := make([][]events.Event, 0, len(drafts))
	appending := drafts[:0]
	var left []proposal
	size := 0
	for _, d := range drafts {
		if size >= maxBatchEvents {
			left = d.appendTo(left)
		} else if entry, entryEvents := d.decide(w, now); len(entryEvents) == 0 {
			d.answer(store.Appended{})
		} else {
			batch, decided, appending = append(batch, entry), append(decided, entryEvents), append(appending, d)
			size += len(entryEvents)
		}
	}
	w.queue.putBack(left)
	if len(batch) == 0 {
		return
	}

	began := time.Now()
	results := w.appendWithResends(batch)
	took := time.Since(began)

	committed := w.committed[:0]
	for i, result := range results {
		if result.Err != nil {
			continue
		}
		appending[i].cache()
		for j := range decided[i] {
			decided[i][j].Position = result.Last - events.Position(len(decided[i])-1-j)
		}
		committed = append(committed, decided[i]...)
	}
	slices.SortFunc(committed, func(a, b events.Event) int { return cmp.Compare(a.Position, b.Position) })
	w.feed.deliver(committed)
	w.committed = committed
	for i, result := range results {
		appending[i].answer(result)
	}
	if len(committed) > 0 {
		w.onCommit(len(committed), took)
	}
}

// appendWithResends settles an unknown commit by sending the same events again. If the
// store cannot be reached for that, the commit stays unknown: it is never called failed.
func (w *Writer) appendWithResends(batch []store.Append) []store.Appended {
	ctx := context.Background() // no caller's leaving ends a commit
	results := w.store.Log.Append(ctx, batch)
	for attempt := range resends {
		var places []int
		var again []store.Append
		for i, result := range results {
			if errors.Is(result.Err, store.ErrUnknownCommit) {
				places, again = append(places, i), append(again, batch[i])
			}
		}
		if len(again) == 0 {
			break
		}
		time.Sleep(time.Duration(attempt) * resendPause)
		for i, result := range w.store.Log.Append(ctx, again) {
			if result.Err == nil || errors.Is(result.Err, store.ErrConflict) {
				results[places[i]] = result
			}
		}
	}
	return results
}

func (w *Writer) encode(envelope events.Record, data events.Data) (events.Event, error) {
	id, err := ulid.New(uint64(envelope.Time), w.entropy)
	if err != nil {
		return events.Event{}, fmt.Errorf("mint an event id: %w", err)
	}
	envelope.ID = id
	return w.codec.Encode(envelope, data)
}
