// Package activity is the projection of results and latency over time. It counts
// settlements by the minute and by the hour, so a chart costs the same however many
// calls it covers. A call that is resolved later moves to the result that it came to.
package activity

import (
	"context"
	"database/sql"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

// Name is the projection's name.
const Name = "activity"

// Projection returns the definition of the view.
func Projection() projections.Projection {
	return projections.Projection{Name: Name, Version: 2, Tables: []projections.Table{openTable(), minutes().table, hours().table}, Apply: apply}
}

// Counts are of the calls that were settled in some period.
type Counts struct {
	// Outcomes counts each call as it is known now.
	Outcomes map[onceward.Outcome]int64 `json:"outcomes"`
	Latency  Histogram                  `json:"latency"`
}

func (c Counts) add(other Counts) Counts {
	if c.Outcomes == nil {
		c.Outcomes = map[onceward.Outcome]int64{}
	}
	for outcome, n := range other.Outcomes {
		if c.Outcomes[outcome] += n; c.Outcomes[outcome] == 0 {
			delete(c.Outcomes, outcome)
		}
	}
	c.Latency = c.Latency.Add(other.Latency)
	return c
}

// tally is counts by the start of their period.
type tally map[int64]Counts

func (t tally) add(at onceward.Instant, width onceward.Millis, c Counts) {
	start := int64(at) - int64(at)%int64(width)
	t[start] = t[start].add(c)
}

// scan adds a row of a grain's table.
func (t tally) scan(rows *sql.Rows, width onceward.Millis) error {
	var (
		start  onceward.Instant
		stored []byte
		counts Counts
	)
	if err := rows.Scan(&start, &stored); err != nil {
		return err
	}
	err := json.Unmarshal(stored, &counts)
	t.add(start, width, counts)
	return err
}

// grain is a table with a row for each period of one width in which a call was settled.
type grain struct {
	table projections.Table
	width onceward.Millis
}

func minutes() grain { return newGrain("minutes", onceward.Minute) }
func hours() grain   { return newGrain("hours", onceward.Hour) }

func newGrain(name string, width onceward.Millis) grain {
	return grain{projections.Table{Name: name, Columns: append(projections.Integers("start"), projections.Texts("counts")...)}, width}
}

// openTable has the calls that are open, each with the time of its submit, and those that await a resolution, with that of their settlement.
func openTable() projections.Table {
	return projections.Table{Name: "open", Columns: append(projections.Texts("id"), projections.Integers("since")...)}
}

func idOf(e *events.Event) string {
	_, turn := e.Stream.Split()
	return onceward.CallID(turn, e.Data.(events.CallData).CallKey())
}

func apply(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
	// open is the table's rows for the calls of this batch, and older those that earlier batches wrote.
	open, older := map[string]onceward.Instant{}, map[string]bool{}
	var ends []*events.Event
	for i := range batch {
		switch e := &batch[i]; e.Data.(type) {
		case *events.CallSubmitted:
			open[idOf(e)] = e.Time
		case *events.CallSettled, *events.CallResolved:
			ends = append(ends, e)
			if _, here := open[idOf(e)]; !here {
				older[idOf(e)] = true
			}
		}
	}
	ids := projections.Keys(older)
	err := tx.Get(ctx, openTable(), "id", ids, func(rows *sql.Rows) error {
		var (
			id    string
			since onceward.Instant
		)
		err := rows.Scan(&id, &since)
		open[id] = since
		return err
	})
	if err != nil {
		return err
	}
	byMinute := count(ends, open)
	var values []any
	for id, since := range open {
		values = append(values, id, int64(since))
	}
	if err := tx.Delete(ctx, openTable(), ids); err != nil {
		return err
	}
	if err := tx.Insert(ctx, openTable(), values); err != nil {
		return err
	}
	if err := minutes().add(ctx, tx, byMinute); err != nil {
		return err
	}
	return hours().add(ctx, tx, byMinute)
}

// count tallies settlements and resolutions, and moves open past them.
func count(ends []*events.Event, open map[string]onceward.Instant) tally {
	byMinute := tally{}
	for _, e := range ends {
		id := idOf(e)
		since, known := open[id]
		delete(open, id)
		switch data := e.Data.(type) {
		case *events.CallSettled:
			byMinute.add(e.Time, onceward.Minute, Counts{map[onceward.Outcome]int64{data.Outcome: 1}, HistogramOf(e.Time.Sub(since))})
			if data.Outcome == onceward.OutcomeUnknown && data.Report == nil {
				open[id] = e.Time
			}
		case *events.CallResolved:
			if result := data.Finding.Outcome(data.Report.Status); known && result != onceward.OutcomeUnknown {
				byMinute.add(since, onceward.Minute, Counts{Outcomes: map[onceward.Outcome]int64{onceward.OutcomeUnknown: -1, result: 1}})
			}
		}
	}
	return byMinute
}

func (g grain) add(ctx context.Context, tx *projections.Tx, byMinute tally) error {
	sums := tally{}
	for minute, c := range byMinute {
		sums.add(onceward.Instant(minute), g.width, c)
	}
	if err := tx.Get(ctx, g.table, "start", projections.Keys(sums), func(rows *sql.Rows) error { return sums.scan(rows, g.width) }); err != nil {
		return err
	}
	var values []any
	for start, c := range sums {
		encoded, err := json.Marshal(c, json.Deterministic(true))
		if err != nil {
			return err
		}
		values = append(values, start, string(encoded))
	}
	return tx.Put(ctx, g.table, values)
}
