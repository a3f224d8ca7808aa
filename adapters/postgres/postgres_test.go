package postgres

import (
	"bytes"
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/oklog/ulid/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

func TestANewerSchemaIsRefused(t *testing.T) {
	url := pgtest.URL(t)
	node(t, url)
	pgtest.Exec(t, url, `INSERT INTO onceward_migrations (version_id, is_applied) VALUES (99999, true)`)
	_, err := Open(t.Context(), url, zerolog.Nop())
	assert.ErrorIs(t, err, migrations.ErrNewer)
}

func TestErrorsHoldNoPassword(t *testing.T) {
	wrong := regexp.MustCompile(`:\w+@`).ReplaceAllString(pgtest.URL(t), ":hunter2@")
	_, err := Open(t.Context(), wrong+"&connect_timeout=30", zerolog.Nop())
	require.ErrorContains(t, err, "password authentication failed")
	assert.NotContains(t, err.Error(), "hunter2")

	for _, url := range []string{
		"postgres://ada:x@hunter2@localhost/db", "postgres://ada:12/hunter2@localhost/db", "postgres://ada:hunter2%zz@localhost/db",
		"postgres://ada:hunter2@localhost:port/db", "postgres://localhost/db?password=hunter2&sslmode=maybe",
		"postgress://ada:hunter2@localhost/db", "esdb://ada:hunter2@localhost?tls=false", "password = 'hunter2", "postgres://ada:hunter2@localhost/db?sslrootcert=missing",
	} {
		_, err := parse(url)
		require.Error(t, err, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for _, url := range []string{" postgres://ada:a%40b@localhost/db\r\n", "postgres://localhost/db?user=ada@example.com", "host=localhost password=a@b@c"} {
		_, err := parse(url)
		assert.NoError(t, err, url)
	}
}

// Plans made for empty, analysed tables are kept while the tables grow.
func TestNoPlanReadsAWholeTable(t *testing.T) {
	url := pgtest.URL(t)
	db := node(t, url)
	pgtest.Exec(t, url, `VACUUM ANALYZE`)
	for sql, want := range map[string]struct{ args, index string }{
		selectAll:     {"(9, 0, 1)", "onceward_events_pkey"},
		selectStream:  {"(9, 'a', 0, 1)", "onceward_events_by_stream"},
		selectLast:    {"(9, 'a')", "onceward_events_by_stream"},
		selectHead:    {"", "Backward using onceward_events_pkey"},
		selectPayload: {"(NULL)", "onceward_payloads_pkey"},
		listAll:       {"(NULL, 1)", "onceward_payloads_pkey"},
		listOwned:     {"(NULL, 1, 'ada')", "onceward_payloads_owner_id_idx"},
	} {
		var plan []string
		require.NoError(t, db.queries.do(t.Context(), 0, func(ctx context.Context, conn *pgx.Conn) error {
			if err := conn.PgConn().Exec(ctx, `PREPARE planned AS `+sql).Close(); err != nil {
				return err
			}
			rows, _ := conn.Query(ctx, `EXPLAIN EXECUTE planned `+want.args, pgx.QueryExecModeExec)
			var err error
			if plan, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
				return err
			}
			return conn.Deallocate(ctx, "planned")
		}))
		assert.Contains(t, strings.Join(plan, "\n"), want.index, sql)
		assert.NotRegexp(t, `Seq Scan|Sort Key: (position|version)`, strings.Join(plan, "\n"), sql)
	}
}

// The procedure's plans cannot be shown, so this counts the rows that they read.
func TestAnAppendReadsFewRowsOfALongStream(t *testing.T) {
	url := pgtest.URL(t)
	db := node(t, url)
	pgtest.Exec(t, url, `VACUUM ANALYZE`)
	log, repeat := db.Store().Log, conformance.Entry("turn-a", 0, 1)
	rowsRead := func() (rows int64) {
		require.NoError(t, db.appends.row(t.Context(), `SELECT pg_stat_force_next_flush()`, nil, nil))
		require.NoError(t, db.appends.row(t.Context(), `SELECT sum(pg_stat_get_tuples_returned(oid))::bigint FROM pg_class
			WHERE starts_with(relname, 'onceward_events')`, nil, &rows))
		return rows
	}
	conformance.Commit(t, log, repeat)
	conformance.Commit(t, log, repeat)
	conformance.Commit(t, log, conformance.Entry("turn-a", 1, 2000))
	conformance.Commit(t, log, conformance.Entry("turn-a", 2001, 1), conformance.Entry("turn-b", 0, 1))
	conformance.Commit(t, log, repeat)
	assert.Positive(t, rowsRead())
	assert.Less(t, rowsRead(), int64(50))
}

func TestScrubLeavesNothingInTheTables(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	url := server.Database(t)
	s := node(t, url).Store()
	secret, kept := rand.Text(), rand.Text()
	erased := []store.Payload{conformance.Payload("ada", []byte(secret)), conformance.Payload("ada", bytes.Repeat([]byte(secret), 1000))}
	require.NoError(t, s.Payloads.Put(t.Context(), append([]store.Payload{conformance.Payload("bob", []byte(kept))}, erased...)))
	pgtest.Exec(t, url, `ANALYZE`)
	onDisk := func(text string) (found bool) {
		pgtest.Exec(t, url, `CHECKPOINT`)
		require.NoError(t, filepath.WalkDir(filepath.Join(server.Dir(), "base"), func(path string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(path) // Folders and files that have just gone hold nothing.
			found = found || bytes.Contains(content, []byte(text))
			return err
		}))
		return found
	}

	reader, err := pgx.Connect(t.Context(), url) // VACUUM would keep the rows for this transaction.
	require.NoError(t, err)
	defer reader.Close(t.Context())
	_, err = reader.Exec(t.Context(), `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1`)
	require.NoError(t, err)
	require.NoError(t, s.Payloads.Delete(t.Context(), []ulid.ULID{erased[0].ID, erased[1].ID}))
	require.True(t, onDisk(secret))
	require.NoError(t, s.Payloads.Scrub(t.Context()))
	assert.False(t, onDisk(secret))
	assert.True(t, onDisk(kept))
}

func TestEventsCannotBeChanged(t *testing.T) {
	db := node(t, pgtest.URL(t))
	conformance.Commit(t, db.Store().Log, conformance.Entry("turn-a", 0, 2))
	for _, statement := range []string{`DELETE FROM onceward_events`, `UPDATE onceward_events SET version = version + 5`, `TRUNCATE onceward_events`} {
		_, err := db.Views().Exec(statement)
		assert.ErrorContains(t, err, "append-only", statement)
	}
}
