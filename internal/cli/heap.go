package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// minHeapGoal is how large the heap may grow between collections, however little of it is live.
	minHeapGoal             = 256 << 20
	leastGrowth, mostGrowth = 25, 600 // percent
)

// tuneGC sets the collector's target from the live heap after each collection,
// until ctx ends, unless the operator has set GOGC. No one percentage suits a server: a
// busy one keeps little and allocates fast, and one with many idle desktops the reverse.
func tuneGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for growth := 0; ctx.Err() == nil; {
		collected := nextGC()
		metrics.Read(samples)
		live := int(max(1, samples[0].Value.Uint64()+samples[1].Value.Uint64()))
		if wanted := min(mostGrowth, max(leastGrowth, 100*(minHeapGoal-live)/live)); wanted != growth {
			growth = wanted
			debug.SetGCPercent(growth)
		}
		select {
		case <-collected:
		case <-ctx.Done():
		}
	}
}

// nextGC is closed when the collector has next run. A timer would be too
// late for a burst of large requests, whose memory the old percentage would multiply.
func nextGC() <-chan struct{} {
	collected := make(chan struct{})
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { close(c) }, collected) // an object with no pointer could share its slot, and live on
	return collected
}
