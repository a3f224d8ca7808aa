package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/onceward/onceward/events"
)

// checkPage is large, so that each stream of a busy log is read a long run at a time.
const checkPage = 32768

// ErrDamaged marks a read or an append that was refused because the log, or its
// index of streams, is damaged. It wraps ErrUnavailable.
var ErrDamaged = fmt.Errorf("%w: it is damaged (run `onceward projections check`)", ErrUnavailable)

// Index is an index of streams that an adapter maintains itself, in tables beside the log.
type Index interface {
	// Check reports each row of those tables that is wrong, missing or not needed.
	Check(ctx context.Context, report func(fault string)) error
	// Rebuild fills them again from the log. Appends wait until it is done.
	Rebuild(ctx context.Context) error
}

// CheckIndex reports each way in which reading by stream disagrees with reading
// by position, as far as a position that the log has reached. Appends may go on meanwhile.
func (s Store) CheckIndex(ctx context.Context, until events.Position, report func(fault string)) error {
	if err := s.CheckStreams(ctx, 0, until, report); err != nil || s.Index == nil {
		return err
	}
	return s.Index.Check(ctx, report)
}

// CheckStreams reads the events between two positions, and reports those that their streams do not give.
func (s Store) CheckStreams(ctx context.Context, after, until events.Position, report func(fault string)) error {
	for after < until {
		page, err := s.Log.ReadAll(ctx, after, checkPage)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			report(fmt.Sprintf("the log lacks the events after position %d", after))
			return nil
		}
		byStream := map[events.Stream][]events.Record{}
		for _, r := range page {
			if r.Position != after+1 && !s.Sparse {
				report(fmt.Sprintf("the log lacks the event at position %d", after+1))
			}
			after, byStream[r.Stream] = r.Position, append(byStream[r.Stream], r)
		}
		for _, stream := range slices.Sorted(maps.Keys(byStream)) {
			want := byStream[stream]
			found, err := s.Log.ReadStream(ctx, stream, want[0].Version-1, len(want))
			if err != nil && !errors.Is(err, ErrDamaged) {
				return err
			}
			if !slices.EqualFunc(want, found, func(a, b events.Record) bool { return a.ID == b.ID }) {
				report(fmt.Sprintf("the stream %q does not give its events from position %d on", stream, want[0].Position))
			}
		}
	}
	return nil
}
