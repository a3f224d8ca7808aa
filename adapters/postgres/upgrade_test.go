package postgres

import (
	"database/sql"
	"os"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store/packed"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

func TestWhatSchema2StoredIsReadAndContinued(t *testing.T) {
	url := pgtest.URL(t)
	old, err := sql.Open("pgx", url)
	require.NoError(t, err)
	defer old.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, old, os.DirFS("../../migrations/postgres"), goose.WithTableName("onceward_migrations"))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 2)
	require.NoError(t, err)
	_, err = OpenBeside(t.Context(), url+"&connect_timeout=30", zerolog.Nop())
	require.ErrorContains(t, err, "older schema")

	// As a node of that schema appends.
	entry, payload := conformance.Entry("turn-a", 0, 1), conformance.Payload("ada", []byte("content"))
	_, err = old.ExecContext(t.Context(), `CALL onceward_append('{turn-a}', '{0}', '{1}', '{1}', '{turn-a}', '{1}', ARRAY[$1::bytea],
		'{1}', ARRAY[$2::uuid], '{ada}', '{turn-a}', ARRAY[$3::bytea])`, packed.Append(nil, &entry.Records[0]), uuid(payload.ID), payload.Sealed)
	require.NoError(t, err)

	s := node(t, url).Store()
	assert.EqualValues(t, 1, conformance.Commit(t, s.Log, entry), "the repeat of an append from before")
	assert.EqualValues(t, 2, conformance.Commit(t, s.Log, conformance.Entry("turn-a", 1, 1)))
	entry.Records[0].Position = 1
	assert.Equal(t, entry.Records[0], conformance.ReadAll(t, s.Log)[0])
	stored, err := s.Payloads.Get(t.Context(), payload.ID)
	require.NoError(t, err)
	assert.Equal(t, payload, stored)
}
