package sqlite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
)

func open(t testing.TB, dir string) *DB {
	t.Helper()
	db, err := Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) store.Store { return open(t, t.TempDir()).Store() }, conformance.Gapless)
}

func BenchmarkStore(b *testing.B) { conformance.Benchmark(b, open(b, b.TempDir()).Store()) }
