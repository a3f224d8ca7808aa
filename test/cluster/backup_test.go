package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/drill"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/pgtest"
)

func run(t *testing.T, store []string, args ...string) e2e.Result {
	return e2e.Command{Args: slices.Concat(args, store)}.Run(t)
}

func requireRefused(t *testing.T, result e2e.Result, why string) {
	t.Helper()
	require.Equal(t, 1, result.Code, result.Stderr)
	require.Contains(t, result.Stderr, why)
}

func TestABackupIsRestoredHonestly(t *testing.T) {
	sqlite, postgres := func(testing.TB) string { return "" }, pgtest.URL
	for name, move := range map[string][2]func(testing.TB) string{
		"sqlite": {sqlite, sqlite}, "sqlite to postgres": {sqlite, postgres}, "postgres": {postgres, postgres},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			restoreHonestly(t, move[0](t), move[1](t))
		})
	}
}

// restoreHonestly backs up while a call is on offer, lets that call run, and then restores the backup.
func restoreHonestly(t *testing.T, from, to string) {
	ctx, key, file := t.Context(), content.NewSealKey().Base64(), filepath.Join(t.TempDir(), "backup")
	old := e2e.Serve(t, "--db="+from, "--seal-key", key, "--pickup-window", "5m")
	desktop := old.Desktop("ada", "--allow", "terminal")
	turn, inSlot := old.Turn("ada", desktop.ID), e2e.Shell("echo earlier")
	inSlot.Slot = "keyboard"
	earlier, err := old.Admin.Run(ctx, turn, inSlot)
	require.NoError(t, err)

	desktop.Signal(syscall.SIGSTOP)
	offered, err := old.Admin.Submit(ctx, turn, e2e.Shell("echo ran | tee -a effects"), 0)
	require.NoError(t, err)
	old.Output("backup", file, "--db="+from)
	backedUp := conformance.ReadAll(t, drill.Log(t, old.Data, from))
	desktop.Signal(syscall.SIGCONT)
	ran, err := old.Admin.Wait(ctx, offered.ID)
	require.NoError(t, err)
	require.Equal(t, onceward.Succeeded, ran.Settlement.Outcome)
	old.Kill()

	data := t.TempDir()
	store := []string{"--data", data, "--db=" + to}
	requireRefused(t, run(t, store, "restore", file), "does not hold its seal key")
	requireRefused(t, run(t, store, "restore", file, "--seal-key", content.NewSealKey().Base64()), "seal key is not the one")
	store = append(store, "--seal-key", key)
	requireRefused(t, run(t, store, "serve", "--listen", "127.0.0.1:0"), "has not finished")
	restored := run(t, store, "restore", file)
	require.Zero(t, restored.Code, restored.Stderr)
	requireRefused(t, run(t, store, "restore", file), "not empty")
	require.Equal(t, backedUp, conformance.ReadAll(t, drill.Log(t, data, to))[:len(backedUp)])

	// The backend and the desktop find the new server at the old address, with the credentials that they had.
	serve := append([]string{"serve", "--listen", strings.TrimPrefix(old.URL, "http://"), "--admin-key", old.Key}, store...)
	e2e.Command{Args: serve}.Start(t).Stderr.Await(`"serving"`)
	kept, err := old.Admin.Call(ctx, earlier.ID, 0)
	require.NoError(t, err)
	assert.Equal(t, earlier, kept)
	var call api.Call
	require.Eventually(t, func() bool {
		call, err = old.Admin.Call(ctx, offered.ID, 0)
		return err == nil && call.Resolution != nil
	}, e2e.Timeout, 20*time.Millisecond, "the desktop never resolved the call")
	assert.Equal(t, onceward.OutcomeUnknown, call.Settlement.Outcome)
	assert.Equal(t, onceward.Restored, call.Settlement.Reason)
	assert.Equal(t, onceward.FoundFinished, call.Resolution.Finding)
	assert.Equal(t, onceward.StatusSuccess, call.Resolution.Status)
	effects, err := os.ReadFile(filepath.Join(desktop.Root, "effects"))
	require.NoError(t, err)
	assert.Equal(t, "ran\n", string(effects))

	later, err := old.Admin.Run(ctx, old.Turn("ada", desktop.ID), inSlot)
	require.NoError(t, err)
	assert.Equal(t, onceward.Succeeded, later.Settlement.Outcome)
}

