package eventlog

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	queueSize     = 4096
	maxBatch      = 512      // commands in one commit
	maxBatchBytes = 32 << 20 // of their content
	// Every 32nd commit in a row that has one command yields first, so that other
	// goroutines can queue commands. On one core, batches would otherwise never form.
	yieldEvery = 32
)

var errStopping = fmt.Errorf("%w: the node is stopping", store.ErrUnavailable)

// Writer makes all the appends of a node, one commit at a time. It takes whatever commands
// are waiting, without waiting for more, decides them in order, and commits
// their events together. Commands on one stream share one append.
type Writer struct {
	store    store.Store
	codec    events.Codec
	feed     *Feed
	onCommit func(events int, took time.Duration)
	entropy  io.Reader
	queue    chan proposal
	stopped  chan struct{}

	// commitLock is full while a goroutine commits, and guards the rest.
	commitLock chan struct{}
	singles    int // the commits in a row that had one command
	// committed is a buffer that each commit reuses. The feed copies what it keeps.
	committed []events.Event
}

// A proposal is a command that waits for the writer.
type proposal interface {
	stream() events.Stream
	contentBytes() int
	// join adds the proposal to its stream's draft, or to a new one if that is nil.
	join(draft) draft
}

// A draft is the proposals on one stream within a batch.
type draft interface {
	// decide decides each proposal, and returns the events to append.
	decide(w *Writer, now onceward.Instant) (store.Append, []events.Event)
	// cache gives the source the state after the events, which were committed.
	cache()
	// answer wakes those who proposed.
	answer(store.Appended)
}

// NewWriter returns a writer that passes what it commits to feed, and reports each commit to onCommit.
func NewWriter(s store.Store, feed *Feed, onCommit func(events int, took time.Duration)) *Writer {
	return &Writer{
		store: s, codec: feed.codec, feed: feed, onCommit: onCommit, entropy: ulid.Monotonic(rand.Reader, 0),
		queue: make(chan proposal, queueSize), stopped: make(chan struct{}), commitLock: make(chan struct{}, 1),
	}
}

// Run commits the commands that had to wait, until ctx ends. Once it returns,
// no commit is under way and none begins.
func (w *Writer) Run(ctx context.Context) {
	defer close(w.stopped)
	for {
		select {
		case <-ctx.Done():
			w.commitLock <- struct{}{}
			return
		case first := <-w.queue:
			w.commitLock <- struct{}{}
			w.commitBatch(first)
		}
	}
}

// Pause runs do between two commits, unless ctx ends first.
func (w *Writer) Pause(ctx context.Context, do func()) {
	select {
	case w.commitLock <- struct{}{}:
		defer func() { <-w.commitLock }()
		do()
	case <-ctx.Done():
	}
}

// propose has p committed. If no commit is under way the caller makes it, which spares two wake-ups.
func (w *Writer) propose(ctx context.Context, p proposal) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case w.commitLock <- struct{}{}:
		w.commitBatch(p)
		return nil
	default:
	}
	select {
	case w.queue <- p:
		return nil
	case <-w.stopped:
		return errStopping
	case <-ctx.Done():
		return ctx.Err()
	}
}

// commitBatch commits first and the commands that are waiting, and then releases commitLock.
func (w *Writer) commitBatch(first proposal) {
	defer crashOnPanic()
	// Yielding lets commands that are ready to run join this commit. But a
	// shared store works while they run, and should not be kept waiting.
	if !w.store.Shared && w.singles%yieldEvery == 0 {
		w.feed.yield()
	}
	if w.singles++; len(w.queue) > 0 {
		w.singles = 0
	}
	w.commit(w.gather(first))
	<-w.commitLock
}

// crashOnPanic keeps a request's handler from recovering, and the node from serving on after half a commit.
func crashOnPanic() {
	if cause := recover(); cause != nil {
		go panic(fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
		select {}
	}
}

func (w *Writer) gather(next proposal) []draft {
	var drafts []draft
	places := map[events.Stream]int{}
	for count, bytes := 1, 0; next != nil; count++ {
		if place, started := places[next.stream()]; started {
			next.join(drafts[place])
		} else {
			places[next.stream()] = len(drafts)
			drafts = append(drafts, next.join(nil))
		}
		if bytes += next.contentBytes(); count == maxBatch || bytes >= maxBatchBytes {
			break
		}
		next = w.waiting()
	}
	return drafts
}

// waiting takes the oldest command that waits, or returns nil.
func (w *Writer) waiting() proposal {
	select {
	case p := <-w.queue:
		return p
	default:
		return nil
	}
}
