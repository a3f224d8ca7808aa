package bench_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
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
	slowDisk   = contender{"Onceward on SQLite, 2 ms added to each commit", slowCommits}
	traced     = contender{"Onceward on SQLite, each sync held 2 ms by strace", slowSyncs}
)

// measure starts the contender afresh, and stops it before the next one starts.
func (c contender) measure(b *testing.B, inFlight int) (r result) {
	b.Run(fmt.Sprintf("%s/%d", c.name, inFlight), func(b *testing.B) { r = hold(c.start(b, inFlight), inFlight) })
	return r
}

// race measures the peers and then ours, that many times over, and returns each one's middle
// result by calls a second. Taking turns spreads the machine's drift over them all.
func race(b *testing.B, rounds, inFlight int, ours ...contender) (ofPeers, ofOurs []result) {
	all := slices.Concat(peers, ours)
	results := make([][]result, len(all))
	for range rounds {
		for i, c := range all {
			results[i] = append(results[i], c.measure(b, inFlight))
		}
	}
	middles := make([]result, len(all))
	for i, each := range results {
		slices.SortFunc(each, func(a, b result) int { return cmp.Compare(a.rate, b.rate) })
		middles[i] = each[rounds/2]
	}
	return middles[:len(peers)], middles[len(peers):]
}

func bestRate(ofPeers []result) (best float64) {
	for i, r := range ofPeers {
		note(peers[i].name+", 256 in flight", "%.0f calls/s", r.rate)
		best = max(best, r.rate)
	}
	return best
}

func bestLatency(ofPeers []result) time.Duration {
	best := time.Hour
	for i, r := range ofPeers {
		note(peers[i].name+", 1 in flight", "%s", r.latency)
		best = min(best, r.latency.quantile(0.5))
	}
	return best
}

// BenchmarkHeadline ends its report with the ratio of calls a second on SQLite to those of the fastest peer.
func BenchmarkHeadline(b *testing.B) {
	ofPeers, ours := race(b, 1, busy, onSQLite)
	best, rate := bestRate(ofPeers), ours[0].rate
	note(onSQLite.name+", 256 in flight", "%.0f calls/s", rate)
	report = append(report, fmt.Sprintf("ratio %.2f", rate/best))
}

func BenchmarkRate(b *testing.B) {
	contenders := []contender{onSQLite, slowDisk, traced, onPostgres, plainHTTP}
	ofPeers, ours := race(b, *rounds, busy, contenders...)
	best := bestRate(ofPeers)
	for i, r := range ours {
		note(contenders[i].name+", 256 in flight", "%.0f calls/s: %.2fx the fastest peer, %.0f%% of the first", r.rate, r.rate/best, 100*r.rate/ours[0].rate)
	}
}

func BenchmarkLatency(b *testing.B) {
	contenders := []contender{onSQLite, onPostgres, plainHTTP}
	ofPeers, ours := race(b, *rounds, 1, contenders...)
	best := bestLatency(ofPeers)
	for i, r := range ours {
		note(contenders[i].name+", 1 in flight", "%s: %.2fx the fastest peer's", r.latency, float64(r.latency.quantile(0.5))/float64(best))
	}
}
