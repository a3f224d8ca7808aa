package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/test/e2e"
)

const (
	// erasedCalls is how many calls each erasure or retention pass removes.
	erasedCalls = 100
	// ageGap lies between the calls that one retention pass removes and the next. A server restarts in half of it.
	ageGap = 6 * time.Second
)

// BenchmarkErasure removes the content of 100 calls from a small store and from a large one.
func BenchmarkErasure(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { compareRemovals(b, *rounds, func(*testing.B) []string { return nil }) })
	b.Run("PostgreSQL", func(b *testing.B) {
		compareRemovals(b, 1, func(b *testing.B) []string { return e2e.Postgres(postgres(b)) })
	})
}

func compareRemovals(b *testing.B, rounds int, store func(*testing.B) []string) {
	note(b.Name(), "")
	var erasures, passes [2]figures
	for i, calls := range []int{10_000, scaled(1_000_000)} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) { erasures[i], passes[i] = removals(b, e2e.Serve(b, store(b)...), calls, rounds) })
		note(fmt.Sprintf("With %d calls stored", calls), "an erasure %s ms, a retention pass %s ms", erasures[i].format("%.0f"), passes[i].format("%.0f"))
	}
	note("The large store to the small", "an erasure %.1fx, a retention pass %.1fx", erasures[1].median()/erasures[0].median(), passes[1].median()/passes[0].median())
}

// removals fills a store, with each erased user's calls spread evenly through it, and returns the milliseconds that each removal takes.
func removals(b *testing.B, s *e2e.Server, calls, rounds int) (erasures, passes figures) {
	everyone := fleet(b, s)
	var cutoffs []time.Time
	var victims []system
	var oldest []string // a call of each age
	for i := range rounds {
		makeCalls(everyone, erasedCalls)
		oldest, cutoffs = append(oldest, firstPage(b, s, api.CallFilter{})[0].ID), append(cutoffs, time.Now())
		time.Sleep(ageGap)
		d := register(b, s, s.URL, fmt.Sprint("erased-", i))
		d.serve(b, echo)
		victims = append(victims, callers(b, s, []device{d}))
	}
	for range erasedCalls {
		makeCalls(everyone, calls/erasedCalls)
		for _, call := range victims {
			call(0)
		}
	}
	for i := range rounds {
		erasures = append(erasures, nextRemoval(b, s, func() { must(s.Admin.Erase(b.Context(), fmt.Sprint("erased-", i))) }))
		requireErased(b, s, firstPage(b, s, api.CallFilter{User: fmt.Sprint("erased-", i)})[erasedCalls/2].ID)
	}
	for i, cutoff := range cutoffs {
		if i > 0 { // passes are a tenth of the period apart
			time.Sleep(time.Since(cutoff) / 8)
		}
		passes = append(passes, nextRemoval(b, s, func() { s.Restart("--retention", time.Since(cutoff).Round(time.Millisecond).String()) }))
		s.Restart("--retention", "1000h")
		requireErased(b, s, oldest[i])
	}
	return erasures, passes
}

func requireErased(b *testing.B, s *e2e.Server, call string) {
	require.True(b, must(s.Admin.Call(b.Context(), call, 0)).Settlement.Erased)
}

// nextRemoval returns the milliseconds between the two events of the removal that begin causes.
func nextRemoval(b *testing.B, s *e2e.Server, begin func()) float64 {
	head := must(s.Admin.Projections(b.Context()))[0].Head
	begin()
	var requested api.LogEvent
	for event, err := range s.Admin.Events(b.Context(), head) {
		switch must(event, err).Type {
		case new(events.ErasureRequested).Type():
			requested = event
		case new(events.ErasureFinished).Type():
			return event.Time.Sub(requested.Time).Seconds() * 1000
		}
	}
	panic("the stream of events ended")
}
