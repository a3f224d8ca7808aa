package conformance

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// Benchmark times the paths on which a node's speed rests, in an empty store.
func Benchmark(b *testing.B, s store.Store) {
	for _, batch := range []int{1, 32, 256} {
		b.Run(fmt.Sprint("calls in batches of ", batch), func(b *testing.B) {
			for b.Loop() {
				appendCalls(b, s.Log, batch)
			}
			b.ReportMetric(float64(b.N*batch)/b.Elapsed().Seconds(), "calls/s")
		})
	}
	b.Run("read all", func(b *testing.B) {
		appendCalls(b, s.Log, 256)
		read := 0
		for after := events.Position(0); b.Loop(); {
			page, err := s.Log.ReadAll(b.Context(), after, 1000)
			require.NoError(b, err)
			if read, after = read+len(page), 0; len(page) > 0 {
				after = page[len(page)-1].Position
			}
		}
		b.ReportMetric(float64(read)/b.Elapsed().Seconds(), "events/s")
	})
	b.Run("read a missing stream", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Log.ReadStream(b.Context(), events.Turns.Stream(rand.Text()), 0, 1000)
			require.NoError(b, err)
		}
	})
	b.Run("head", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Log.Head(b.Context())
			require.NoError(b, err)
		}
	})
}

// appendCalls appends the submit, claim and result of count calls, each in a turn of its own.
func appendCalls(b *testing.B, log store.Log, count int) {
	body, sealed := make([]byte, 220), make([]byte, 260)
	streams := make([]events.Stream, count)
	for i := range streams {
		streams[i] = events.Turns.Stream(rand.Text())
	}
	for _, step := range []struct{ expected, events, payloads int }{{0, 2, 1}, {2, 1, 0}, {3, 1, 1}} {
		batch := make([]store.Append, count)
		for i, stream := range streams {
			batch[i] = Entry(stream, int64(step.expected), step.events)
			for j := range step.events {
				batch[i].Records[j].JSON = body
			}
			for range step.payloads {
				batch[i].Payloads = append(batch[i].Payloads, Payload(fmt.Sprint("user", i%64), sealed))
			}
		}
		Commit(b, log, batch...)
	}
}
