package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheCollectorsTargetFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	ctx, cancel := context.WithCancel(t.Context())
	var pacing sync.WaitGroup
	defer pacing.Wait()
	defer cancel()
	pacing.Go(func() { tuneGC(ctx) })
	settlesAt := func(percent uint64) {
		require.Eventually(t, func() bool {
			runtime.GC()
			target := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(target)
			return target[0].Value.Uint64() == percent
		}, time.Minute, time.Millisecond)
	}

	live := make([]byte, minHeapGoal)
	settlesAt(leastGrowth)
	runtime.KeepAlive(live)
	settlesAt(mostGrowth)
}
