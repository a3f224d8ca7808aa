package postgres

import (
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
)

// clock runs the database's time forward on this machine's monotonic clock.
type clock struct{ latest atomic.Pointer[reading] }

// reading is the database's time at a moment of this machine's.
type reading struct{ database, local time.Time }

func (r *reading) at(local time.Time) time.Time { return r.database.Add(local.Sub(r.local)) }

func (c *clock) Now() onceward.Instant { return onceward.InstantOf(c.latest.Load().at(time.Now())) }

// correct takes in a time that the database read between asked and answered. It
// moves the clock only as far as that proves it wrong, so a slow answer does no harm.
func (c *clock) correct(database, asked, answered time.Time) {
	next := reading{database: database, local: answered}
	if previous := c.latest.Load(); previous != nil {
		ahead := previous.at(answered).Sub(database)
		next.database = database.Add(min(max(ahead, 0), answered.Sub(asked)))
	}
	c.latest.Store(&next)
}
