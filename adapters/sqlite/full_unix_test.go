//go:build unix

package sqlite

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

// limitFiles fails each write past that offset, and so a commit itself, part of the way through the WAL.
func limitFiles(t *testing.T, size uint64) (free func()) {
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
	return func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
}

func TestAFailedWriteRefusesAndRecovers(t *testing.T) {
	var free func()
	requireRefusedWhileFull(t, open(t, t.TempDir()).Store(), func() { free = limitFiles(t, 1<<20) }, func() { free() })
}

func TestAFailedSmallWriteRefusesAndRecovers(t *testing.T) {
	inSnapshot(t, func(t *testing.T, db *DB, _ string) {
		entry, log := conformance.Entry("turn-a", 1, 1), db.Store().Log
		free := limitFiles(t, 1)
		answer := log.Append(t.Context(), []store.Append{entry})[0]
		free()
		require.ErrorIs(t, answer.Err, store.ErrUnavailable)
		require.False(t, blocksCheckpoint(t, db), "the snapshot is still open")
		conformance.RequireHonest(t, log, entry, answer)
	})
}
