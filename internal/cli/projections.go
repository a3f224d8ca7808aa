package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

type projectionsCmd struct {
	List    projectionsListCmd    `cmd:"" default:"withargs" help:"List the projections, with their lag."`
	Show    projectionsShowCmd    `cmd:"" help:"Print the rows of a projection."`
	Rebuild projectionsRebuildCmd `cmd:"" help:"Build projections afresh from the log, beside those in use, and switch to them."`
	Check   projectionsCheckCmd   `cmd:"" help:"Compare the projections with a replay of the log. Exits 1 on any difference."`
}

type projectionsListCmd struct{ projectionsFlags }

func (c *projectionsListCmd) Run(ctx context.Context, stdio Stdio) error {
	host, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer host.Close()
	list, err := host.Projections(ctx)
	if err != nil {
		return err
	}
	return printProjections(stdio, c.outputFlags, list)
}

func printProjections(stdio Stdio, o outputFlags, list []api.Projection) error {
	return table[api.Projection]{
		header: []string{"PROJECTION", "VERSION", "GENERATION", "POSITION", "LAG", "STATE"},
		row: func(p api.Projection) []string {
			return []string{p.Name, strconv.Itoa(p.Version), fmt.Sprint(p.Generation), fmt.Sprint(p.Position), fmt.Sprint(p.Lag), projectionState(p)}
		},
	}.print(stdio, o, each(list))
}

func projectionState(p api.Projection) string {
	switch {
	case p.Failure != "":
		return "failing: " + p.Failure
	case p.Rebuild != nil:
		return fmt.Sprintf("building generation %d: at %d of %d", p.Rebuild.Generation, p.Rebuild.Position, p.Head)
	case p.Lag < 0:
		return "ahead of the log: run `onceward projections rebuild --all`"
	case p.Generation == 0:
		return "not built yet"
	default:
		return "ready"
	}
}

type projectionsRebuildCmd struct {
	Names []string `arg:"" optional:"" name:"name" help:"The projections to rebuild. inbox, slots and deadlines all name live. index names the store's index of streams."`
	All   bool     `env:"-" help:"Rebuild every projection, in one pass over the log."`
	projectionsFlags
}

func (c *projectionsRebuildCmd) Run(ctx context.Context, stdio Stdio) error {
	if c.All == (len(c.Names) > 0) {
		return usageError("name the projections to rebuild, or give --all; `onceward projections list` shows them")
	}
	host, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer host.Close()
	if err := host.RebuildProjections(ctx, c.Names...); err != nil {
		return err
	}
	list, err := awaitRebuilds(ctx, stdio, host)
	if ctx.Err() != nil {
		return errors.New("stopped waiting; a running server finishes the rebuild, and otherwise this command resumes it")
	} else if err != nil {
		return err
	}
	return printProjections(stdio, c.outputFlags, list)
}

// awaitRebuilds shows the progress of the slowest rebuild, until there is none.
func awaitRebuilds(ctx context.Context, stdio Stdio, host projectionHost) ([]api.Projection, error) {
	bar := stdio.progress("rebuilding", 1)
	defer func() { _ = bar.Finish() }() // A bar that cannot be drawn harms nothing.
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		list, err := host.Projections(ctx)
		if err != nil {
			return nil, err
		}
		var positions []int64
		for _, p := range list {
			if p.Rebuild != nil && p.Failure != "" {
				return nil, fmt.Errorf("the rebuild of %s is failing: %s", p.Name, p.Failure)
			} else if p.Rebuild != nil {
				positions = append(positions, p.Rebuild.Position)
			}
		}
		if len(positions) == 0 {
			return list, nil
		}
		bar.ChangeMax64(list[0].Head + 1)
		_ = bar.Set64(slices.Min(positions))
		if !sleep.For(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

type projectionsCheckCmd struct{ projectionsFlags }

func (c *projectionsCheckCmd) Run(ctx context.Context, stdio Stdio) error {
	host, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer host.Close()
	bar := stdio.progress("replaying", 1)
	results, err := host.CheckProjections(ctx, func(position, head int64) {
		bar.ChangeMax64(head + 1)
		_ = bar.Set64(position) // A bar that cannot be drawn harms nothing.
	})
	if _ = bar.Finish(); err != nil {
		return err
	}
	differing := ""
	for _, r := range results {
		lines := []string{fmt.Sprintf("%s matches the log at position %d.", r.Name, r.Position)}
		if r.Differences > 0 {
			differing += " " + r.Name
			lines[0] = fmt.Sprintf("%s differs from the log at position %d. Rows that differ: %d.", r.Name, r.Position, r.Differences)
		}
		for _, example := range r.Examples {
			lines = append(lines, "  "+example)
		}
		if err := c.print(stdio, r, lines...); err != nil {
			return err
		}
	}
	if differing != "" {
		return fmt.Errorf("not every projection matches the log; run `onceward projections rebuild%s`", differing)
	}
	return nil
}
