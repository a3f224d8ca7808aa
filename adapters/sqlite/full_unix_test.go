//go:build unix

package sqlite

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A limit on the size of files fails the commit itself, part of the way through the WAL.
func TestAFailedWriteRefusesAndRecovers(t *testing.T) {
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	requireRefusedWhileFull(t, open(t, t.TempDir()).Store(),
		func() {
			require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
		},
		func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) })
}
