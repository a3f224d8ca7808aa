package activity

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections"
)

// MaxPoints is the longest series.
const MaxPoints = 2000

// View reads the projection.
type View struct{ set *projections.Set }

// NewView returns the view of a Set that has the Projection.
func NewView(set *projections.Set) View { return View{set} }

// Point is the calls that were settled in one step of time.
type Point struct {
	Start time.Time
	Counts
}

// Series returns a point for every step, empty ones too, from the one that holds
// from to the one that holds to. The step is whole minutes, and whole hours are
// cheaper. Steps are counted from the Unix epoch, so days begin at midnight UTC.
func (v View) Series(ctx context.Context, who access.Caller, from, to time.Time, step time.Duration) ([]Point, error) {
	if err := who.May(access.Audit); err != nil {
		return nil, err
	}
	if step <= 0 || step%time.Minute != 0 || from.UnixMilli() < 0 || to.Before(from) || to.Sub(from)/step >= MaxPoints {
		return nil, onceward.Refuse(onceward.CodeInvalid, "a series runs forward from 1970 or later, in at most %d steps of whole minutes", MaxPoints)
	}
	g, width := minutes(), step.Milliseconds()
	if step%time.Hour == 0 {
		g = hours()
	}
	first, last := from.UnixMilli()/width, to.UnixMilli()/width
	var totals tally
	err := v.set.Read(ctx, Name, func(tx *projections.Tx) error {
		totals = tally{}
		query := fmt.Sprintf(`SELECT start, counts FROM %s WHERE start >= $1 AND start < $2`, tx.Table(g.table))
		return tx.Each(ctx, query, []any{first * width, (last + 1) * width}, func(rows *sql.Rows) error { return totals.scan(rows, onceward.Millis(width)) })
	})
	if err != nil {
		return nil, err
	}
	points := make([]Point, last-first+1)
	for i := range points {
		start := (first + int64(i)) * width
		points[i] = Point{time.UnixMilli(start).UTC(), Counts{}.add(totals[start])}
	}
	return points, nil
}
