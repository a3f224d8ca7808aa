package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// model checks random batches of new, stale, early and repeated appends against
// plain slices. The runs share one store, each in streams of its own.
func model(t *testing.T, s store.Store) {
	run := 0
	rapid.Check(t, func(rt *rapid.T) {
		run++
		start, err := s.Log.Head(rt.Context())
		require.NoError(rt, err)
		m := logModel{log: s.Log, start: start, streams: map[events.Stream]*streamModel{}}
		for i := range 3 {
			name := events.Turns.Stream(fmt.Sprint(run, "-", i))
			m.names, m.streams[name] = append(m.names, name), &streamModel{}
		}
		for range rapid.IntRange(1, 5).Draw(rt, "batches") {
			m.append(rt)
		}
		m.readStream(rt)
		m.readAll(rt)
	})
}

type logModel struct {
	log     store.Log
	start   events.Position
	names   []events.Stream
	streams map[events.Stream]*streamModel
}

type streamModel struct {
	records   []events.Record
	committed []store.Append
	lasts     []events.Position
}

func (m *logModel) append(t *rapid.T) {
	var batch []store.Append
	var repeatOf []events.Position
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(m.names), 1, len(m.names), rapid.ID).Draw(t, "streams") {
		stream := m.streams[name]
		if len(stream.committed) > 0 && rapid.IntRange(0, 3).Draw(t, "repeat") == 3 {
			i := rapid.IntRange(0, len(stream.committed)-1).Draw(t, "which")
			batch, repeatOf = append(batch, stream.committed[i]), append(repeatOf, stream.lasts[i])
			continue
		}
		expected := max(0, len(stream.records)+rapid.SampledFrom([]int{0, 0, 0, -1, 1}).Draw(t, "off by"))
		batch, repeatOf = append(batch, Entry(name, int64(expected), rapid.IntRange(1, 4).Draw(t, "events"))), append(repeatOf, 0)
	}
	for i, answer := range m.log.Append(t.Context(), batch) {
		entry, stream := batch[i], m.streams[batch[i].Stream]
		switch {
		case repeatOf[i] != 0:
			require.Equal(t, store.Appended{Last: repeatOf[i]}, answer)
		case entry.Expected != int64(len(stream.records)):
			require.ErrorIs(t, answer.Err, store.ErrConflict)
		default:
			require.NoError(t, answer.Err)
			stream.records = append(stream.records, entry.Records...)
			stream.committed, stream.lasts = append(stream.committed, entry), append(stream.lasts, answer.Last)
		}
	}
}

func (m *logModel) readStream(t *rapid.T) {
	name := rapid.SampledFrom(m.names).Draw(t, "stream")
	stream := m.streams[name]
	after, limit := rapid.IntRange(0, len(stream.records)+1).Draw(t, "after"), rapid.IntRange(1, 8).Draw(t, "limit")
	got, err := m.log.ReadStream(t.Context(), name, int64(after), limit)
	require.NoError(t, err)
	requireSame(t, window(stream.records, after, limit), unplaced(got))

	var want events.Record
	if len(stream.records) > 0 {
		want = stream.records[len(stream.records)-1]
		want.Position = stream.lasts[len(stream.lasts)-1]
	}
	last, err := m.log.Last(t.Context(), name)
	require.NoError(t, err)
	require.Equal(t, want, last)
}

func (m *logModel) readAll(t *rapid.T) {
	all, err := m.log.ReadAll(t.Context(), m.start, 1000)
	require.NoError(t, err)
	for name, stream := range m.streams {
		requireSame(t, stream.records, slices.DeleteFunc(unplaced(all), func(r events.Record) bool { return r.Stream != name }))
	}
	positions := []events.Position{m.start}
	for _, record := range all {
		require.Greater(t, record.Position, positions[len(positions)-1])
		positions = append(positions, record.Position)
	}
	head, err := m.log.Head(t.Context())
	require.NoError(t, err)
	require.Equal(t, positions[len(all)], head)

	skip, limit := rapid.IntRange(0, len(all)).Draw(t, "skip"), rapid.IntRange(1, 8).Draw(t, "limit")
	page, err := m.log.ReadAll(t.Context(), positions[skip], limit)
	require.NoError(t, err)
	requireSame(t, window(all, skip, limit), page)
}

func window(records []events.Record, skip, limit int) []events.Record {
	return records[min(skip, len(records)):min(skip+limit, len(records))]
}

// requireSame does not tell nil from empty.
func requireSame(t *rapid.T, want, got []events.Record) {
	if len(want)+len(got) > 0 {
		require.Equal(t, want, got)
	}
}
