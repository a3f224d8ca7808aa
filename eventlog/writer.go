package eventlog

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/store"
)

const (
	queueSize     = 4096
	maxGroup      = 512      // commands in one commit
	maxGroupBytes = 32 << 20 // of their content
	appendTimeout = 5 * time.Second
	resends       = 2
	resendPause   = 100 * time.Millisecond
)

var errStopping = fmt.Errorf("%w: the node is stopping", store.ErrUnavailable)

// Writer is the one goroutine of a node that appends. It takes whatever commands
// are waiting, never lingering for more, decides them in order, and commits
// their events together. Commands on one stream share one append.
type Writer struct {
	store    store.Store
	codec    events.Codec
	feed     *Feed
	onCommit func(events int, took time.Duration)
	entropy  io.Reader
	queue    chan proposal
	stopped  chan struct{}
	streak   streak
	// committed is room that each commit uses again. The feed copies what it keeps.
	committed []events.Event
}

// A proposal is a command that waits for the writer.
type proposal interface {
	stream() events.Stream
	contentBytes() int
	// join adds the proposal to its stream's draft, or to a new one if that is nil.
	join(draft) draft
}

// A draft is the proposals on one stream within a group.
type draft interface {
	// decide decides each proposal, and returns the events to append.
	decide(w *Writer, now onceward.Instant) (store.Append, []events.Event)
	// keep notes that the events were committed.
	keep()
	// answer wakes those who proposed.
	answer(store.Appended)
}

// NewWriter returns a writer that passes what it commits to feed, and reports each commit to onCommit.
func NewWriter(s store.Store, feed *Feed, onCommit func(events int, took time.Duration)) *Writer {
	return &Writer{
		store: s, codec: feed.codec, feed: feed, onCommit: onCommit, entropy: ulid.Monotonic(rand.Reader, 0),
		queue: make(chan proposal, queueSize), stopped: make(chan struct{}),
	}
}

// Run commits until ctx ends. A commit that is under way then is finished first.
func (w *Writer) Run(ctx context.Context) {
	defer close(w.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-w.queue:
			// Yielding lets commands that are ready to run join this commit. But a
			// shared store works while they run, and should not be kept waiting.
			if !w.store.Shared {
				w.feed.yield()
			}
			w.commit(context.WithoutCancel(ctx), w.gather(first))
		}
	}
}

func (w *Writer) gather(next proposal) []draft {
	var drafts []draft
	places := map[events.Stream]int{}
	for count, bytes := 1, 0; ; count++ {
		if place, started := places[next.stream()]; started {
			next.join(drafts[place])
		} else {
			places[next.stream()] = len(drafts)
			drafts = append(drafts, next.join(nil))
		}
		if bytes += next.contentBytes(); count == maxGroup || bytes >= maxGroupBytes || len(w.queue) == 0 {
			return drafts
		}
		next = <-w.queue
	}
}

func (w *Writer) commit(ctx context.Context, drafts []draft) {
	now := w.store.Clock.Now()
	batch := make([]store.Append, 0, len(drafts))
	decided := make([][]events.Event, 0, len(drafts))
	appending := drafts[:0]
	for _, d := range drafts {
		if entry, entryEvents := d.decide(w, now); len(entryEvents) == 0 {
			d.answer(store.Appended{})
		} else {
			batch, decided, appending = append(batch, entry), append(decided, entryEvents), append(appending, d)
		}
	}
	if len(batch) == 0 {
		return
	}

	began := time.Now()
	results := w.appendSurely(ctx, batch)
	took := time.Since(began)

	committed := w.committed[:0]
	for i, result := range results {
		if result.Err != nil {
			continue
		}
		appending[i].keep()
		for j := range decided[i] {
			decided[i][j].Position = result.Last - events.Position(len(decided[i])-1-j)
		}
		committed = append(committed, decided[i]...)
	}
	slices.SortFunc(committed, func(a, b events.Event) int { return cmp.Compare(a.Position, b.Position) })
	w.feed.deliver(committed)
	w.streak.note(committed, w.feed.Position())
	w.committed = committed
	for i, result := range results {
		appending[i].answer(result)
	}
	if len(committed) > 0 {
		w.onCommit(len(committed), took)
	}
}

// appendSurely settles an unknown commit by sending the same events again. If the
// store cannot be reached for that, the commit stays unknown: it is never called failed.
func (w *Writer) appendSurely(ctx context.Context, batch []store.Append) []store.Appended {
	results := w.appendOnce(ctx, batch)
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
		for i, result := range w.appendOnce(ctx, again) {
			if result.Err == nil || errors.Is(result.Err, store.ErrConflict) {
				results[places[i]] = result
			}
		}
	}
	return results
}

func (w *Writer) appendOnce(ctx context.Context, batch []store.Append) []store.Appended {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	return w.store.Log.Append(ctx, batch)
}

func (w *Writer) encode(envelope events.Record, data events.Data) (events.Event, error) {
	id, err := ulid.New(uint64(envelope.Time), w.entropy)
	if err != nil {
		return events.Event{}, fmt.Errorf("mint an event id: %w", err)
	}
	envelope.ID = id
	return w.codec.Encode(envelope, data)
}
