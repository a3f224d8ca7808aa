package store

import (
	"fmt"
	"slices"

	"github.com/onceward/onceward/events"
)

// Against answers an append that does not fit its stream, given
// the events that the stream holds where a.Records would go. If they are the
// append's own, it was committed before. Otherwise it conflicts.
func (a Append) Against(stored []events.Record) Appended {
	if slices.EqualFunc(a.Records, stored, func(sent, kept events.Record) bool { return sent.ID == kept.ID }) {
		return Appended{Last: stored[len(stored)-1].Position}
	}
	return Appended{Err: fmt.Errorf("%w: an append to %s after version %d does not fit", ErrConflict, a.Stream, a.Expected)}
}
