package sqlite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

// logged is what a test has appended: the positions of each stream's events.
type logged map[events.Stream][]events.Position

// fill appends streams of many lengths. The last is among the events that have no marks yet.
func fill(t *testing.T, db *DB) logged {
	want := logged{}
	for i, size := range []int{3, 70, 1, 64, 130, 2, 60, 128, 5, 150, 2} {
		stream := events.Stream(fmt.Sprint("turn-", i*5%8))
		last := conformance.Commit(t, db.Store().Log, conformance.Entry(stream, int64(len(want[stream])), size))
		for behind := size - 1; behind >= 0; behind-- {
			want[stream] = append(want[stream], last-events.Position(behind))
		}
	}
	return want
}

func faults(t require.TestingT, s store.Store) (found []string) {
	head, err := s.Log.Head(context.Background())
	require.NoError(t, err)
	require.NoError(t, s.CheckIndex(context.Background(), head, func(fault string) { found = append(found, fault) }))
	return found
}

// refusals requires that every answer about the streams is true or a refusal, and counts the refusals.
func (want logged) refusals(t require.TestingT, log store.Log) (count int) {
	ctx := context.Background()
	answered := func(err error) bool {
		if err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
			count++
		}
		return err == nil
	}
	for stream, positions := range want {
		if last, err := log.Last(ctx, stream); answered(err) {
			require.Equal(t, positions[len(positions)-1], last.Position, stream)
		}
		for _, limit := range []int{1, indexEvery + 1, math.MaxInt32} {
			if found, err := log.ReadStream(ctx, stream, 0, limit); answered(err) {
				require.Len(t, found, min(limit, len(positions)), stream)
				for i, record := range found {
					require.Equal(t, positions[i], record.Position, stream)
				}
			}
		}
		for _, version := range []int{0, len(positions) - len(positions)%indexEvery - 1, len(positions) - 1} {
			if err := log.Append(ctx, []store.Append{conformance.Entry(stream, int64(max(version, 0)), 1)})[0].Err; !errors.Is(err, store.ErrConflict) {
				require.False(t, answered(err), "%s took a second version %d", stream, version+1)
			}
		}
	}
	return count
}

// anyDamage draws a statement that deletes, changes or adds one row of the index.
func anyDamage(t *rapid.T) string {
	row, by := rapid.IntRange(0, 1000).Draw(t, "row"), rapid.SampledFrom([]int{-64, -1, 1, 3, 64}).Draw(t, "by")
	among := func(table, key, condition string) string {
		return fmt.Sprintf(` WHERE (%[2]s) = (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT 1 OFFSET %[4]d %% (SELECT count(*) FROM %[1]s WHERE %[3]s))`, table, key, condition, row)
	}
	// The log has 615 events. No read relies on the marks of the newest, which may lag.
	streams, events := among("streams", "name", "true"), among("events", "position", "position < 540")
	marks := among("marks", "stream, block", "block > 0 AND position < 540 OR stream NOT IN (SELECT stream FROM events WHERE position > 540)")
	statements := []string{
		`DELETE FROM streams` + streams,
		`DELETE FROM marks` + marks,
		`UPDATE streams SET name = name || 'x'` + streams,
		`INSERT INTO streams SELECT name || 'x', id, checksum FROM streams` + streams,
		`INSERT INTO marks SELECT stream, block + 9, version, position, checksum FROM marks` + marks,
	}
	change := func(table, where string, columns ...string) {
		for _, column := range columns {
			statements = append(statements, fmt.Sprintf(`UPDATE OR REPLACE %s SET %s = %[2]s + %d`, table, column, by)+where)
		}
	}
	change("streams", streams, "id", "checksum")
	change("marks", marks, "stream", "block", "version", "position", "checksum")
	change("events", events, "previous", "version", "stream")
	return rapid.SampledFrom(statements).Draw(t, "damage")
}

func TestDamageToTheIndexIsRefusedFoundAndRepaired(t *testing.T) {
	if testing.Short() {
		t.Skip("it rebuilds the index a hundred times")
	}
	db := open(t, t.TempDir())
	s, want := db.Store(), fill(t, db)
	rapid.Check(t, func(t *rapid.T) {
		require.NoError(t, s.Index.Rebuild(t.Context()))
		require.Empty(t, faults(t, s))
		require.Zero(t, want.refusals(t, s.Log))

		require.NoError(t, db.writer.exec(anyDamage(t)))
		db.writer.forget()
		want.refusals(t, s.Log)
		require.NotEmpty(t, faults(t, s))
	})
}

func TestADamagedStreamDoesNotFailTheRestOfItsBatch(t *testing.T) {
	db := open(t, t.TempDir())
	want := fill(t, db)
	require.NoError(t, db.writer.exec(`DELETE FROM marks WHERE stream = (SELECT id FROM streams WHERE name = 'turn-4')`))
	db.writer.forget()
	answers := db.Store().Log.Append(t.Context(), []store.Append{
		conformance.Entry("turn-4", 0, 1), conformance.Entry("turn-6", int64(len(want["turn-6"])), 1),
	})
	require.ErrorIs(t, answers[0].Err, store.ErrDamaged)
	require.NoError(t, answers[1].Err)
}

func TestAnIndexThatLacksTheNewestEventsIsRebuiltOnOpening(t *testing.T) {
	for _, damage := range []string{
		`DELETE FROM streams`,
		`DELETE FROM marks; INSERT INTO marks SELECT * FROM earlier_marks`,
		`UPDATE events SET stream = 0 WHERE position = (SELECT max(position) FROM events)`,
	} {
		dir := t.TempDir()
		db := open(t, dir)
		want := fill(t, db)
		require.NoError(t, db.writer.exec(`CREATE TABLE earlier_marks AS SELECT * FROM marks`))
		for _, stream := range []events.Stream{"turn-0", "turn-1"} {
			for range indexEvery {
				want[stream] = append(want[stream], conformance.Commit(t, db.Store().Log, conformance.Entry(stream, int64(len(want[stream])), 1)))
			}
		}
		require.NoError(t, db.writer.exec(damage))
		require.NoError(t, db.Close())

		s := open(t, dir).Store()
		require.Zero(t, want.refusals(t, s.Log), damage)
		require.Empty(t, faults(t, s), damage)
	}
}

func TestAMissingEventIsRefusedAndNoRebuildHidesIt(t *testing.T) {
	// These are the first, a middle and the last event of turn-4.
	for _, position := range []int{139, 200, 268} {
		db := open(t, t.TempDir())
		s := db.Store()
		fill(t, db)
		require.NoError(t, db.writer.exec(`DELETE FROM events WHERE position = ?`, position))
		require.ErrorContains(t, s.Index.Rebuild(t.Context()), fmt.Sprintf("position %d is missing", position))
		_, err := s.Log.ReadStream(t.Context(), "turn-4", 0, 1000)
		require.ErrorIs(t, err, store.ErrDamaged)
		require.Contains(t, faults(t, s), fmt.Sprint("the log lacks the event at position ", position))
	}
}

func TestAStoreThatLostAnUnmarkedEventDoesNotOpen(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", 0, 3), conformance.Entry("turn-b", 0, 3))
	require.NoError(t, db.writer.exec(`DELETE FROM events WHERE position = 3`))
	require.NoError(t, db.Close())
	_, err := Open(t.Context(), dir)
	require.ErrorContains(t, err, "position 3 is missing")
}
