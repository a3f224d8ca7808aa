package simulation

import (
	"flag"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"testing/cryptotest"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed to run")
	seedCount = flag.Uint64("seeds", 0, "how many seeds to run (default 50, or 1,000 if CI=true)")
)

func TestMain(m *testing.M) {
	// On one processor, with no collector to interrupt them, the goroutines that a
	// step wakes run in a fixed order. Garbage is collected between runs.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(1 << 30)
	os.Exit(m.Run())
}

func seeds() uint64 {
	switch {
	case *seedCount > 0:
		return *seedCount
	case os.Getenv("CI") == "true":
		return 1000
	default:
		return 50
	}
}

func run(t *testing.T, seed uint64) (h *history) {
	if seed%8 == 0 {
		runtime.GC()
	}
	synctest.Test(t, func(t *testing.T) {
		cryptotest.SetGlobalRandom(t, seed)
		h = simulate(t.Context(), seed)
	})
	return h
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	totals := map[string]int{}
	for i := range seeds() {
		seed := *firstSeed + i
		h := run(t, seed)
		if h.violation != "" || seeds() == 1 {
			t.Logf("the story of seed %d:\n%s", seed, h)
		}
		require.Empty(t, h.violation, "seed %d; repeat it with -run Promises -first %[1]d -seeds 1", seed)
		for what, count := range h.counts {
			totals[what] += count
		}
	}
	for _, what := range slices.Sorted(maps.Keys(totals)) {
		t.Logf("%10d %s", totals[what], what)
	}
	if seeds() >= 1000 {
		for _, what := range mustHappen() {
			assert.Positive(t, totals[what], "no run came to %q, so the simulation proves nothing about it", what)
		}
	}
}

func mustHappen() []string {
	return []string{
		"node crash", "desktop crash", "sleep", "partition", "skew", "clock step", "full disk", "lost request", "duplicate", "unknown commit", "late commit",
		"succeeded/", "failed/", "failed/timed_out", "not_started/offline", "not_started/not_responding", "not_started/chat_not_open",
		"not_started/declined", "not_started/approval_expired", "not_started/stopped", "not_started/turn_ended", "not_started/device_revoked",
		"not_started/out_of_time", "not_started/busy", "not_started/refused_by_device", "outcome_unknown/lease_lapsed",
		"outcome_unknown/stopped", "outcome_unknown/device_revoked", "outcome_unknown/out_of_time", "outcome_unknown/interrupted",
		"resolved/never_started", "resolved/finished", "resolved/interrupted", "call.handed_over",
		"call.assessed", "call.returned", "call.left_running", "call.stop_requested", "call.leftovers_ended", "slot.followed", "slot.status_read",
		"released/call_over", "released/execution_settled", "released/released", "released/timed_out", "released/forced",
	}
}
