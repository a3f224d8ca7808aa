// Package activity is the projection of outcomes and latency over time. It
// counts settlements by the minute and by the hour, so a chart costs the same
// however many calls it covers.
package activity

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

// Name is the projection's name.
const Name = "activity"

// Projection returns the definition of the view.
func Projection() projections.Projection {
	return projections.Projection{Name: Name, Version: 1, Tables: []projections.Table{openTable(), minutes().table, hours().table}, Apply: apply}
}

func outcomes() [4]onceward.Outcome {
	return [...]onceward.Outcome{onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown}
}

// counts are those of each outcome, then those of each bucket of latency.
type counts [4 + buckets]int64

func (c *counts) add(other *counts) {
	for i, n := range other {
		c[i] += n
	}
}

// scanCounts reads a time, and the counts that follow it.
func scanCounts(rows *sql.Rows) (start int64, c *counts, err error) {
	c = &counts{}
	into := append(make([]any, 0, len(c)+1), &start)
	for i := range c {
		into = append(into, &c[i])
	}
	err = rows.Scan(into...)
	return start, c, err
}

// grain is a table with a row for each period of one width in which a call was settled.
type grain struct {
	table projections.Table
	width onceward.Millis
}

func minutes() grain { return newGrain("minutes", onceward.Minute) }
func hours() grain   { return newGrain("hours", onceward.Hour) }

func newGrain(name string, width onceward.Millis) grain {
	columns := []string{"start"}
	for _, outcome := range outcomes() {
		columns = append(columns, string(outcome))
	}
	for bucket := range buckets {
		columns = append(columns, fmt.Sprint("latency_", bucket))
	}
	return grain{projections.Table{Name: name, Columns: projections.Integers(columns...)}, width}
}

// openTable has the time of submit of each call that is not settled.
func openTable() projections.Table {
	return projections.Table{Name: "open", Columns: append(projections.Texts("id"), projections.Integers("submitted")...)}
}

type callID struct {
	stream events.Stream
	key    string
}

func (c callID) String() string {
	_, turn := c.stream.Split()
	return onceward.CallID(turn, c.key)
}

// tally is a batch's settlements, by the minute.
type tally map[int64]*counts

func (t tally) count(e *events.Event, submitted onceward.Instant) {
	minute := int64(e.Time) - int64(e.Time)%int64(onceward.Minute)
	if t[minute] == nil {
		t[minute] = &counts{}
	}
	known := outcomes()
	if i := slices.Index(known[:], e.Data.(*events.CallSettled).Outcome); i >= 0 {
		t[minute][i]++
	}
	t[minute][len(known)+bucketOf(e.Time.Sub(submitted))]++
}

func apply(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
	settled, open, older := tally{}, map[callID]onceward.Instant{}, map[string]*events.Event{}
	for i := range batch {
		switch e := &batch[i]; data := e.Data.(type) {
		case *events.CallSubmitted:
			open[callID{e.Stream, data.Key}] = e.Time
		case *events.CallSettled:
			id := callID{e.Stream, data.Key}
			if submitted, here := open[id]; here {
				settled.count(e, submitted)
				delete(open, id)
			} else {
				older[id.String()] = e
			}
		}
	}
	ids := projections.Keys(older)
	err := tx.Get(ctx, openTable(), "id", ids, func(rows *sql.Rows) error {
		var (
			id        string
			submitted int64
		)
		if err := rows.Scan(&id, &submitted); err != nil {
			return err
		}
		settled.count(older[id], onceward.Instant(submitted))
		return nil
	})
	if err != nil {
		return err
	}
	if err := tx.Delete(ctx, openTable(), ids); err != nil {
		return err
	}
	var values []any
	for id, submitted := range open {
		values = append(values, id.String(), int64(submitted))
	}
	if err := tx.Insert(ctx, openTable(), values); err != nil {
		return err
	}
	if err := minutes().add(ctx, tx, settled); err != nil {
		return err
	}
	return hours().add(ctx, tx, settled)
}

func (g grain) add(ctx context.Context, tx *projections.Tx, settled tally) error {
	sums := tally{}
	for minute, c := range settled {
		start := minute - minute%int64(g.width)
		if sums[start] == nil {
			sums[start] = &counts{}
		}
		sums[start].add(c)
	}
	err := tx.Get(ctx, g.table, "start", projections.Keys(sums), func(rows *sql.Rows) error {
		start, stored, err := scanCounts(rows)
		if err == nil {
			sums[start].add(stored)
		}
		return err
	})
	if err != nil {
		return err
	}
	var values []any
	for start, c := range sums {
		values = append(values, start)
		for _, n := range c {
			values = append(values, n)
		}
	}
	return tx.Put(ctx, g.table, values)
}
