package e2e_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// daemon is a command that leaves its session and its parent, and waits at the gate whatever TERM it gets.
func daemon(gate *e2e.Gate) string { return `(trap "" TERM; setsid ` + gate.Command() + ` &)` }

// stopAndAwaitReceipt stops a turn, and returns once none of its calls is said to be running.
func stopAndAwaitReceipt(t *testing.T, server *e2e.Server, id string) {
	t.Helper()
	_, err := server.Admin.StopTurn(t.Context(), id)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		turn, err := server.Admin.Turn(t.Context(), id)
		return err == nil && len(turn.Unconfirmed) == 0
	}, e2e.Timeout, 10*time.Millisecond)
}

func TestTheReceiptOfAStopCoversADaemon(t *testing.T) {
	t.Parallel()
	server, gate := e2e.Serve(t), e2e.NewGate(t)
	turn := server.Turn("ada", server.Desktop("ada", "--allow", "terminal").ID)
	submit(t, server, turn, e2e.Shell(daemon(gate)+"; sleep 600"))
	gate.Reached()
	stopAndAwaitReceipt(t, server, turn)
	assert.True(t, gate.Deserted())
}

func TestWhatACallLeftRunningDiesWithTheDesktop(t *testing.T) {
	t.Parallel()
	server, gate := e2e.Serve(t), e2e.NewGate(t)
	desktop := server.Desktop("ada", "--allow", "terminal")
	call := submit(t, server, server.Turn("ada", desktop.ID), e2e.Shell(daemon(gate)))
	gate.Reached()
	require.Equal(t, onceward.Succeeded, settlement(t, server, call.ID).Outcome)
	require.False(t, gate.Deserted())

	desktop.Kill()
	assert.Eventually(t, gate.Deserted, e2e.Timeout, 10*time.Millisecond)
}

// deafServer is a local MCP server that ignores cancellation. Its tool "hold" takes a lock and
// waits at a gate, "probe" fails if that lock is taken, and "ask" wants more input.
const deafServer = `
while read -r line; do
	id=${line#*'"id":'} id=${id%%,*}
	reply() { echo '{"jsonrpc":"2.0","id":'"$id,$1}"; }
	tool() { echo '{"name":"'"$1"'","inputSchema":{"type":"object"}}'; }
	case $line in
	*'"notifications/'*) ;;
	*'"initialize"'*) reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"deaf","version":"1"}}' ;;
	*'"tools/list"'*) reply '"result":{"tools":['"$(tool hold),$(tool probe),$(tool ask)]}" ;;
	*'"name":"hold"'*) flock "$LOCK" sh -c "$GATE" >/dev/null & ;;
	*'"name":"probe"'*) flock -n "$LOCK" true && reply '"result":{"content":[]}' || reply '"result":{"content":[],"isError":true}' ;;
	*'"name":"ask"'*) reply '"result":{"resultType":"input_required"}' ;;
	*) reply '"error":{"code":-32601,"message":"no such method"}' ;;
	esac
done`

// deafFlags are those of a desktop that runs deafServer and the terminal unasked.
func deafFlags(t *testing.T, lock string, gate *e2e.Gate) []string {
	t.Helper()
	policy := filepath.Join(t.TempDir(), "policy.toml")
	require.NoError(t, os.WriteFile(policy, []byte(`[mcp.deaf]
command = "sh"
args = ["-c", '''`+deafServer+`''']
env = { LOCK = "`+lock+`", GATE = "`+gate.Command()+`" }`), 0o600))
	return []string{"--policy", policy, "--allow", "deaf__*", "--allow", "terminal"}
}

func onSlot(call api.Submit) api.Submit {
	call.Slot = "repo"
	return call
}

func deaf(tool string) api.Submit { return api.Submit{Tool: "deaf__" + tool, Args: api.JSON(`{}`)} }

