package postgres

import (
	"context"
	"time"
)

// wallClock is the database server's time of day, which is the same for every node.
type wallClock struct{ pool *pool }

func (c wallClock) Read(ctx context.Context) (now time.Time, err error) {
	err = c.pool.row(ctx, `SELECT clock_timestamp()`, nil, &now)
	return now, err
}
