package projections_test

import (
	"context"
	"database/sql"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
	"github.com/onceward/onceward/test/pgtest"
)

// site is a store that no server runs on.
type site struct {
	testing.TB
	*server.Storage
}

func openSite(t testing.TB, database string) site {
	storage, err := server.OpenStorage(t.Context(), server.StorageConfig{Data: t.TempDir(), DB: database}, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, storage.Close()) })
	return site{t, storage}
}

func eachSite(t *testing.T, test func(t *testing.T, s site)) {
	t.Run("sqlite", func(t *testing.T) { test(t, openSite(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, openSite(t, pgtest.URL(t))) })
	t.Run("pgbouncer", func(t *testing.T) { test(t, openSite(t, pgtest.PgBouncer(t, pgtest.URL(t)))) })
	t.Run("sparse", func(t *testing.T) {
		s := openSite(t, "")
		s.Store.Log, s.Store.Sparse = sparseLog{s.Store.Log}, true
		test(t, s)
	})
}

// sparseLog spreads a log's positions far apart.
type sparseLog struct{ store.Log }

const spread = 1 << 20

func (l sparseLog) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	records, err := l.Log.ReadAll(ctx, after/spread, limit)
	for i := range records {
		records[i].Position *= spread
	}
	return records, err
}

func (l sparseLog) Head(ctx context.Context) (events.Position, error) {
	head, err := l.Log.Head(ctx)
	return head * spread, err
}

// set returns a Set of these projections, or of calls and activity.
func (s site) set(of ...projections.Projection) *projections.Set {
	if of == nil {
		of = []projections.Projection{calls.Projection(), activity.Projection()}
	}
	return projections.New(projections.Config{Store: s.Store, DB: s.Views, Projections: of})
}

// tables returns the names of the tables of a projection's generations.
func (s site) tables(projection string) (names []string) {
	query := `SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE $1`
	if s.Store.Shared {
		query = `SELECT tablename FROM pg_tables WHERE tablename LIKE $1`
	}
	rows := must(s.Views.QueryContext(s.Context(), query, "onceward_"+projection+"_v%"))
	defer rows.Close()
	for rows.Next() {
		names = append(names, "")
		require.NoError(s, rows.Scan(&names[len(names)-1]))
	}
	require.NoError(s, rows.Err())
	return names
}

func standing(t testing.TB, set *projections.Set, name string) api.Projection {
	for _, p := range must(set.List(t.Context(), access.Server())) {
		if p.Name == name {
			return p
		}
	}
	panic("no projection " + name)
}

// differences runs a check, and returns its examples by projection.
func differences(t testing.TB, set *projections.Set) map[string][]string {
	results, err := set.Check(t.Context(), access.Server(), func(_, _ events.Position) {})
	require.NoError(t, err)
	found := map[string][]string{}
	for _, r := range results {
		if r.Differences > 0 {
			found[r.Name] = r.Examples
		}
	}
	return found
}

func exec(t testing.TB, db *sql.DB, statement string) {
	_, err := db.ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
