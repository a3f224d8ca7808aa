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
	"github.com/onceward/onceward/internal/wake"
)

const (
	queueSize     = 4096     // commands that wait or are being committed
	maxBatch      = 512      // commands in one commit
	maxBatchBytes = 32 << 20 // of their content
	// A commit takes no further stream once it has maxBatchEvents. Commands are never split, so the last can pass it.
	maxBatchEvents = 2000
	// Every 32nd commit in a row that has one command yields first, so that other
	// goroutines can queue commands. On one core, batches would otherwise never form.
	yieldEvery = 32
)

var errStopping = fmt.Errorf("%w: the node is stopping", store.ErrUnavailable)

// Writer makes all the appends of a node, one commit at a time. It takes whatever commands
// are waiting, without waiting for more, decides them in fair order, and commits
// their events together. Commands on one stream share one append.
type Writer struct {
	store    store.Store
	codec    events.Codec
	feed     *Feed
	onCommit func(events int, took time.Duration)
	entropy  io.Reader
	queue    fairQueue
	places   chan struct{} // holds one for each command that the writer has
	queued   chan struct{} // signals that the queue may not be empty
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
	flow() flow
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
	// appendTo adds the draft's proposals to a list.
	appendTo([]proposal) []proposal
}

// NewWriter returns a writer that passes what it commits to feed, and reports each commit to onCommit.
func NewWriter(s store.Store, feed *Feed, onCommit func(events int, took time.Duration)) *Writer {
	return &Writer{
		store: s, codec: feed.codec, feed: feed, onCommit: onCommit, entropy: ulid.Monotonic(rand.Reader, 0),
		queue: fairQueue{waiting: map[flow][]proposal{}}, places: make(chan struct{}, queueSize), queued: make(chan struct{}, 1),
		stopped: make(chan struct{}), commitLock: make(chan struct{}, 1),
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
		case <-w.queued:
			w.commitLock <- struct{}{}
			if first := w.queue.pop(); first != nil {
				w.commitBatch(first)
			} else {
				<-w.commitLock
			}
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

// propose has p committed, and returns when done is closed or the writer has stopped.
// If no commit is under way the caller makes it, which spares two wake-ups.
func (w *Writer) propose(ctx context.Context, p proposal, done <-chan struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case w.commitLock <- struct{}{}:
		w.commitBatch(p) // the first command always has space
		return nil
	default:
	}
	select {
	case w.places <- struct{}{}:
		defer func() { <-w.places }()
	case <-w.stopped:
		return errStopping
	case <-ctx.Done():
		return ctx.Err()
	}
	w.queue.push(p)
	wake.Up(w.queued)
	select {
	case <-done:
	case <-w.stopped:
	}
	return nil
}

// commitBatch commits first and the commands that are waiting, and then releases commitLock.
func (w *Writer) commitBatch(first proposal) {
	defer crashOnPanic()
	// Yielding lets commands that are ready to run join this commit. But a
	// shared store works while they run, and should not be kept waiting.
	if !w.store.Shared && w.singles%yieldEvery == 0 {
		w.feed.yield()
	}
	if w.singles++; !w.queue.isEmpty() {
		w.singles = 0
	}
	w.commit(w.gather(first))
	if !w.queue.isEmpty() {
		wake.Up(w.queued)
	}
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
		next = w.queue.pop()
	}
	return drafts
}
