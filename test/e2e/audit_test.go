package e2e_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/e2e"
)

// settleWithContent leaves the call TURN.k of a user stopped, with "secret of USER" in its arguments.
func settleWithContent(t *testing.T, s *e2e.Server, turn, user string) {
	_, err := s.Admin.OpenTurn(t.Context(), turn, api.OpenTurn{User: user})
	require.NoError(t, err)
	_, err = s.Admin.Submit(t.Context(), turn, api.Submit{Key: "k", Tool: "read", Args: api.JSON(`{"path":"secret of ` + user + `"}`)}, 0)
	require.NoError(t, err)
	_, err = s.Admin.StopTurn(t.Context(), turn)
	require.NoError(t, err)
}

func publicKey(s *e2e.Server) string { return strings.TrimSpace(s.Output("keys", "public")) }

func TestHistoryTellsACallAsFarAsAMoment(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	settleOne(t, s, "t", "ada")

	assert.Regexp(t, `(?s)^Call t\.k \(read, for ada\): not_started\n.*Stopped by .*nothing ran.*k settled`, s.Output("history", "t.k"))
	var told api.CallHistory
	require.NoError(t, api.Unmarshal([]byte(s.Output("history", "t.k", "--json")), &told))
	earlier := s.Output("history", "t.k", "--at", strconv.FormatInt(told.Events[1].Position, 10))
	assert.Contains(t, earlier, "k was submitted")
	assert.NotContains(t, earlier, "k settled")
	assert.Contains(t, s.Output("history", "t"), "Turn t: stopped")
	assert.Equal(t, 1, s.Run("history", "t.k", "--at", "2001-01-01").Code)
	assert.Equal(t, 2, s.Run("history", "t.k", "--at", "0").Code)
	assert.Equal(t, 2, s.Run("history", "t.k", "--slot", "deploy").Code)
}

