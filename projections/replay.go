package projections

import (
	"context"
	"math"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/events"
)

const (
	// batchSize bounds the events of one transaction, and so the memory of a replay.
	batchSize = 16384
	logEnd    = events.Position(math.MaxInt64)
)

// batch is all the events between one position and the last of them. Positions
// may have gaps, so only after can tell whether a batch follows a checkpoint.
type batch struct {
	after  events.Position
	events []events.Event
}

func (b batch) end() events.Position {
	if len(b.events) == 0 {
		return b.after
	}
	return b.events[len(b.events)-1].Position
}

// from returns the part after position.
func (b batch) from(position events.Position) batch {
	return batch{max(b.after, position), b.events[b.count(position):]}
}

// until returns the part up to and including position.
func (b batch) until(position events.Position) batch {
	return batch{b.after, b.events[:b.count(position)]}
}

func (b batch) count(position events.Position) int {
	return sort.Search(len(b.events), func(i int) bool { return b.events[i].Position > position })
}

// replay passes visit the stored events after one position, up to another or to
// the log's end. Each batch is read and decoded while the one before is visited.
func (s *Set) replay(ctx context.Context, after, until events.Position, visit func(batch) error) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan batch)
	group.Go(func() error {
		defer close(batches)
		for more := after < until; more; {
			records, err := s.store.Log.ReadAll(ctx, after, batchSize)
			if err != nil {
				return err
			}
			read := batch{after: after}
			if read.events, err = s.codec.DecodeAll(records); err != nil {
				return err
			}
			after, more = read.end(), len(records) == batchSize && read.end() < until
			select {
			case batches <- read.until(until):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for b := range batches {
			if err := visit(b); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
