// Package eventlog is a node's one way to the log: a single writer that decides
// commands and commits them in batches, and a feed of what every node has committed.
package eventlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/wake"
)

const (
	pageSize    = 2048
	tailSize    = 8192
	readTimeout = 2 * time.Second
	// Polling covers for lost hints. Alone on a store, a node polls only to learn
	// of its health, and of a commit whose answer was lost.
	sharedPoll = 50 * time.Millisecond
	alonePoll  = time.Second
)

// ErrLogWentBack says that the log has lost events that this node has seen.
var ErrLogWentBack = errors.New("the log is behind this node, as after a restored backup or a lossy failover")

// Feed follows the log in commit order, and hands each event to its consumer once.
type Feed struct {
	store   store.Store
	codec   events.Codec
	consume func([]events.Event)
	yield   func()
	poke    chan struct{}

	mu       sync.RWMutex
	position events.Position
	tail     []events.Event  // the newest events, for readers that are close behind
	tailFrom events.Position // the position before the first of them
	moved    chan struct{}   // closed when position moves, if anyone waits

	roundMu sync.Mutex
	next    *round
	stopped error
}

// A round is one look at the log's head. Everyone who asked before it began shares it.
type round struct {
	done chan struct{}
	err  error
}

// NewFeed returns a feed of the events after position. consume is called with
// one batch at a time, and must not block, call the feed or keep the slice.
// The feed and its writer may call yield before work that others could share.
func NewFeed(s store.Store, codec events.Codec, position events.Position, consume func([]events.Event), yield func()) *Feed {
	return &Feed{store: s, codec: codec, consume: consume, yield: yield, poke: make(chan struct{}, 1), position: position, tailFrom: position}
}

// Position returns the position of the last event that was consumed.
func (f *Feed) Position() events.Position {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.position
}

// Run follows the log until ctx ends. It outlasts a store that is down, and
// fails only for an unreadable event or ErrLogWentBack.
func (f *Feed) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	defer f.stop()
	watching.Go(func() { f.store.Log.Watch(ctx, f.hint) })

	poll := time.NewTicker(alonePoll)
	defer poll.Stop()
	if f.store.Shared {
		poll.Reset(sharedPoll)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-f.poke:
			discard(poll.C)
		case <-poll.C:
			discard(f.poke)
		}
		f.yield() // lets requests that are ready to run share this round
		asked := f.takeRound()
		err := f.CatchUp(ctx)
		asked.finish(err)
		if errors.Is(err, events.ErrUnreadable) || errors.Is(err, ErrLogWentBack) {
			return err
		}
	}
}

