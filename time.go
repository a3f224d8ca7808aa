package onceward

import "time"

// Millis is a duration in whole milliseconds, the unit of the log and the wire.
type Millis int64

// Common durations.
const (
	Second Millis = 1000
	Minute        = 60 * Second
	Hour          = 60 * Minute
)

// MillisOf rounds d toward zero.
func MillisOf(d time.Duration) Millis { return Millis(d.Milliseconds()) }

// Duration converts m for package time.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Instant is a time on the broker's clock, in milliseconds since the Unix
// epoch. Zero means "not set".
type Instant int64

// InstantOf rounds t down to the millisecond.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMilli()) }

// Time converts i for package time, in UTC. Zero becomes the zero time.
func (i Instant) Time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(i)).UTC()
}

// Add returns the instant m after i.
func (i Instant) Add(m Millis) Instant { return i + Instant(m) }

// Sub returns the time from earlier to i.
func (i Instant) Sub(earlier Instant) Millis { return Millis(i - earlier) }
