package sqlite

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
	"github.com/onceward/onceward/test/conformance"
)

func TestWhatSchema1StoredIsReadAndContinued(t *testing.T) {
	dir := t.TempDir()
	old, err := sql.Open("sqlite", filepath.Join(dir, storeFile))
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old, os.DirFS("../../migrations/sqlite/store"), goose.WithTableName("onceward_migrations"))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	require.NoError(t, err)
	exec := func(query string, args ...any) {
		_, err := old.ExecContext(t.Context(), query, args...)
		require.NoError(t, err)
	}

	// As a node of that schema appends.
	entry, payload := conformance.Entry("turn-a", 0, 70), conformance.Payload("ada", []byte("content"))
	exec(`INSERT INTO streams VALUES ('turn-a', 1); INSERT INTO marks VALUES (1, 0, 63), (1, 1, 70)`)
	exec(`INSERT INTO payloads VALUES (?, 'ada', 'turn-a', ?)`, payload.ID[:], payload.Sealed)
	for i := range entry.Records {
		entry.Records[i].Position = events.Position(i + 1)
		exec(`INSERT INTO events VALUES (?1, ?1 - 1, ?1, ?2)`, i+1, packed.Append(nil, &entry.Records[i]))
	}
	require.NoError(t, old.Close())
	_, err = OpenReadOnly(t.Context(), dir)
	require.ErrorContains(t, err, "older schema")

	s := open(t, dir).Store()
	assert.EqualValues(t, 70, conformance.Commit(t, s.Log, entry), "the repeat of an append from before")
	for version := int64(70); version < 200; version += 10 {
		found, err := s.Log.ReadStream(t.Context(), "turn-a", 0, 1000)
		require.NoError(t, err)
		require.Len(t, found, int(version))
		require.Equal(t, entry.Records, found[:70])
		conformance.Commit(t, s.Log, conformance.Entry("turn-a", version, 10))
	}
	stored, err := s.Payloads.Get(t.Context(), payload.ID)
	require.NoError(t, err)
	assert.Equal(t, payload, stored)
}
