package sqlite

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/test/conformance"
)

func TestAnyPartOfAStreamIsReadHoweverFarItsMarksLag(t *testing.T) {
	db := open(t, t.TempDir())
	log, run := db.Store().Log, 0
	sizes := rapid.SampledFrom([]int{1, 2, 30, 62, 63, 64, 65, 130})
	rapid.Check(t, func(rt *rapid.T) {
		run++
		stream := events.Stream(fmt.Sprint("turn-a", run))
		var positions []events.Position
		for i, size := range rapid.SliceOfN(sizes, 1, 5).Draw(rt, "appends") {
			last := conformance.Commit(t, log, conformance.Entry(stream, int64(len(positions)), size))
			for behind := size - 1; behind >= 0; behind-- {
				positions = append(positions, last-events.Position(behind))
			}
			for j, size := range rapid.SliceOfN(sizes, 0, 2).Draw(rt, "others") {
				conformance.Commit(t, log, conformance.Entry(events.Stream(fmt.Sprint("turn-b", run, i, j)), 0, size))
			}
			if rapid.Bool().Draw(rt, "restart") {
				db.writer.forget()
			}
			newest, err := log.Last(rt.Context(), stream)
			require.NoError(rt, err)
			require.Equal(rt, last, newest.Position)
		}
		after := rapid.IntRange(0, len(positions)).Draw(rt, "after")
		limit := rapid.SampledFrom([]int{1, 63, 64, 65, math.MaxInt32}).Draw(rt, "limit")
		found, err := log.ReadStream(rt.Context(), stream, int64(after), limit)
		require.NoError(rt, err)
		require.Len(rt, found, min(limit, len(positions)-after))
		for i, record := range found {
			require.Equal(rt, positions[after+i], record.Position)
		}
	})
}

func TestAnEventIsMarkedBeforeItIsTooOldToBeLookedFor(t *testing.T) {
	log := open(t, t.TempDir()).Store().Log
	stream := func(position int) events.Stream { return events.Stream(fmt.Sprint("turn-", position)) }
	for head := 1; head <= 2*indexEvery+1; head++ {
		conformance.Commit(t, log, conformance.Entry(stream(head), 0, 1))
		for position := 1; position <= head; position++ {
			last, err := log.Last(t.Context(), stream(position))
			require.NoError(t, err)
			require.EqualValues(t, position, last.Position)
		}
	}
}
