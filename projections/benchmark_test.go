package projections_test

import (
	"flag"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections/calls"
	"github.com/onceward/onceward/test/pgtest"
)

var (
	benchmarkCalls = flag.Int("calls", 100_000, "how many calls the benchmarks' log holds")
	benchmarkTurn  = flag.Int("turn", 100, "how many calls each of its turns holds")
)

func BenchmarkSQLite(b *testing.B)   { benchmark(b, openSite(b, "")) }
func BenchmarkPostgres(b *testing.B) { benchmark(b, openSite(b, pgtest.URL(b))) }

func benchmark(b *testing.B, s site) {
	newHistory(b, s.Store.Log, 1).bustle(*benchmarkCalls, *benchmarkTurn, false)
	set, head := s.OfflineProjections(zerolog.Nop()), must(s.Store.Log.Head(b.Context()))
	b.Run("rebuild", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			require.NoError(b, set.Rebuild(b.Context(), access.Server()))
			require.NoError(b, set.CatchUp(b.Context()))
		}
		b.ReportMetric(float64(head)*float64(b.N)/b.Elapsed().Seconds(), "events/s")
	})
	for name, filter := range map[string]api.CallFilter{
		"all":            {},
		"user":           {User: "user7", Tool: "read", State: onceward.Settled, Outcome: onceward.Failed},
		"oldest turn":    {Turn: "busy0-0"},
		"never together": {User: "user7", Tool: "read", State: onceward.Settled, Outcome: onceward.Succeeded},
		"none so recent": {Since: time.Now()},
	} {
		b.Run("page/"+name, func(b *testing.B) {
			require.NoError(b, set.CatchUp(b.Context()))
			for b.Loop() {
				must(calls.NewView(set).List(b.Context(), access.Server(), filter, api.Paging{}))
			}
		})
	}
}
