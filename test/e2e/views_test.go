package e2e_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/e2e"
)

// settleOne leaves the call TURN.k of a user stopped.
func settleOne(t *testing.T, s *e2e.Server, turn, user string) {
	_, err := s.Admin.OpenTurn(t.Context(), turn, api.OpenTurn{User: user})
	require.NoError(t, err)
	_, err = s.Admin.Submit(t.Context(), turn, api.Submit{Key: "k", Tool: "read"}, 0)
	require.NoError(t, err)
	_, err = s.Admin.StopTurn(t.Context(), turn)
	require.NoError(t, err)
}

func TestCallsAreListedInEachFormat(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	settleOne(t, s, "first", "ada")
	settleOne(t, s, "second", `=HYPERLINK("a,b")`)

	require.Regexp(t, `(?s)^CALL .*\nsecond\.k .*not_started +stopped.*\nfirst\.k `, s.Output("calls", "--since", "1h", "--outcome", "Not-Started"))
	var newest api.CallSummary
	require.NoError(t, api.Unmarshal([]byte(s.Output("calls", "--json", "--limit", "1")), &newest))
	require.Equal(t, "second.k", newest.ID)
	rows, err := csv.NewReader(strings.NewReader(s.Output("calls", "--csv", "--turn", "second"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Equal(t, []string{"second.k", "second", "k", `'=HYPERLINK("a,b")`}, rows[1][:4])
	require.Contains(t, s.Run("calls", "--since", "2999-01-01").Stderr, "No call matches")
	require.Equal(t, 2, s.Run("calls", "--since", "03/04/2026").Code)
}

func TestProjectionsAreCheckedAndRebuiltWithAndWithoutAServer(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		s := e2e.Serve(t, store...)
		settleOne(t, s, "t", "ada")
		require.Regexp(t, `(?m)^live +\d+ +2 `, s.Output("projections", "rebuild", "inbox"))
		require.Contains(t, s.Output("projections", "check"), "calls matches the log")
		s.Kill()

		where := store[:min(2, len(store))] // --db or --log, with its URL
		offline := func(args ...string) e2e.Result { return s.Run(slices.Concat([]string{"projections"}, args, where)...) }
		config := server.StorageConfig{Data: s.Data}
		if slices.Contains(where, "--db") {
			config.DB = where[1]
		} else if slices.Contains(where, "--log") {
			config.LogURL = where[1]
		}
		storage, err := server.OpenStorage(t.Context(), config, zerolog.Nop())
		require.NoError(t, err)
		_, err = storage.Views.ExecContext(t.Context(), `UPDATE onceward_calls_v3_g1_calls SET outcome = 'succeeded'`)
		require.NoError(t, err)
		require.NoError(t, storage.Close())

		failed := offline("check")
		require.Equal(t, 1, failed.Code)
		require.Contains(t, failed.Stdout, "calls: 1 differs in outcome")
		require.Contains(t, failed.Stderr, "onceward projections rebuild calls")
		require.Zero(t, offline("rebuild", "calls").Code)
		require.Zero(t, offline("check").Code)
		require.Regexp(t, `(?m)^calls +\d+ +2 +\d+ +0 +ready`, offline("list").Stdout)
		require.Equal(t, 2, offline("rebuild").Code)
	})
}

func TestViewsAheadOfARestoredLogAreRefusedUntilRebuilt(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	settleOne(t, s, "kept", "ada")
	s.Stop()
	log := filepath.Join(s.Data, "onceward.db")
	earlier, err := os.ReadFile(log)
	require.NoError(t, err)
	s.Restart()
	settleOne(t, s, "lost", "ada")
	require.Contains(t, s.Output("calls"), "lost.k")
	s.Stop()
	require.NoError(t, os.WriteFile(log, earlier, 0o600))

	refused := s.Run("serve", "--listen", "127.0.0.1:0")
	require.Equal(t, 1, refused.Code)
	require.Contains(t, refused.Stderr, "onceward projections rebuild --all")
	require.Contains(t, s.Output("projections"), "ahead of the log")
	s.Output("projections", "rebuild", "--all")
	s.Restart()
	listed := s.Output("calls")
	require.Contains(t, listed, "kept.k")
	require.NotContains(t, listed, "lost.k")
}