func TestVerifyNeedsNoServerAndNamesEachFault(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	key, checkpoint := publicKey(s), filepath.Join(t.TempDir(), "checkpoint")
	settleOne(t, s, "first", "ada")
	s.Output("verify", "--public-key", key, "--save-checkpoint", checkpoint)
	settleOne(t, s, "second", "bob")
	whole, ofCall := s.Output("export"), s.Output("export", "--call", "second.k", "--extends", checkpoint)
	s.Kill()

	verify := func(t *testing.T, export string) e2e.Result {
		return e2e.Command{Args: []string{"verify", "-", "--public-key", key, "--extends", checkpoint}, Stdin: strings.NewReader(export)}.Run(t)
	}
	assert.Regexp(t, `(?s)the whole log.*extends the earlier checkpoint`, verify(t, whole).Stdout)
	assert.Regexp(t, `(?s)call second\.k.*extends the earlier checkpoint`, verify(t, ofCall).Stdout)

	lines := slices.Collect(strings.Lines(whole))
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"bob"`) })
	before, event, next, rest := lines[:at], lines[at:at+1], lines[at+1:at+2], lines[at+2:]
	for name, fault := range map[string]struct {
		lines []string
		named string
	}{
		"changed":   {slices.Concat(before, []string{strings.Replace(event[0], `"bob"`, `"eve"`, 1)}, next, rest), "was changed"},
		"dropped":   {slices.Concat(before, next, rest), "dropped or moved"},
		"added":     {slices.Concat(before, event, event, next, rest), "added or moved"},
		"reordered": {slices.Concat(before, next, event, rest), "dropped or moved"},
		"cut off":   {lines[:len(lines)-1], "cut off"},
	} {
		t.Run(name, func(t *testing.T) {
			refused := verify(t, strings.Join(fault.lines, ""))
			assert.Equal(t, 1, refused.Code)
			assert.Contains(t, refused.Stderr, fault.named)
			assert.Regexp(t, `position \d+`, refused.Stderr)
		})
	}
}

func TestAnErasedUserSurvivesARebuildAndVerification(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		s := e2e.Serve(t, store...)
		settleWithContent(t, s, "erased", "ada")
		settleWithContent(t, s, "kept", "bob")
		require.Equal(t, 2, s.Run("erase", "--user", "ada").Code, "there is no terminal to ask on")
		require.Contains(t, s.Output("export", "--content"), "secret of ada")
		assert.Contains(t, s.Run("erase", "--user", "Ada").Stderr, "no call of Ada")

		erased := s.Run("erase", "--user", "ada", "--yes")
		require.Zero(t, erased.Code, erased.Stderr)
		assert.NotContains(t, erased.Stderr, "no call")
		s.Output("projections", "rebuild", "--all")
		s.Output("projections", "check")

		exported := s.Output("export", "--content")
		assert.NotContains(t, exported, "secret of ada")
		assert.Contains(t, exported, "secret of bob")
		assert.Contains(t, exported, `"erasure.finished"`)
		verify := s.Command("verify", "-", "--public-key", publicKey(s))
		verify.Stdin = strings.NewReader(exported)
		assert.Contains(t, verify.Run(t).Stdout, "1 match their digests, 1 are erased")
		assert.Contains(t, s.Output("history", "erased.k"), "not_started")
		assert.Contains(t, s.Output("calls", "--user", "ada"), "erased.k")
	})
}

func TestErasedContentIsInNoFileAfterARebuild(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	settleWithContent(t, s, "t", "ada")
	s.Stop()
	sealed := sealedContent(t, s.Data, "ada")
	s.Restart()
	require.NotEmpty(t, filesHolding(t, s.Data, sealed))

	s.Output("erase", "--user", "ada", "--yes")
	s.Output("projections", "rebuild", "--all")
	s.Kill() // a shutdown would tidy the files
	assert.Empty(t, filesHolding(t, s.Data, sealed))
	assert.Empty(t, filesHolding(t, s.Data, []byte("secret of ada")))
}

// sealedContent returns a user's first payload, as a data folder that is not in use stores it.
func sealedContent(t *testing.T, data, user string) []byte {
	storage, err := server.OpenStorage(t.Context(), server.StorageConfig{Data: data}, zerolog.Nop())
	require.NoError(t, err)
	defer func() { require.NoError(t, storage.Close()) }()
	listed, err := storage.Store.Payloads.List(t.Context(), user, ulid.Zero, 1)
	require.NoError(t, err)
	require.Len(t, listed, 1)
	payload, err := storage.Store.Payloads.Get(t.Context(), listed[0].ID)
	require.NoError(t, err)
	return payload.Sealed
}

func filesHolding(t *testing.T, dir string, wanted []byte) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			file, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			require.NoError(t, err)
			if bytes.Contains(file, wanted) {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

func TestRetentionRemovesContentOnceItsTurnHasNoOpenCall(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t, "--retention", "30d")
	_, err := s.Admin.OpenTurn(t.Context(), "open", api.OpenTurn{User: "bob", ChatTitle: "secret of bob"})
	require.NoError(t, err)
	_, err = s.Admin.Submit(t.Context(), "open", api.Submit{Tool: "read", Approval: true}, 0)
	require.NoError(t, err)
	settleWithContent(t, s, "over", "ada")
	require.Contains(t, s.Output("export", "--content"), "secret of ada")

	s.Restart("--retention", "1s")
	ctx, cancel := context.WithTimeout(t.Context(), e2e.Timeout)
	defer cancel()
	for event, err := range s.Admin.Events(ctx, 0) {
		require.NoError(t, err)
		if event.Type == "erasure.finished" {
			break
		}
	}
	exported := s.Output("export", "--content")
	assert.NotContains(t, exported, "secret of ada")
	assert.Contains(t, exported, "secret of bob")
	assert.Contains(t, s.Output("history", "over.k"), "not_started")
	assert.Equal(t, 2, s.Run("serve", "--listen", "127.0.0.1:0", "--retention", "soon").Code)
}