func TestRestoredCallsThatTheDesktopDidNotRun(t *testing.T) {
	t.Parallel()
	ctx, file, server := t.Context(), filepath.Join(t.TempDir(), "backup"), e2e.Serve(t, "--pickup-window", "5m")
	desktop := server.Desktop("ada", "--allow", "terminal")
	turn, unseen, fallback := server.Turn("ada", desktop.ID), e2e.Shell("echo unseen"), e2e.Shell("echo fallback")
	unseen.Slot, fallback.Fallback, fallback.Approval = "keyboard", onceward.FallbackBackend, true
	desktop.Kill()
	offered, err := server.Admin.Submit(ctx, turn, unseen, 0)
	require.NoError(t, err)
	asking, err := server.Admin.Submit(ctx, turn, fallback, 0)
	require.NoError(t, err)
	server.Output("backup", file)
	server.Kill()

	key, err := os.ReadFile(filepath.Join(server.Data, "seal.key"))
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(server.Data))
	seal := []string{"--seal-key", strings.TrimSpace(string(key))}
	server.Output(append([]string{"restore", file}, seal...)...)
	require.NoError(t, os.WriteFile(filepath.Join(server.Data, "admin.key"), []byte(server.Key), 0o600))
	server.Restart(seal...)
	desktop.Restart()

	// The desktop has no record of the first call, and nobody else could have run it. So its slot is free.
	later, err := server.Admin.Run(ctx, server.Turn("ada", desktop.ID), unseen)
	require.NoError(t, err)
	assert.Equal(t, onceward.Succeeded, later.Settlement.Outcome)
	offered, err = server.Admin.Call(ctx, offered.ID, 0)
	require.NoError(t, err)
	require.NotNil(t, offered.Resolution)
	assert.Equal(t, onceward.FoundNeverStarted, offered.Resolution.Finding)

	// The backend ran the second after the backup.
	_, err = server.Admin.Complete(ctx, asking.ID, api.Report{ExecutionToken: "claimed after the backup", Status: onceward.StatusSuccess})
	require.NoError(t, err)
	asking, err = server.Admin.Call(ctx, asking.ID, 0)
	require.NoError(t, err)
	require.NotNil(t, asking.Resolution)
	assert.Equal(t, onceward.FoundFinished, asking.Resolution.Finding)
	server.Output("verify", "--public-key", strings.TrimSpace(server.Output("keys", "public")))
}

func TestAStoreIsRestoredInPlace(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server := e2e.Serve(t, append(store, "--pickup-window", "5m")...)
		open := leaveUnclaimed(t, server)
		server.Kill()
		server.Output(append([]string{"restore", "--in-place"}, store...)...)
		server.Restart()
		call, err := server.Admin.Call(t.Context(), open, 0)
		require.NoError(t, err)
		require.NotNil(t, call.Settlement)
		assert.Equal(t, onceward.Restored, call.Settlement.Reason)
	})
}

func TestARestoreInPlaceRefusesAMistypedFolder(t *testing.T) {
	key := content.NewSealKey().Base64()
	requireRefused(t, run(t, []string{"--data", t.TempDir(), "--seal-key", key}, "restore", "--in-place"), "holds no events")
}

func TestALogStaysWhereItWasMade(t *testing.T) {
	log, file := esdbtest.URL(t), filepath.Join(t.TempDir(), "backup")
	own, apart := e2e.Serve(t), e2e.Serve(t, "--log", log)
	own.Output("backup", file)
	requireRefused(t, apart.Run("backup", file+"2"), "cannot move to or from EventStoreDB")
	requireRefused(t, run(t, []string{"--log", log}, "restore", file), "cannot move to or from EventStoreDB")

	own.Stop()
	apart.Stop()
	requireRefused(t, own.Run("serve", "--listen", "127.0.0.1:0", "--log", log), "leave out --log")
	requireRefused(t, apart.Run("serve", "--listen", "127.0.0.1:0"), "give --log")
	requireRefused(t, apart.Run("serve", "--listen", "127.0.0.1:0", "--log", esdbtest.Start(t).URL()), "not the one that holds")
	apart.Output("projections", "rebuild", "--all", "--log", log)
	own.Restart()
	apart.Restart()
}

func TestTheSealKeyIsRotated(t *testing.T) {
	before, after := content.NewSealKey().Base64(), content.NewSealKey().Base64()
	database := "--db=" + pgtest.URL(t)
	old := e2e.Serve(t, database, "--seal-key", before, "--pickup-window", "5m")
	sealed := leaveUnclaimed(t, old)
	e2e.Serve(t, database, "--seal-key", after+","+before).Stop()

	requireRefused(t, old.Run("serve", "--listen", "127.0.0.1:0", database, "--seal-key", before), "seal key is not the one")
	require.NoError(t, old.Admin.Ready(t.Context()), "a node that is running goes on")
	claimed, err := e2e.Serve(t, database, "--seal-key", after).Admin.Claim(t.Context(), sealed, api.Claim{})
	require.NoError(t, err)
	assert.JSONEq(t, string(e2e.Shell("true").Args), string(claimed.Args))
}
