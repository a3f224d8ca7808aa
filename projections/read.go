package projections

import (
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// catchUpTimeout is how long a read waits for a projection that is behind.
	catchUpTimeout = 10 * time.Second
	// recheckAfter is how often a waiting read polls, since another node does not signal its progress.
	recheckAfter = 50 * time.Millisecond
)

// Read passes read one moment of a projection's tables, which holds every event
// that any node had acknowledged when Read was called. It may call read more
// than once, so read must start afresh each time. A projection that is still
// being built for the first time is refused as unavailable after a short wait.
func (s *Set) Read(ctx context.Context, name string, read func(*Tx) error) error {
	named, err := s.named(name)
	if err != nil {
		return err
	}
	head, err := s.store.Log.Head(ctx)
	if err != nil {
		return err
	}
	p, giveUp := named[0], time.Now().Add(catchUpTimeout)
	for {
		moved := s.nextMove()
		g, err := s.registry.snapshot(ctx, p, generation{state: serving}, func(tx *Tx) error {
			if tx.Position < head {
				return errGap
			}
			return read(tx)
		})
		switch {
		case err == nil || onceward.CodeOf(err) != "":
			return err
		case !errors.Is(err, errGap) && !errors.Is(err, errGone):
			// PostgreSQL drops a table even for a snapshot that began before the switch.
			if g.number == 0 || !s.wasReplaced(ctx, p, g) {
				return unavailable(err)
			}
		case s.node == nil:
			if err := s.CatchUp(ctx); err != nil {
				return err
			}
		case time.Now().After(giveUp):
			return onceward.Refuse(onceward.CodeUnavailable,
				"the projection %s is catching up with the log; try again soon (`onceward projections list` shows how far it is)", name)
		default:
			if err := s.await(ctx, head, moved); err != nil {
				return err
			}
		}
	}
}

func (s *Set) wasReplaced(ctx context.Context, p Projection, g generation) bool {
	all, err := s.registry.all(ctx)
	now, _ := find(all, p, serving)
	return err == nil && now.number != g.number
}

// await has the follower write its batch now, and waits until the tables may have moved.
func (s *Set) await(ctx context.Context, position events.Position, moved <-chan struct{}) error {
	if err := s.node.Feed().Reach(ctx, position); err != nil {
		return err
	}
	for wanted := s.wanted.Load(); wanted < int64(position) && !s.wanted.CompareAndSwap(wanted, int64(position)); {
		wanted = s.wanted.Load()
	}
	if wake.Up(s.flushNow); s.followed.Load() >= int64(position) {
		wake.Up(s.behind)
	}
	select {
	case <-moved:
	case <-time.After(recheckAfter):
	case <-ctx.Done():
	}
	return ctx.Err()
}
