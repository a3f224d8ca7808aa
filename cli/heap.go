package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// roomyHeap is how large the heap may grow between collections, however little of it is live.
	roomyHeap               = 256 << 20
	leastGrowth, mostGrowth = 25, 600 // percent
)

// paceCollector sets the collector's target from the live heap until ctx ends,
// unless the operator has set GOGC. No one percentage suits a server: a busy one
// keeps little and allocates fast, and one with many idle desktops the reverse.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for growth := 0; ctx.Err() == nil; {
		metrics.Read(samples)
		live := int(max(1, samples[0].Value.Uint64()+samples[1].Value.Uint64()))
		if wanted := min(mostGrowth, max(leastGrowth, 100*(roomyHeap-live)/live)); wanted != growth {
			growth = wanted
			debug.SetGCPercent(growth)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}
