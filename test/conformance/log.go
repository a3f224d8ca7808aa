package conformance

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/wake"
)

func emptyLog(t *testing.T, s store.Store) {
	head, err := s.Log.Head(t.Context())
	require.NoError(t, err)
	assert.Zero(t, head)
	last, err := s.Log.Last(t.Context(), "turn-a")
	require.NoError(t, err)
	assert.Zero(t, last)
	stream, err := s.Log.ReadStream(t.Context(), "turn-a", 0, 10)
	require.NoError(t, err)
	assert.Empty(t, stream)
	assert.Empty(t, ReadAll(t, s.Log))
	assert.Empty(t, s.Log.Append(t.Context(), nil))
}

func anyBytes(t *testing.T, s store.Store) {
	// Names that differ only in case, spacing or normal form are different streams.
	for _, name := range []string{"a", "A", "a ", "\u00e9", "e\u0301", `'";--\%_{,}$1?`, "NULL", "🙂\n"} {
		entry := Entry(events.Turns.Stream(name), 0, 1)
		r := &entry.Records[0]
		r.Schema, r.Actor, r.Cause = 7, "key:"+name, name
		r.Trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		r.JSON = []byte(`{"z": 9007199254740993, "a":"\u0000\ud800<", "a":1.0e2}`)
		entry.Payloads = []store.Payload{Payload(name, everyByte())}
		position := Commit(t, s.Log, entry)

		want := *r
		want.Position = position
		stream, err := s.Log.ReadStream(t.Context(), entry.Stream, 0, math.MaxInt)
		require.NoError(t, err)
		assert.Equal(t, []events.Record{want}, stream)
		payload, err := s.Payloads.Get(t.Context(), entry.Payloads[0].ID)
		require.NoError(t, err)
		assert.Equal(t, entry.Payloads[0], payload)
	}
}

func conflicts(t *testing.T, s store.Store) {
	Commit(t, s.Log, Entry("turn-new", 0, 1), Entry("turn-behind", 0, 2), Entry("turn-ahead", 0, 1))
	before, good := ReadAll(t, s.Log), Entry("turn-good", 0, 2)
	answers := s.Log.Append(t.Context(), []store.Append{
		Entry("turn-new", 0, 1), Entry("turn-behind", 1, 3), Entry("turn-ahead", 2, 1), Entry("turn-missing", 1, 1), good,
	})
	for _, answer := range answers[:4] {
		assert.ErrorIs(t, answer.Err, store.ErrConflict)
	}
	require.NoError(t, answers[4].Err)
	assert.Equal(t, good.Records, unplaced(ReadAll(t, s.Log)[len(before):]))
	Commit(t, s.Log, Entry("turn-missing", 0, 1), Entry("turn-ahead", 1, 1))
}

func repeats(t *testing.T, s store.Store) {
	first, second := Entry("turn-a", 0, 2), Entry("turn-a", 2, 3)
	first.Payloads = []store.Payload{Payload("ada", []byte("content"))}
	firstAt := Commit(t, s.Log, first)
	assert.Equal(t, firstAt, Commit(t, s.Log, first))
	secondAt := Commit(t, s.Log, second)
	Commit(t, s.Log, Entry("turn-a", 5, 1))
	assert.Equal(t, firstAt, Commit(t, s.Log, first))
	assert.Equal(t, secondAt, Commit(t, s.Log, Entry("turn-b", 0, 1), second))

	other := Entry("turn-a", 2, 3)
	other.Records[0] = second.Records[0]
	assert.ErrorIs(t, appendOne(t, s.Log, other).Err, store.ErrConflict, "only its first event was committed")
	assert.Len(t, ReadAll(t, s.Log), 7)
}

func racingAppends(t *testing.T, s store.Store) {
	for version := range int64(5) {
		var won []events.Record
		var mu sync.Mutex
		var racers sync.WaitGroup
		for range 8 {
			racers.Go(func() {
				entry := Entry("turn-a", version, 1)
				if err := appendOne(t, s.Log, entry).Err; err != nil {
					assert.ErrorIs(t, err, store.ErrConflict)
					return
				}
				mu.Lock()
				defer mu.Unlock()
				won = append(won, entry.Records...)
			})
		}
		racers.Wait()
		require.Len(t, won, 1)
		assert.Equal(t, won, unplaced(ReadAll(t, s.Log)[version:]))
	}
}

// follower reads while writers of small appends overtake writers of large ones.
func follower(t *testing.T, s store.Store) {
	const rounds = 10
	var writers sync.WaitGroup
	wrote, total := make(chan struct{}, 1), 0
	for _, size := range []int{1, 2, 3, 200} {
		total += rounds * size
		writers.Go(func() {
			for round := range rounds {
				answer := appendOne(t, s.Log, Entry(events.Turns.Stream(fmt.Sprint(size)), int64(round*size), size))
				assert.NoError(t, answer.Err)
				head, err := s.Log.Head(t.Context())
				assert.NoError(t, err)
				assert.GreaterOrEqual(t, head, answer.Last)
				wake.Up(wrote)
			}
		})
	}
	go func() { writers.Wait(); close(wrote) }()

	var seen []events.Record
	var after events.Position
	for range wrote {
		page, err := s.Log.ReadAll(t.Context(), after, total)
		assert.NoError(t, err)
		for _, record := range page {
			assert.Greater(t, record.Position, after)
			seen, after = append(seen, record), record.Position
		}
	}
	require.Len(t, seen, total)
	assert.Equal(t, ReadAll(t, s.Log), seen)
}

func largestAppend(t *testing.T, s store.Store) {
	entry := Entry("turn-a", 0, onceward.MaxOpenCalls+1)
	entry.Payloads = []store.Payload{Payload("ada", make([]byte, onceward.MaxBodyBytes))}
	copy(entry.Payloads[0].Sealed[onceward.MaxBodyBytes-200:], everyByte())
	Commit(t, s.Log, entry)
	assert.Equal(t, entry.Records, unplaced(ReadAll(t, s.Log)))
	payload, err := s.Payloads.Get(t.Context(), entry.Payloads[0].ID)
	require.NoError(t, err)
	assert.True(t, assert.ObjectsAreEqual(entry.Payloads[0].Sealed, payload.Sealed))
}

func endedContext(t *testing.T, s store.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	entry := Entry("turn-a", 0, 1)
	RequireHonest(t, s.Log, entry, s.Log.Append(ctx, []store.Append{entry})[0])
	_, err := s.Log.ReadAll(ctx, 0, 1)
	assert.Error(t, err)
	s.Log.Watch(ctx, func() {})
}
