package sqlite

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

// inSnapshot runs test on a fake clock, just after a small commit has left the writer's snapshot open.
func inSnapshot(t *testing.T, test func(t *testing.T, db *DB, dir string)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		db := open(t, dir)
		conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", 0, 1))
		require.True(t, blocksCheckpoint(t, db))
		test(t, db, dir)
	})
}

func blocksCheckpoint(t *testing.T, db *DB) bool {
	var frames, copied int
	require.NoError(t, db.writer.copies.QueryRowContext(t.Context(), `PRAGMA wal_checkpoint(PASSIVE)`).Scan(new(bool), &frames, &copied))
	return copied < frames
}

func TestCommitsInASnapshotAreSeenFromOutside(t *testing.T) {
	inSnapshot(t, func(t *testing.T, db *DB, dir string) {
		other, err := OpenReadOnly(t.Context(), dir)
		require.NoError(t, err)
		defer other.Close()
		for version := 1; version < 2*indexEvery; version++ {
			conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", int64(version), 1))
			require.Len(t, conformance.ReadAll(t, other.Store().Log), version+1)
		}
	})
}

func TestASnapshotEndsByItself(t *testing.T) {
	inSnapshot(t, func(t *testing.T, db *DB, _ string) {
		time.Sleep(lookAfter)
		synctest.Wait()
		require.False(t, blocksCheckpoint(t, db))
	})
}

func TestASnapshotEndsBeforeALargerCommit(t *testing.T) {
	withContent := conformance.Entry("turn-b", 0, 1)
	withContent.Payloads = []store.Payload{conformance.Payload("ada", make([]byte, mostRecentBytes+1))}
	for name, batch := range map[string][]store.Append{
		"content": {withContent},
		"events":  {conformance.Entry("turn-b", 0, 3)},
		"streams": {conformance.Entry("turn-b", 0, 1), conformance.Entry("turn-c", 0, 1)},
	} {
		t.Run(name, func(t *testing.T) {
			inSnapshot(t, func(t *testing.T, db *DB, _ string) {
				conformance.Commit(t, db.Store().Log, batch...)
				require.False(t, blocksCheckpoint(t, db))
			})
		})
	}
}

func TestAnotherProgramsWriteFailsNoCommit(t *testing.T) {
	inSnapshot(t, func(t *testing.T, db *DB, _ string) {
		_, err := db.writer.copies.ExecContext(t.Context(), `CREATE TABLE notes (text)`)
		require.NoError(t, err)
		conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", 1, 1))
	})
}
