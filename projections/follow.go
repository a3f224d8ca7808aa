package projections

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// batchDelay is how long events gather while no reader waits. Most calls are over
	// by then, and are written once.
	batchDelay = 500 * time.Millisecond
	// The feed keeps only the newest events in memory, so they are taken more often.
	gatherEvery = 25 * time.Millisecond
	// pollEvery is how soon a node notices another's request, and tries again after a failure.
	pollEvery = time.Second
)

// Run keeps the projections up to date and carries out rebuilds, until ctx ends.
// It outlasts any failure: List shows it, and the server goes on without that view.
//
// The follower only ever moves forward, with the node. A generation that is
// further behind catches up from the store, so that it holds up no other.
func (s *Set) Run(ctx context.Context) {
	start := s.node.Feed().Position()
	s.followed.Store(int64(start))
	batches := make(chan batch)
	var parts sync.WaitGroup
	defer parts.Wait()
	parts.Go(func() { s.gather(ctx, start, batches) })
	parts.Go(func() { s.repeat(ctx, s.rebuildAsked, s.build) })
	parts.Go(func() {
		s.repeat(ctx, s.behind, func(ctx context.Context) error {
			return s.catchUpWith(ctx, events.Position(s.followed.Load()))
		})
	})
	for b := range batches {
		s.follow(ctx, b)
	}
}

func (s *Set) follow(ctx context.Context, b batch) {
	missed := false
	for _, p := range s.projections[1:] {
		_, err := s.registry.advance(ctx, p, generation{state: serving}, b)
		if errors.Is(err, errGap) || errors.Is(err, errGone) {
			missed = true
		} else {
			s.note(ctx, taskID{p.Name, serving}, err)
		}
	}
	if s.followed.Store(int64(b.end())); missed {
		wake.Up(s.behind)
	}
}

// gather sends the feed's events in batches that are as wide as readers allow.
func (s *Set) gather(ctx context.Context, after events.Position, batches chan<- batch) {
	defer close(batches)
	feed, tick := s.node.Feed(), time.NewTimer(gatherEvery)
	defer tick.Stop()
	for size := 0; feed.Await(ctx, after) == nil; {
		b, due := batch{after, make([]events.Event, 0, size)}, time.Now().Add(batchDelay)
		for sent := false; !sent; {
			more, err := feed.Read(ctx, b.end(), batchSize-len(b.events))
			if err == nil { // If not, the feed fails as well, and reports it.
				b.events = append(b.events, more...)
			}
			var ready chan<- batch
			if len(b.events) == batchSize || len(b.events) > 0 && (s.wanted.Load() > int64(after) || time.Now().After(due)) {
				ready = batches
			}
			tick.Reset(gatherEvery)
			select {
			case ready <- b:
				sent = true
			case <-tick.C:
			case <-s.flushNow:
			case <-ctx.Done():
				return
			}
		}
		after, size = b.end(), min(batchSize, len(b.events)*5/4)
	}
}

// repeat runs job now, whenever wakeUp is signalled, and from time to time.
func (s *Set) repeat(ctx context.Context, wakeUp <-chan struct{}, job func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		err, signalled := job(ctx), wakeUp
		if err != nil && ctx.Err() == nil {
			if signalled = nil; !failing {
				s.log.Warn().Err(err).Msg("the projections are held up; will keep trying")
			}
		}
		failing = err != nil
		select {
		case <-signalled:
		case <-time.After(pollEvery):
		case <-ctx.Done():
		}
	}
}
