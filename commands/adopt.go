package commands

import (
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

// Adopt replaces the contents of the node's view by those of a rebuilt one, which
// may be a little behind it. Requests wait while the difference is read.
func (b *Broker) Adopt(ctx context.Context, fresh *live.View) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	defer b.alarm.ringIfBefore(1) // the agenda may differ
	codec := events.NewCodec(events.Catalogue())
	// This reads the store, since the feed may be waiting for the view's lock.
	return b.view.Adopt(fresh, func(after, until events.Position) ([]events.Event, error) {
		records, err := b.store.Log.ReadAll(ctx, after, int(min(until-after, 1<<16)))
		if err != nil {
			return nil, err
		}
		return codec.DecodeAll(slices.DeleteFunc(records, func(r events.Record) bool { return r.Position > until }))
	})
}
