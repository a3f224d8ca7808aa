package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

type contender struct {
	name  string
	start func(b *testing.B, inFlight int) system
}

var (
	peers = []contender{
		{"Rows in PostgreSQL", rows},
		{"NATS JetStream", jetStream},
		{"River", riverTuned},
		{"DBOS", dbosQueue},
	}
	onSQLite   = contender{"Onceward on SQLite", func(b *testing.B, _ int) system { return fleet(b, e2e.Serve(b)) }}
	onPostgres = contender{"Onceward on PostgreSQL", func(b *testing.B, _ int) system { return fleet(b, e2e.Serve(b, e2e.Postgres(postgres(b))...)) }}
	plainHTTP  = contender{"Onceward on SQLite, plain HTTP", func(b *testing.B, _ int) system { return fleet(b, e2e.Serve(b), client.WithPlainHTTP()) }}
	slowDisk   = contender{"Onceward on SQLite, 2 ms added to each sync", func(b *testing.B, _ int) system {
		return fleet(b, e2e.StartServer(b, e2e.Command{Program: withSlowSyncs(b), Args: []string{"serve"}}))
	}}
)

// measure starts the contender afresh, and stops it before the next one starts.
func (c contender) measure(b *testing.B, inFlight int) (r result) {
	b.Run(fmt.Sprintf("%s/%d", c.name, inFlight), func(b *testing.B) { r = hold(c.start(b, inFlight), inFlight) })
	return r
}

func bestRate(b *testing.B) (best float64) {
	for _, peer := range peers {
		rate := peer.measure(b, busy).rate
		note(peer.name+", 256 in flight", "%.0f calls/s", rate)
		best = max(best, rate)
	}
	return best
}

func bestLatency(b *testing.B) time.Duration {
	best := time.Hour
	for _, peer := range peers {
		latency := peer.measure(b, 1).latency
		note(peer.name+", 1 in flight", "%s", latency)
		best = min(best, latency.quantile(0.5))
	}
	return best
}

// BenchmarkHeadline ends its report with the ratio of calls a second on SQLite to those of the fastest peer.
func BenchmarkHeadline(b *testing.B) {
	best, rate := bestRate(b), onSQLite.measure(b, busy).rate
	note(onSQLite.name+", 256 in flight", "%.0f calls/s", rate)
	report = append(report, fmt.Sprintf("ratio %.2f", rate/best))
}

func BenchmarkRate(b *testing.B) {
	best := bestRate(b)
	var first float64
	for _, c := range []contender{onSQLite, onPostgres, plainHTTP, slowDisk} {
		rate := c.measure(b, busy).rate
		first = cmp.Or(first, rate)
		note(c.name+", 256 in flight", "%.0f calls/s: %.2fx the fastest peer, %.0f%% of the first", rate, rate/best, 100*rate/first)
	}
}

func BenchmarkLatency(b *testing.B) {
	best := bestLatency(b)
	for _, c := range []contender{onSQLite, onPostgres, plainHTTP} {
		latency := c.measure(b, 1).latency
		note(c.name+", 1 in flight", "%s: %.2fx the fastest peer's", latency, float64(latency.quantile(0.5))/float64(best))
	}
}

// withSlowSyncs returns a program that runs the unchanged binary, with strace delaying each of its syncs.
func withSlowSyncs(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "slow")
	check(os.WriteFile(path, fmt.Appendf(nil,
		"#!/bin/sh\nexec %q -D -f --seccomp-bpf -o /dev/null -e signal=none -e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_exit=2000 %q \"$@\"\n",
		need.Program(b, "strace"), e2e.Binary(b)), 0o700))
	return path
}
