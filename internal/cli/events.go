package cli

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

type eventsCmd struct {
	Stream string `env:"-" help:"Only this stream's, such as turn-t1 or slot-repo."`
	Type   string `env:"-" help:"Only those of this type, such as call.settled, or of this family, such as call."`
	After  int64  `env:"-" placeholder:"POSITION" help:"Start after this position."`
	Follow bool   `env:"-" short:"f" help:"Go on printing events as they are committed."`
	clientFlags
}

func (c *eventsCmd) Run(ctx context.Context, stdio Stdio) error {
	filter := api.EventFilter{Stream: strings.TrimSpace(c.Stream), Type: strings.ToLower(strings.TrimSpace(c.Type)), After: c.After}
	if !slices.ContainsFunc(events.Catalogue(), func(d events.Definition) bool {
		return api.EventFilter{Type: filter.Type}.Matches(api.LogEvent{Position: 1, Type: d.New().Type()})
	}) {
		return usageError("there is no type of event %q; the manual's catalogue of events lists them", c.Type)
	}
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	// The log has reached this before it is listed, so following need not start any earlier.
	views, err := backend.Projections(ctx)
	if err != nil {
		return err
	}
	if err := c.printAll(stdio, backend.Log(ctx, filter), &filter); err != nil || !c.Follow {
		return err
	}
	if err := c.printAll(stdio, backend.Events(ctx, max(filter.After, views[0].Head)), &filter); ctx.Err() == nil {
		return err
	}
	return nil
}

// printAll prints the events that match, and moves the filter past them.
func (c *eventsCmd) printAll(stdio Stdio, all iter.Seq2[api.LogEvent, error], filter *api.EventFilter) error {
	for e, err := range all {
		if err == nil && filter.Matches(e) {
			filter.After = e.Position
			err = c.print(stdio, e, fmt.Sprintf("%d  %s  %s  %s  %s  %s", e.Position, showTime(e.Time), e.Stream, e.Type, e.Actor, e.Data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
