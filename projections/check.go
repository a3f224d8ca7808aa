package projections

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

const maxExamples = 10

// Check replays the log into tables of its own, and compares each projection
// with them at one position, row by row. It also checks the store's index of streams.
// The server may be taking calls meanwhile.
// With no node, the live view is its checkpoint. progress is told how far the replay is.
func (s *Set) Check(ctx context.Context, who access.Caller, progress func(position, head events.Position)) ([]api.ProjectionCheck, error) {
	if err := who.May(access.Administer); err != nil {
		return nil, err
	}
	select {
	case s.checking <- struct{}{}:
		defer func() { <-s.checking }()
	default:
		return nil, onceward.Refuse(onceward.CodeLimitReached, "this node is already running a check; wait for it to end")
	}
	c := &check{Set: s, replayed: live.New()}
	defer c.cleanUp(context.WithoutCancel(ctx))
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	progress(0, c.head)
	err := s.replay(ctx, 0, c.head, func(b batch) error {
		c.replayed.Replay(b.until(c.heldAt).events)
		for i, g := range c.scratch {
			if _, err := s.registry.advance(ctx, s.projections[i+1], g, b); err != nil {
				return unavailable(err)
			}
		}
		progress(b.end(), c.head)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.compare(ctx)
}

type check struct {
	*Set
	head events.Position
	// held is what the live view held at heldAt.
	held     map[string]string
	heldAt   events.Position
	replayed *live.View
	// scratch has a generation for each projection in SQL.
	scratch []generation
}

func (c *check) prepare(ctx context.Context) (err error) {
	var view *live.View
	if c.node != nil {
		view = c.node.View()
	} else if view, err = c.loadLive(ctx, live.Name); err != nil {
		return err
	}
	if c.heldAt, c.held, err = view.Rows(); err != nil {
		return err
	}
	var all []generation
	if all, c.head, err = c.survey(ctx); err != nil {
		return err
	}
	if c.heldAt > c.head {
		return live.AheadOfLog(live.Name, c.heldAt, c.head)
	}
	if err := c.noneAhead(all, c.head); err != nil {
		return err
	}
	for _, p := range c.projections[1:] {
		g, err := c.registry.create(ctx, p, checking)
		if err != nil {
			return unavailable(err)
		}
		c.scratch = append(c.scratch, g)
	}
	return nil
}

func (c *check) cleanUp(ctx context.Context) {
	for _, g := range c.scratch {
		if err := c.registry.drop(ctx, g); err != nil {
			c.log.Warn().Err(err).Msg("could not drop the tables of a check; they will be dropped later")
		}
	}
}

func (c *check) compare(ctx context.Context) ([]api.ProjectionCheck, error) {
	_, want, err := c.replayed.Rows()
	if err != nil {
		return nil, err
	}
	inMemory := report{Name: live.Name, Position: int64(c.heldAt)}
	either := maps.Clone(want)
	maps.Copy(either, c.held)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		switch {
		case c.held[name] == "":
			inMemory.add("%s is missing", name)
		case want[name] == "":
			inMemory.add("%s is not in the log", name)
		case want[name] != c.held[name]:
			inMemory.add("%s differs", name)
		}
	}
	results := []api.ProjectionCheck{api.ProjectionCheck(inMemory)}
	for i, g := range c.scratch {
		var r report
		if err := c.Read(ctx, g.name, func(held *Tx) error {
			r = report{Name: g.name, Position: int64(held.Position)}
			return c.compareTables(ctx, c.projections[i+1], g, held, &r)
		}); err != nil {
			return nil, fmt.Errorf("projection %s: %w", g.name, err)
		}
		results = append(results, api.ProjectionCheck(r))
	}
	index, err := c.checkIndex(ctx, c.head)
	return append(results, index), err
}

// compareTables brings scratch to the very moment that held sees.
func (c *check) compareTables(ctx context.Context, p Projection, scratch generation, held *Tx, r *report) error {
	err := c.replay(ctx, c.head, held.Position, func(b batch) error {
		_, err := c.registry.advance(ctx, p, scratch, b)
		return err
	})
	if err != nil {
		return err
	}
	_, err = c.registry.snapshot(ctx, p, scratch, func(want *Tx) error {
		for _, table := range p.Tables {
			if err := r.compare(ctx, table, held, want); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errGone) {
		return errors.New("the check's own tables were dropped; run it again")
	}
	return err
}

type report api.ProjectionCheck

func (r *report) add(format string, args ...any) {
	if r.Differences++; len(r.Examples) < maxExamples {
		r.Examples = append(r.Examples, fmt.Sprintf(format, args...))
	}
}

// compare merges two tables in the order of their keys.
func (r *report) compare(ctx context.Context, table Table, heldIn, wantIn *Tx) error {
	held, want := openCursor(ctx, heldIn, table), openCursor(ctx, wantIn, table)
	defer held.close()
	defer want.close()
	for held.err == nil && want.err == nil && (held.row != nil || want.row != nil) {
		switch {
		case want.row == nil || held.row != nil && order(held.row[0], want.row[0]) < 0:
			r.add("%s: %#v is not in the log", table.Name, held.row[0])
			held.next()
		case held.row == nil || order(held.row[0], want.row[0]) > 0:
			r.add("%s: %#v is missing", table.Name, want.row[0])
			want.next()
		default:
			for i, column := range table.Columns {
				if order(held.row[i], want.row[i]) != 0 {
					r.add("%s: %#v differs in %s", table.Name, held.row[0], column.Name)
					break
				}
			}
			held.next()
			want.next()
		}
	}
	return errors.Join(held.err, want.err)
}

// cursor walks a table. row is nil at its end.
type cursor struct {
	rows      *sql.Rows
	row, into []any
	err       error
}

func openCursor(ctx context.Context, tx *Tx, table Table) *cursor {
	c := &cursor{row: make([]any, len(table.Columns))}
	for i := range c.row {
		c.into = append(c.into, &c.row[i])
	}
	if c.rows, c.err = tx.QueryContext(ctx, `SELECT * FROM `+tx.Table(table)+` ORDER BY 1`); c.err == nil { //nolint:rowserrcheck // next does
		c.next()
	}
	return c
}

func (c *cursor) next() {
	if c.rows.Next() {
		c.err = c.rows.Scan(c.into...)
	} else {
		c.row, c.err = nil, c.rows.Err()
	}
}

func (c *cursor) close() {
	if c.rows != nil {
		_ = c.rows.Close() // Only reading can fail.
	}
}

// order compares two values of one column.
func order(a, b any) int {
	switch a := a.(type) {
	case int64:
		b, _ := b.(int64)
		return cmp.Compare(a, b)
	case string:
		b, _ := b.(string)
		return cmp.Compare(a, b)
	default:
		x, _ := a.([]byte)
		y, _ := b.([]byte)
		return bytes.Compare(x, y)
	}
}
