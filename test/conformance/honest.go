package conformance

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/store"
)

// RequireHonest checks the answer to an append that met a fault, once log works
// again. The answer must be true, and sending the entry again must leave it in
// the log exactly once.
func RequireHonest(t testing.TB, log store.Log, entry store.Append, answer store.Appended) {
	t.Helper()
	stored, err := log.ReadStream(t.Context(), entry.Stream, entry.Expected, len(entry.Records)+1)
	require.NoError(t, err)
	switch {
	case answer.Err == nil:
		require.Equal(t, entry.Records, unplaced(stored), "acknowledged, but not in the log")
	case errors.Is(answer.Err, store.ErrUnavailable):
		require.NotErrorIs(t, answer.Err, store.ErrUnknownCommit)
		require.Empty(t, stored, "said not to be committed, but in the log")
	default:
		require.ErrorIs(t, answer.Err, store.ErrUnknownCommit)
	}
	last := Commit(t, log, entry)
	stored, err = log.ReadStream(t.Context(), entry.Stream, entry.Expected, len(entry.Records)+1)
	require.NoError(t, err)
	require.Equal(t, entry.Records, unplaced(stored))
	require.Equal(t, last, stored[len(stored)-1].Position)
}