// Sync returns once the feed has consumed all that any node had acknowledged
// when Sync was called. It needs Run.
func (f *Feed) Sync(ctx context.Context) error {
	f.roundMu.Lock()
	if f.stopped != nil {
		f.roundMu.Unlock()
		return f.stopped
	}
	if f.next == nil {
		f.next = &round{done: make(chan struct{})}
		f.hint()
	}
	joined := f.next
	f.roundMu.Unlock()
	select {
	case <-joined.done:
		return joined.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Reach returns once the feed has consumed the committed event at position.
func (f *Feed) Reach(ctx context.Context, position events.Position) error {
	if f.Position() >= position {
		return nil
	}
	return f.Sync(ctx)
}

// CatchUp consumes the log as far as its present head. It is for use before Run.
func (f *Feed) CatchUp(ctx context.Context) error {
	seen := f.Position()
	head, err := within(ctx, readTimeout, f.store.Log.Head)
	if err != nil {
		return err
	}
	if head < seen {
		return fmt.Errorf("%w: it ends at position %d, and this node has seen %d", ErrLogWentBack, head, seen)
	}
	for position := f.Position(); position < head; position = f.Position() {
		page, err := within(ctx, 5*readTimeout, func(ctx context.Context) ([]events.Event, error) {
			return f.readWholeAppends(ctx, position)
		})
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return fmt.Errorf("%w: it gave nothing between position %d and its head", store.ErrUnavailable, position)
		}
		f.mu.Lock()
		f.advance(after(page, f.position))
		f.mu.Unlock()
	}
	return nil
}

// Read returns up to limit events after position, from memory if they are recent.
// It returns none at the end of what the feed has consumed. The events are shared: never change them.
func (f *Feed) Read(ctx context.Context, position events.Position, limit int) ([]events.Event, error) {
	f.mu.RLock()
	tail, tailFrom := f.tail, f.tailFrom
	f.mu.RUnlock()
	if position < tailFrom {
		return f.readStored(ctx, position, limit)
	}
	tail = after(tail, position)
	return slices.Clip(tail[:min(limit, len(tail))]), nil
}

// Join brings a second consumer from position, which the feed has reached, level
// with the feed. It then calls joined, before the feed moves again. The store is
// read only while the feed is free to move, so a slow store holds up no request.
func (f *Feed) Join(ctx context.Context, position events.Position, consume func([]events.Event), joined func()) error {
	for {
		f.mu.RLock()
		if position >= f.tailFrom {
			defer f.mu.RUnlock()
			consume(after(f.tail, position))
			joined()
			return nil
		}
		until := f.tailFrom
		f.mu.RUnlock()
		page, err := within(ctx, 5*readTimeout, func(ctx context.Context) ([]events.Event, error) { return f.readStored(ctx, position, pageSize) })
		if err != nil {
			return err
		}
		if page = page[:len(page)-len(after(page, until))]; len(page) == 0 {
			return fmt.Errorf("%w: it gave nothing between positions %d and %d", store.ErrUnavailable, position, until)
		}
		consume(page)
		position = page[len(page)-1].Position
	}
}

// Await returns once the feed has consumed an event after position.
func (f *Feed) Await(ctx context.Context, position events.Position) error {
	for {
		f.mu.Lock()
		if f.position > position {
			f.mu.Unlock()
			return nil
		}
		if f.moved == nil {
			f.moved = make(chan struct{})
		}
		moved := f.moved
		f.mu.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// deliver consumes events that this node has just committed without reading them
// back, provided that no other node's come first.
func (f *Feed) deliver(committed []events.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unseen := after(committed, f.position)
	if f.store.Sparse || len(unseen) == 0 || unseen[len(unseen)-1].Position != f.position+events.Position(len(unseen)) {
		return
	}
	f.advance(unseen)
}

func (f *Feed) advance(batch []events.Event) {
	if len(batch) == 0 {
		return
	}
	f.consume(batch)
	f.position = batch[len(batch)-1].Position
	// Readers may hold the old array, so the tail only ever grows in place.
	if drop := len(f.tail) - tailSize/2; drop > 0 && len(f.tail)+len(batch) > tailSize {
		f.tailFrom = f.tail[drop-1].Position
		f.tail = append(make([]events.Event, 0, tailSize), f.tail[drop:]...)
	}
	f.tail = append(f.tail, batch...)
	if f.moved != nil {
		close(f.moved)
		f.moved = nil
	}
}

// readWholeAppends returns a page that does not end within an append, so that no
// request sees half of one, such as a Stop without its settlements.
func (f *Feed) readWholeAppends(ctx context.Context, position events.Position) ([]events.Event, error) {
	for limit := pageSize; ; limit *= 2 {
		page, err := f.readStored(ctx, position, limit)
		if err != nil || len(page) < limit {
			return page, err
		}
		last := page[len(page)-1]
		for end, e := range slices.Backward(page) {
			if e.Stream != last.Stream || e.Time != last.Time { // an append has one of each
				return page[:end+1], nil
			}
		}
	}
}

func (f *Feed) readStored(ctx context.Context, position events.Position, limit int) ([]events.Event, error) {
	records, err := f.store.Log.ReadAll(ctx, position, limit)
	if err != nil {
		return nil, err
	}
	return f.codec.DecodeAll(records)
}

func (f *Feed) hint() {
	wake.Up(f.poke)
}

// discard drops a signal that is waiting: one look at the log answers a hint and a tick alike.
func discard[T any](signals <-chan T) {
	select {
	case <-signals:
	default:
	}
}

func (f *Feed) takeRound() *round {
	f.roundMu.Lock()
	defer f.roundMu.Unlock()
	taken := f.next
	f.next = nil
	return taken
}

func (f *Feed) stop() {
	f.roundMu.Lock()
	f.stopped = errStopping
	f.roundMu.Unlock()
	f.takeRound().finish(errStopping)
}

func (r *round) finish(err error) {
	if r != nil {
		r.err = err
		close(r.done)
	}
}

// after returns the part of an ordered batch that comes after position.
func after(batch []events.Event, position events.Position) []events.Event {
	i, _ := slices.BinarySearchFunc(batch, position+1, func(e events.Event, p events.Position) int { return cmp.Compare(e.Position, p) })
	return batch[i:]
}

// within bounds one use of the store, so that a store that hangs counts as one that is down.
func within[T any](ctx context.Context, timeout time.Duration, use func(context.Context) (T, error)) (T, error) {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := use(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: no answer within %s", store.ErrUnavailable, timeout)
	}
	return result, err
}
