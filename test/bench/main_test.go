// Package bench_test measures Onceward as users call it, beside its durable
// peers, in one run. It is a module of its own so that the peers are no
// dependency of the product. Run it with `make bench` on an idle machine.
package bench_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"time"
)

var (
	level  = flag.Duration("level", 8*time.Second, "how long to hold each level of load")
	rounds = flag.Int("rounds", 3, "how many times to measure each system beside its peers")
	scale  = flag.Float64("scale", 1, "the share of each stated size to use, for a quick trial")
)

// report is printed when every benchmark has run.
var report []string

func TestMain(m *testing.M) {
	// The load, and the peers that run in this process, should not pay for a tiny heap.
	debug.SetGCPercent(400)
	code := m.Run()
	for _, line := range report {
		fmt.Println(line)
	}
	os.Exit(code)
}

func note(measure, format string, args ...any) {
	line := fmt.Sprintf("%-58s "+format, append([]any{measure}, args...)...)
	fmt.Fprintln(os.Stderr, line)
	report = append(report, line)
}

func scaled(size int) int { return max(1, int(float64(size)**scale)) }

// samples are durations of one kind.
type samples []time.Duration

func (s samples) quantile(q float64) time.Duration {
	slices.Sort(s)
	return s[int(q*float64(len(s)-1))]
}

func (s samples) String() string {
	return fmt.Sprintf("p50 %s, p99 %s (n=%d)", millis(s.quantile(0.5)), millis(s.quantile(0.99)), len(s))
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// sample times do, n times over.
func sample(n int, do func(i int)) samples {
	taken := make(samples, n)
	for i := range taken {
		taken[i] = timed(func() { do(i) })
	}
	return taken
}

// must ends the run on an error: a figure that left failures out would mislead.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
