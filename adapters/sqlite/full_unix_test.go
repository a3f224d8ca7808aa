//go:build unix

package sqlite

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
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
