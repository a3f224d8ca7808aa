package postgres

import (
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

func node(t testing.TB, url string) *DB { return nodeWithTimeout(t, url, time.Minute) }

func nodeWithTimeout(t testing.TB, url string, timeout time.Duration) *DB {
	t.Helper()
	if !strings.Contains(url, "connect_timeout") {
		url += "&connect_timeout=30"
	}
	db, err := open(t.Context(), url, zerolog.Nop(), timeout, migrations.Postgres.Apply)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) store.Store { return node(t, pgtest.URL(t)).Store() }, conformance.Gapless)
}

func TestConformanceThroughPgBouncer(t *testing.T) {
	conformance.Run(t, func(t *testing.T) store.Store {
		return node(t, pgtest.PgBouncer(t, pgtest.URL(t))).Store()
	}, conformance.Gapless)
}

func BenchmarkStore(b *testing.B) { conformance.Benchmark(b, node(b, pgtest.URL(b)).Store()) }
