package e2e_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func TestCallCarriesArgumentsOutputAndOutcome(t *testing.T) {
	t.Parallel()
	up := e2e.Up(t, "--allow", "terminal")

	words := []string{"two words", "", "it's", "$HOME", "*", "a\nb", "--json", "--", "~", "é\u202e", `\`}
	assert.Equal(t, strings.Join(words, "|")+"|", up.Output(append([]string{"call", "--", "printf", "%s|"}, words...)...))
	assert.Equal(t, "--help", up.Output("call", "printf", "%s", "--help"), "flags end at the command")
	assert.Equal(t, 2, up.Run("call", "--", "echo", "\xff").Code, "a byte that JSON cannot carry is not replaced")

	failed := up.Run("call", `printf '\377\0out'; printf 'err\376\n' >&2; exit 7`)
	assert.Equal(t, e2e.Result{Code: 1, Stdout: "\xff\x00out", Stderr: "err\xfe\nonceward: The command exited with code 7.\n"}, failed)

	long := up.Run("call", "yes | head -c 3000000")
	assert.Contains(t, long.Stderr, "printed 3000000 bytes")

	timedOut := up.Run("call", "--json", "--timeout", "3s", "sleep 600")
	assert.Contains(t, []int{1, 3, 4}, timedOut.Code)
	assert.Contains(t, []onceward.Reason{onceward.TimedOut, onceward.OutOfTime, onceward.NotResponding}, decoded[api.Call](t, timedOut.Stdout).Settlement.Reason)

	missing := up.Run("call", "--tool", "telepathy")
	assert.Equal(t, 3, missing.Code)
	assert.Contains(t, missing.Stderr, "unsupported_tool")
	assert.Equal(t, 2, up.Run("call", "--slot", "no spaces", "true").Code)

	require.NoError(t, os.WriteFile(filepath.Join(up.Dir, "note"), []byte("hello"), 0o600))
	assert.Contains(t, up.Output("call", "--tool", "read_local_file", "--args", "\ufeff{\"path\": \"note\"}\r\n"), `"content":"hello"`)
}

func TestUpKeepsItsDataFolderFromTheFileTools(t *testing.T) {
	t.Parallel()
	up := e2e.Up(t)
	up.Restart("--root", filepath.Dir(up.Data))
	read := func(path string) e2e.Result {
		return up.Run("call", "--tool", "read_local_file", "--args", `{"path":`+strconv.Quote(path)+`}`)
	}
	require.NoError(t, os.WriteFile(filepath.Join(up.Dir, "note"), []byte("hello"), 0o600))
	require.Zero(t, read(filepath.Join(up.Dir, "note")).Code, "the root holds both folders")
	refused := read(filepath.Join(up.Data, "admin.key"))
	assert.NotZero(t, refused.Code)
	assert.NotContains(t, refused.Stdout, up.Key)
}

func TestCancellingStopsTheCommandAndPrintsItsOutputSoFar(t *testing.T) {
	t.Parallel()
	up, gate := e2e.Up(t, "--allow", "terminal"), e2e.NewGate(t)
	call := up.Command("call", "echo so far; "+gate.Command()).Start(t)
	gate.Reached()
	call.Stdout.Await("(so far)")
	result := call.Stop()
	assert.Equal(t, 4, result.Code)
	assert.Equal(t, "so far\n", result.Stdout)
	assert.Contains(t, result.Stderr, "reported: interrupted")
	assert.True(t, gate.Deserted())
}

func TestATerminalShowsWhatTheCallIsDoing(t *testing.T) {
	t.Parallel()
	up, gate := e2e.Up(t, "--allow", "terminal", "--name", "tower"), e2e.NewGate(t)
	command := up.Command("call", gate.Command()+"; echo done")
	command.Terminal = true
	call := command.Start(t)
	gate.Reached()
	call.Stderr.Await(`Running on tower`)
	gate.Open()
	assert.Regexp(t, `\r *\rdone\r\n$`, call.Wait().Stdout, "the spinner is cleared before the output")
}

func TestCallNeverGuessesBetweenDesktops(t *testing.T) {
	t.Parallel()
	server := e2e.Serve(t)
	assert.Equal(t, 3, server.Run("call", "true").Code)
	laptop := server.Desktop("ada", "--allow", "terminal", "--name", "Laptop")
	tower := server.Desktop("bob", "--allow", "terminal", "--name", "tower")

	ambiguous := server.Run("call", "echo guess >> ran")
	assert.Equal(t, 2, ambiguous.Code)
	assert.Contains(t, ambiguous.Stderr, laptop.ID)
	assert.Contains(t, ambiguous.Stderr, tower.ID)
	assert.Equal(t, 3, server.Run("call", "--device", "laptop", "--user", "bob", "echo neither >> ran").Code)

	server.Output("call", "--device", "laptop", "echo name >> ran")
	server.Output("call", "--device", tower.ID, "echo id >> ran")
	server.Output("call", "--user", "bob", "echo user >> ran")
	assert.Equal(t, "name\n", contents(t, laptop.Root, "ran"))
	assert.Equal(t, "id\nuser\n", contents(t, tower.Root, "ran"))
}

func TestStopReturnsAtOnceAndItsReceiptFollows(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server, gate := e2e.Serve(t, store...), e2e.NewGate(t)
		desktop := server.Desktop("ada", "--allow", "terminal")
		turn := server.Turn("ada", desktop.ID)
		call := submit(t, server, turn, e2e.Shell(gate.Command()))
		gate.Reached()
		desktop.Freeze()

		assert.Contains(t, server.Output("stop", turn, "--wait", "0s"), "may still be running, until their runner reports: "+call.ID)
		assert.Equal(t, onceward.Stopped, settlement(t, server, call.ID).Reason)
		_, err := server.Admin.Submit(t.Context(), turn, e2e.Shell("true"), 0)
		assert.Error(t, err)

		desktop.Signal(syscall.SIGCONT)
		assert.Contains(t, server.Output("stop", turn, "--wait", "1m"), "None of its calls is still running")
		assert.True(t, gate.Deserted())
		assert.Contains(t, server.Output("stop", call.ID), "reported: interrupted")
		assert.Contains(t, server.Output("stop", "misspelt"), "check the id")
	})
}

func TestASlotServesItsLineInOrder(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server, gate := e2e.Serve(t, store...), e2e.NewGate(t)
		desktop := server.Desktop("ada", "--allow", "terminal")
		holder := server.Command("call", "--slot", "repo", gate.Command()).Start(t)
		gate.Reached()
		var line []string
		for i := range 4 {
			call := e2e.Shell("echo " + strconv.Itoa(i) + " >> order")
			call.Slot = "repo"
			line = append(line, submit(t, server, server.Turn("ada", desktop.ID), call).ID)
		}
		assert.Regexp(t, `repo +cli-\S+ +\S+ +4 +its call is open`, server.Output("slots"))
		assert.Regexp(t, `(?s)`+strings.Join(line, ".*"), server.Output("slots", "show", "repo"))

		assert.Equal(t, 1, server.Run("slots", "release", "repo").Code, "an open call needs --force")
		assert.Equal(t, 1, server.Run("slots", "release", "repo", "someone-else", "--force").Code)
		assert.NoFileExists(t, filepath.Join(desktop.Root, "order"))
		server.Output("slots", "release", "repo", "--force")
		assert.Equal(t, 4, holder.Wait().Code)
		assert.Equal(t, onceward.Succeeded, settlement(t, server, line[3]).Outcome)
		assert.Equal(t, "0\n1\n2\n3\n", contents(t, desktop.Root, "order"))
		assert.Equal(t, "Slot repo is free.\n", server.Output("slots", "show", "repo"))
	})
}