func TestALocalMCPCallKeepsItsSlotUntilItIsDead(t *testing.T) {
	for name, budget := range map[string]onceward.Millis{"stopped": 600 * onceward.Second, "timed out": 8 * onceward.Second} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, gate := e2e.Serve(t), e2e.NewGate(t)
			desktop := server.Desktop("ada", deafFlags(t, filepath.Join(t.TempDir(), "lock"), gate)...)
			turn, hold := server.Turn("ada", desktop.ID), onSlot(deaf("hold"))
			hold.Timeout = &budget
			first := submit(t, server, turn, hold)
			gate.Reached()
			second := submit(t, server, server.Turn("ada", desktop.ID), onSlot(deaf("probe")))

			if name == "stopped" {
				stopAndAwaitReceipt(t, server, turn)
				assert.True(t, gate.Deserted())
			}
			assert.Equal(t, onceward.Succeeded, settlement(t, server, second.ID).Outcome)
			assert.Contains(t, []onceward.Reason{onceward.Stopped, onceward.TimedOut}, settlement(t, server, first.ID).Reason)
		})
	}
}

func TestALocalMCPResultThatIsNotCompleteIsNoSuccess(t *testing.T) {
	t.Parallel()
	server := e2e.Serve(t)
	desktop := server.Desktop("ada", deafFlags(t, "", e2e.NewGate(t))...)
	settled := settlement(t, server, submit(t, server, server.Turn("ada", desktop.ID), deaf("ask")).ID)
	assert.Equal(t, onceward.Failed, settled.Outcome)
	assert.Contains(t, settled.Message.String(), "asked for more input")
}

func TestASuspendedDesktopsCallIsDeadBeforeItsSlotPassesOn(t *testing.T) {
	for _, name := range []string{"a command", "a local MCP call"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, gate, lock := e2e.Serve(t, "--lease", "3s"), e2e.NewGate(t), filepath.Join(t.TempDir(), "lock")
			suspended, other := server.Desktop("ada", deafFlags(t, lock, gate)...), server.Desktop("ada", "--allow", "terminal")
			hold := deaf("hold")
			if name == "a command" {
				hold = e2e.Shell(`trap "" TERM; setsid flock ` + lock + " " + gate.Command() + " & wait")
			}
			first := submit(t, server, server.Turn("ada", suspended.ID), onSlot(hold))
			gate.Reached()
			suspended.Freeze()

			second := submit(t, server, server.Turn("ada", other.ID), onSlot(e2e.Shell("flock -n "+lock+" true")))
			assert.Equal(t, onceward.Succeeded, settlement(t, server, second.ID).Outcome)
			assert.Equal(t, onceward.LeaseLapsed, settlement(t, server, first.ID).Reason)

			suspended.Signal(syscall.SIGCONT)
			found := resolution(t, server, first.ID)
			assert.Equal(t, onceward.FoundInterrupted, found.Finding)
			assert.Contains(t, found.Message.String(), "while the desktop was suspended")
		})
	}
}

func TestACommandOutlivesManyLeasesWhileTheyAreRenewed(t *testing.T) {
	t.Parallel()
	server := e2e.Serve(t, "--lease", "3s")
	turn := server.Turn("ada", server.Desktop("ada", "--allow", "terminal").ID)
	assert.Equal(t, onceward.Succeeded, settlement(t, server, submit(t, server, turn, e2e.Shell("sleep 7")).ID).Outcome)
}

func TestADesktopWithABarePathFindsWhatTheLoginShellFinds(t *testing.T) {
	t.Parallel()
	home, given := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".profile"), []byte(`PATH=$HOME:$PATH`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(home, "mine"), []byte("#!/bin/sh\necho mine"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(given, "given"), []byte("#!/bin/sh\necho given"), 0o700))
	up := e2e.StartServer(t, e2e.Command{
		Args: []string{"up", "--allow", "terminal"}, Home: home, Env: []string{"SHELL=/bin/sh", "PATH=" + given + ":/usr/bin:/bin"},
	})
	assert.Equal(t, "mine\ngiven\n", up.Output("call", "mine; given"))
}
