package sqlite

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/test/conformance"
)

func TestAnyFolderNameHoldsPrivateFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these names nor these modes")
	}
	t.Chdir(t.TempDir())
	for _, dir := range []string{"a b/c", "what?mode=memory", "#1", "100%41", ":memory:", "file:x", "daté"} {
		conformance.Commit(t, open(t, dir).Store().Log, conformance.Entry("turn-a", 0, 1))
		info, err := os.Stat(dir)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
		assert.FileExists(t, filepath.Join(dir, storeFile+"-wal"))
		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, file := range files {
			info, err := file.Info()
			require.NoError(t, err)
			assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), file.Name())
		}
	}
}

func TestAFolderIsOpenOnce(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	_, err := Open(t.Context(), dir)
	require.ErrorIs(t, err, ErrInUse)
	require.NoError(t, first.Close())
	assert.ErrorIs(t, first.Store().Log.Append(t.Context(), []store.Append{conformance.Entry("turn-a", 0, 1)})[0].Err, store.ErrUnavailable)
	open(t, dir)
}

func TestReopeningWithoutViewsLosesOnlyCheckpoints(t *testing.T) {
	dir, entry := t.TempDir(), conformance.Entry("turn-a", 0, 2)
	db := open(t, dir)
	conformance.Commit(t, db.Store().Log, entry)
	require.NoError(t, db.Store().Checkpoints.Save(t.Context(), store.Checkpoint{Name: "inbox"}))
	require.NoError(t, db.Close())
	require.NoError(t, os.Remove(filepath.Join(dir, viewsFile)))

	s := open(t, dir).Store()
	_, err := s.Checkpoints.Load(t.Context(), "inbox")
	assert.ErrorIs(t, err, store.ErrAbsent)
	assert.EqualValues(t, 2, conformance.Commit(t, s.Log, entry))
	assert.ErrorIs(t, s.Log.Append(t.Context(), []store.Append{conformance.Entry("turn-a", 0, 1)})[0].Err, store.ErrConflict)
	assert.EqualValues(t, 3, conformance.Commit(t, s.Log, conformance.Entry("turn-a", 2, 1)))
}

func TestReadOnly(t *testing.T) {
	dir := t.TempDir()
	_, err := OpenReadOnly(t.Context(), dir)
	require.ErrorIs(t, err, os.ErrNotExist)

	server := open(t, dir)
	conformance.Commit(t, server.Store().Log, conformance.Entry("turn-a", 0, 2))
	for range 2 { // beside the server, and after it
		db, err := OpenReadOnly(t.Context(), dir)
		require.NoError(t, err)
		assert.Len(t, conformance.ReadAll(t, db.Store().Log), 2)
		assert.ErrorContains(t, db.Store().Settings.Replace(t.Context(), "key", nil), "reading only")
		assert.ErrorContains(t, db.Store().Payloads.Scrub(t.Context()), "reading only")
		require.NoError(t, db.Close())
		require.NoError(t, server.Close())
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	require.NoError(t, db.writer.exec(`INSERT INTO onceward_migrations (version_id, is_applied) VALUES (99999, 1)`))
	require.NoError(t, db.Close())
	_, err := Open(t.Context(), dir)
	assert.ErrorIs(t, err, migrations.ErrNewer)
	_, err = OpenReadOnly(t.Context(), dir)
	assert.ErrorIs(t, err, migrations.ErrNewer)
}

func TestCommitsAreSynced(t *testing.T) {
	var mode string
	var level int
	row := open(t, t.TempDir()).writer.conn.QueryRowContext(t.Context(), `SELECT * FROM pragma_journal_mode, pragma_synchronous`)
	require.NoError(t, row.Scan(&mode, &level))
	assert.Equal(t, "wal", mode)
	assert.Equal(t, 2, level, "FULL")
}

// requireRefusedWhileFull appends between calls that take away and give back the disk's space.
func requireRefusedWhileFull(t *testing.T, s store.Store, fill, free func()) {
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 1))
	batch := []store.Append{conformance.Entry("turn-a", 1, 1), conformance.Entry("turn-b", 0, 1)}
	batch[1].Payloads = []store.Payload{conformance.Payload("ada", make([]byte, 4<<20))}
	fill()
	answers := s.Log.Append(t.Context(), batch)
	kept, err := s.Log.ReadAll(t.Context(), 0, 10)
	free()
	require.NoError(t, err)
	assert.Len(t, kept, 1)
	for i, answer := range answers {
		require.ErrorIs(t, answer.Err, store.ErrUnavailable)
		conformance.RequireHonest(t, s.Log, batch[i], answer)
	}
	assert.EqualValues(t, 4, conformance.Commit(t, s.Log, conformance.Entry("turn-c", 0, 1)))
}

func TestAFullDatabaseRefusesAndRecovers(t *testing.T) {
	db := open(t, t.TempDir())
	requireRefusedWhileFull(t, db.Store(),
		func() { require.NoError(t, db.writer.exec(`PRAGMA max_page_count = 100`)) },
		func() { require.NoError(t, db.writer.exec(`PRAGMA max_page_count = 1000000`)) })
}

func TestEveryQueryUsesAnIndex(t *testing.T) {
	db := open(t, t.TempDir())
	for query, want := range map[string]string{
		selectAll:        "INTEGER PRIMARY KEY (rowid>? AND rowid<?)",
		selectNeighbours: "streams USING PRIMARY KEY (name>?)",
		selectMark:       "marks USING PRIMARY KEY (stream=? AND block=?)",
		selectUnmarked:   "events USING INTEGER PRIMARY KEY (rowid>?)",
		selectChain:      "events USING INTEGER PRIMARY KEY (rowid=?)",
		selectHead:       "SEARCH events",
		selectPayload:    "payloads_1 (id=?)",
		listAll:          "payloads_1 (id>? AND id<?)",
	} {
		rows, err := db.reader.pool.Query(`EXPLAIN QUERY PLAN `+query, 1, 2, 3, 4)
		require.NoError(t, err)
		var plan strings.Builder
		for rows.Next() {
			var id, parent, unused int
			var step string
			require.NoError(t, rows.Scan(&id, &parent, &unused, &step))
			fmt.Fprintln(&plan, step)
		}
		require.NoError(t, rows.Err())
		assert.Contains(t, plan.String(), want, query)
		// selectChain goes through the rows that it has found itself, and recent payloads are few.
		ofTables := regexp.MustCompile(`(?m)^SCAN (walk|recent_payloads(\n.*TEMP B-TREE.*)?)$`).ReplaceAllString(plan.String(), "")
		assert.NotRegexp(t, "SCAN|TEMP B-TREE", ofTables, query)
	}
}
