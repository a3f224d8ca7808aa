package bench_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

var systems = flag.String("systems", "", "a pattern for the names of the systems to measure, for a quick trial")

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
	onTwoNodes = contender{"Onceward on PostgreSQL, two nodes", twoNodes}
	plainHTTP  = contender{"Onceward on SQLite, plain HTTP", func(b *testing.B, _ int) system { return fleet(b, e2e.Serve(b), client.WithPlainHTTP()) }}
	overMCP    = contender{"A file read over MCP, by the whole desktop", func(b *testing.B, _ int) system { return fileReads(b, e2e.Serve(b)) }}
	slowDisk   = contender{"Onceward on SQLite, 2 ms added to each commit", slowCommits}
	traced     = contender{"Onceward on SQLite, each sync held 2 ms by strace", slowSyncs}
)

func chosen(all []contender) []contender {
	pattern := regexp.MustCompile(*systems)
	return slices.DeleteFunc(slices.Clone(all), func(c contender) bool { return !pattern.MatchString(c.name) })
}

// A comparison is one measure of every system.
type comparison struct {
	inFlight int
	figure   func(result) float64
	best     func([]float64) float64
	verb     string
	unit     string
}

var (
	byRate    = comparison{busy, func(r result) float64 { return r.rate }, slices.Max[[]float64], "%.0f", "calls/s"}
	byLatency = comparison{1, func(r result) float64 { return r.latency.quantile(0.5).Seconds() * 1000 }, slices.Min[[]float64], "%.2f", "ms at p50"}
)

// run measures the peers and ours in turns, each started afresh. It returns the ratio of the last to the best peer of each round.
func (c comparison) run(b *testing.B, rounds int, ours ...contender) (ratios figures) {
	others := chosen(peers)
	all := slices.Concat(others, chosen(ours))
	var measures []func() float64
	for _, each := range all {
		measures = append(measures, func() (figure float64) {
			b.Run(each.name, func(b *testing.B) { figure = c.figure(hold(each.start(b, c.inFlight), c.inFlight)) })
			return figure
		})
	}
	taken := inTurns(rounds, measures...)
	for i, each := range all {
		line := taken[i].format(c.verb) + " " + c.unit
		if len(others) > 0 && i >= len(others) {
			ratios = taken[i].over(bestOf(taken[:len(others)], c.best))
			line += ": " + ratios.format("%.2fx") + " the best peer's"
		}
		note(fmt.Sprintf("%s, %d in flight", each.name, c.inFlight), "%s", line)
	}
	return ratios
}

// BenchmarkHeadline ends its report with the ratio of calls a second on SQLite to those of the fastest peer.
func BenchmarkHeadline(b *testing.B) {
	ratio := byRate.run(b, 1, onSQLite).median()
	report = append(report, fmt.Sprintf("ratio %.2f", ratio))
}

func BenchmarkRate(b *testing.B) {
	byRate.run(b, *rounds, onSQLite, onPostgres, onTwoNodes, overMCP, plainHTTP, slowDisk, traced)
}

func BenchmarkLatency(b *testing.B) {
	byLatency.run(b, *rounds, onSQLite, onPostgres, overMCP, plainHTTP)
}
