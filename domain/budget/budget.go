// Package budget is the arithmetic of a call's time budget. Server and desktop
// both use it, so that every hop hands on what is left and no wait counts twice.
package budget

import "github.com/onceward/onceward"

const (
	// A wait under noiseCap and under 1/noiseShare of the budget is not charged.
	noiseCap   = 100
	noiseShare = 16
	// Time left under floorCap and under 1/floorShare of the budget starts nothing.
	floorCap   = 100
	floorShare = 8
	// A runner keeps reserveCap, or 1/reserveShare of its time if less, for its report.
	reserveCap   = 1000
	reserveShare = 8
)

// Budget is the time that a hop was handed for one call.
type Budget struct {
	Total onceward.Millis
	// MinTime is the least time in which the call is worth starting. Zero means any.
	MinTime onceward.Millis
}

// Left returns the time that remains after all waiting so far, never below zero.
func (b Budget) Left(waited onceward.Millis) onceward.Millis {
	if waited < b.noise() {
		return b.Total
	}
	return max(0, b.Total-waited)
}

// CanStart reports whether enough is left after waited to begin the call.
func (b Budget) CanStart(waited onceward.Millis) bool {
	return b.Left(waited) >= b.least()
}

// TooLate returns the shortest wait after which CanStart is false.
func (b Budget) TooLate() onceward.Millis {
	if !b.CanStart(0) {
		return 0
	}
	return max(b.noise(), b.Total-b.least()+1)
}

func (b Budget) noise() onceward.Millis { return min(noiseCap, ceilDiv(b.Total, noiseShare)) }

func (b Budget) least() onceward.Millis {
	return max(1, b.MinTime, min(floorCap, ceilDiv(b.Total, floorShare)))
}

// Reserve returns the part of left that a runner keeps back, so that its own
// report arrives before the server's deadline.
func Reserve(left onceward.Millis) onceward.Millis { return min(reserveCap, left/reserveShare) }

// StopAfter returns how long a runner that was handed left lets the action run.
func StopAfter(left onceward.Millis) onceward.Millis { return left - Reserve(left) }

func ceilDiv(m, by onceward.Millis) onceward.Millis { return (m + by - 1) / by }
