package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func TestDeadlinesSurviveKillingTheServer(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		const window = 6 * time.Second
		server := e2e.Serve(t, append(store, "--pickup-window", window.String(), "--lease", window.String())...)
		desktop := server.Desktop("ada", "--allow", "terminal")
		turn, gate := server.Turn("ada", desktop.ID), e2e.NewGate(t)
		running := submit(t, server, turn, e2e.Shell("echo first >> ran; "+gate.Command()))
		gate.Reached()
		desktop.Freeze()
		second := e2e.Shell("echo second >> ran")
		second.Parallel = true
		offered := submit(t, server, turn, second)
		require.Equal(t, onceward.Offered, offered.State)

		// A deadline that was counted afresh would now be an hour away.
		server.Restart("--pickup-window", "1h", "--lease", "1h")
		lapsed, unclaimed := settlement(t, server, running.ID), settlement(t, server, offered.ID)
		assert.Equal(t, onceward.OutcomeUnknown, lapsed.Outcome)
		assert.Equal(t, onceward.LeaseLapsed, lapsed.Reason)
		assert.GreaterOrEqual(t, lapsed.At.Sub(running.SubmittedAt), window)
		assert.Equal(t, onceward.NotStarted, unclaimed.Outcome)
		assert.Equal(t, onceward.NotResponding, unclaimed.Reason)
		assert.GreaterOrEqual(t, unclaimed.At.Sub(offered.SubmittedAt), window)

		desktop.Signal(syscall.SIGCONT)
		assert.Equal(t, onceward.FoundInterrupted, resolution(t, server, running.ID).Finding)
		assert.Zero(t, desktop.Stop().Code)
		assert.Equal(t, "first\n", contents(t, desktop.Root, "ran"))
	})
}

func TestAGatedCallWaitsThroughACrashAndRunsOnce(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server := e2e.Serve(t, store...)
		desktop := server.Desktop("ada")
		call := server.Command("call", "echo once >> ran; cat ran").Start(t)
		id := call.Stderr.Await(approveHint)

		server.Restart()
		assert.Contains(t, server.Output("approve"), "1 | echo once >> ran; cat ran\n")
		assert.NoFileExists(t, filepath.Join(desktop.Root, "ran"), "listing approves nothing")
		server.Output("approve", id)
		result := call.Wait()
		assert.Zero(t, result.Code)
		assert.Equal(t, "once\n", result.Stdout)
	})
}

func TestAShutdownLeavesARunningCallToFinish(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server, gate := e2e.Serve(t, store...), e2e.NewGate(t)
		server.Desktop("ada", "--allow", "terminal")
		call := server.Command("call", gate.Command()+"; echo done").Start(t)
		gate.Reached()

		stopped := server.Stop()
		assert.Zero(t, stopped.Code)
		assert.NotContains(t, stopped.Stderr, "dropped requests")
		assert.Contains(t, server.Run("devices").Stderr, "no server is running")
		gate.Open()
		server.Restart()
		assert.Equal(t, e2e.Result{Stdout: "done\n"}, call.Wait())
	})
}

func TestUpReportsWhatItStopsAndComesBackAsTheSameDevice(t *testing.T) {
	t.Parallel()
	up, gate := e2e.Up(t, "--allow", "terminal"), e2e.NewGate(t)
	before := decoded[api.Device](t, up.Output("devices", "--json"))
	call := submit(t, up, up.Turn("local", before.ID), e2e.Shell(gate.Command()))
	gate.Reached()
	up.Signal(os.Interrupt)
	assert.Zero(t, up.Wait().Code)
	assert.True(t, gate.Deserted())
	ended := time.Now()

	up.Restart()
	assert.False(t, settlement(t, up, call.ID).At.After(ended), "the report came before the server's end")
	after := decoded[api.Device](t, up.Output("devices", "--json"))
	assert.Equal(t, before.ID, after.ID)
	assert.Equal(t, before.SessionID, after.SessionID)
}

func TestUpJoinsAfreshAfterItsDeviceIsRevoked(t *testing.T) {
	t.Parallel()
	up := e2e.Up(t, "--allow", "terminal", "--pickup-window", "3s")
	revoked := decoded[api.Device](t, up.Output("devices", "--json")).ID
	require.NoError(t, up.Admin.RevokeDevice(t.Context(), revoked))
	up.Stderr.Await("The server is still running")
	assert.Contains(t, up.Output("keys"), "admin")
	assert.Zero(t, up.Stop().Code)

	up.Restart("--pickup-window", "1m")
	assert.NotContains(t, up.Output("devices"), revoked)
	assert.Equal(t, "back\n", up.Output("call", "echo back"))
}

func TestASecondProcessOnTheFolderIsRefused(t *testing.T) {
	t.Parallel()
	server := e2e.Serve(t)
	for _, command := range []string{"serve", "up"} {
		second := server.Run(command, "--listen", "127.0.0.1:0")
		assert.Equal(t, 1, second.Code)
		assert.Contains(t, second.Stderr, server.Data)
	}
	assert.Contains(t, server.Output("keys"), "admin", "the first can still be found")

	samePort := e2e.Command{Args: []string{"serve", "--listen", strings.TrimPrefix(server.URL, "http://")}}.Run(t)
	assert.Equal(t, 1, samePort.Code)
	assert.Contains(t, samePort.Stderr, "choose another address with --listen")
}
