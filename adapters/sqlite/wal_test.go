package sqlite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

func TestALongWALStartsOverOnceItIsCopied(t *testing.T) {
	db := open(t, t.TempDir())
	framesAfter := func(pages int) int {
		require.NoError(t, db.Store().Payloads.Put(t.Context(), []store.Payload{conformance.Payload("alice", make([]byte, pages<<12))}))
		require.NoError(t, db.writer.checkpointIfLong())
		frames, _, err := db.writer.checkpoint("NOOP")
		require.NoError(t, err)
		return frames
	}
	require.Greater(t, framesAfter(100), 100)
	require.Greater(t, framesAfter(checkpointAtFrames), checkpointAtFrames+100, "a short WAL is left to grow")
	require.Less(t, framesAfter(1), 100)
}

func TestAScrubWaitsForAReaderWithoutKeepingTheWriter(t *testing.T) {
	db := open(t, t.TempDir())
	conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", 0, 1))
	reading, err := db.reader.pool.Begin()
	require.NoError(t, err)
	require.NoError(t, reading.QueryRow(selectHead).Scan(new(int)))

	var busyTimeout int
	require.NoError(t, db.writer.checkpointConn.QueryRowContext(t.Context(), `PRAGMA busy_timeout`).Scan(&busyTimeout))
	require.Equal(t, 50, busyTimeout, "every command waits this long")
	scrubbed := make(chan error, 1)
	go func() { scrubbed <- db.Store().Payloads.Scrub(t.Context()) }()
	for version := range int64(3) {
		require.ErrorIs(t, db.writer.tryToTruncate(t.Context()), errBeingRead)
		conformance.Commit(t, db.Store().Log, conformance.Entry("turn-b", version, 1))
	}
	require.Empty(t, scrubbed)
	require.NoError(t, reading.Rollback())
	require.NoError(t, <-scrubbed)
}
