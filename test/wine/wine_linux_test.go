package wine_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func TestTheWindowsBuild(t *testing.T) {
	p := newPrefix(t)
	t.Run("the main job", func(t *testing.T) { mainJob(t, p) })
	t.Run("commands", func(t *testing.T) { commands(t, newWorld(t, p, "commands")) })
	t.Run("Stop", func(t *testing.T) { stop(t, newWorld(t, p, "stop")) })
	t.Run("a crash", func(t *testing.T) { crash(t, newWorld(t, p, "crash")) })
}

// mainJob is the README's first screen, with every command a Windows one.
func mainJob(t *testing.T, p prefix) {
	dir, _ := p.folder(t, "main")
	p.onceward(dir, "up", "--listen", "127.0.0.1:0").Start(t).Stdout.Await(`Ctrl-C`)
	call := p.onceward(dir, "call", "echo hello").Start(t)
	id := call.Stderr.Await(`onceward approve (\S+)\r?\n`)
	require.Zero(t, p.onceward(dir, "approve", id).Run(t).Code)
	result := call.Wait()
	assert.Zero(t, result.Code)
	assert.Equal(t, "hello\r\n", result.Stdout)
}

// world is a Windows desktop and a server that outlives it.
type world struct {
	prefix
	t            *testing.T
	server       *e2e.Server
	command      e2e.Command
	desktop      *e2e.Process
	device, root string
}

func newWorld(t *testing.T, p prefix, name string) *world {
	w := &world{prefix: p, t: t, server: e2e.Serve(t)}
	session, err := w.server.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"})
	require.NoError(t, err)
	_, state := p.folder(t, name+"/state")
	w.root, _ = p.folder(t, name+"/my root")
	w.command = p.onceward(w.root, "desktop", "--server", w.server.URL, "--token", session.Token, "--state", state, "--allow", "terminal")
	w.start()
	return w
}

func (w *world) start() {
	w.desktop = w.command.Start(w.t)
	w.device = w.desktop.Stderr.Await(`"device":"([^"]+)".*"ready for calls"`)
}

func (w *world) submit(command api.TerminalCommand) api.Call {
	args, err := api.Marshal(api.TerminalArgs{Operation: "run", Args: command})
	require.NoError(w.t, err)
	call, err := w.server.Admin.Submit(w.t.Context(), w.server.Turn("ada", w.device), api.Submit{Tool: onceward.TerminalTool, Args: args}, 0)
	require.NoError(w.t, err)
	return call
}

func (w *world) settled(call api.Call) *api.Settlement {
	ctx, cancel := context.WithTimeout(w.t.Context(), e2e.Timeout)
	defer cancel()
	call, err := w.server.Admin.Wait(ctx, call.ID)
	require.NoError(w.t, err)
	return call.Settlement
}

func (w *world) run(command, cwd string) (result api.TerminalResult) {
	settlement := w.settled(w.submit(api.TerminalCommand{Command: command, Cwd: cwd}))
	require.NoError(w.t, api.Unmarshal(settlement.Data, &result))
	require.NotEqual(w.t, onceward.NotStarted, settlement.Outcome, settlement.Message.String())
	return result
}

func commands(t *testing.T, w *world) {
	require.NoError(t, os.WriteFile(filepath.Join(w.root, "npm.cmd"), []byte("@echo npm %1\r\n"), 0o600))
	result := w.run("set WORD=two\necho one\nif exist npm.cmd (\n  echo %WORD%\n)\nnpm ci\nnpm test\ncmd /c exit 3", "")
	assert.Equal(t, "one\r\ntwo\r\nnpm ci\r\nnpm test\r\n", result.Stdout, result.Stderr)
	assert.NotZero(t, result.ExitCode) // Wine's `call` turns every failure into 1
	assert.Zero(t, w.run("cmd /c exit 3\ncmd /c exit 0", "").ExitCode)
	assert.Equal(t, 3, w.run("exit 3", "").ExitCode)

	assert.Equal(t, "café €\r\n", w.run("echo café €", "").Stdout)
	result = w.run("child oem", "")
	assert.Equal(t, "café\r\ncafé\r\n", result.Stdout)
	assert.Equal(t, "caf\x82\r\ncafé\r\n", string(result.StdoutBase64))

	share := filepath.Join(w.dir, "dosdevices", "unc", "files", "share") // where Wine looks for \\files\share
	require.NoError(t, os.MkdirAll(filepath.Join(share, "project"), 0o700))
	result = w.run("echo here>ran& cmd /c exit 4", `\\files\share\project`)
	assert.NotZero(t, result.ExitCode)
	assert.FileExists(t, filepath.Join(share, "project", "ran"))
}

// runOrphan starts a command that notes its run, leaves an orphan and waits. Both hold a connection until they die.
func (w *world) runOrphan() (call api.Call, awaitDeaths func()) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(w.t, err)
	defer listener.Close()
	address := listener.Addr().String()
	call = w.submit(api.TerminalCommand{Command: "echo once>>ran& child detach " + address + "& child hold " + address})
	require.NoError(w.t, listener.SetDeadline(time.Now().Add(e2e.Timeout)))
	var held [2]net.Conn
	for i := range held {
		held[i], err = listener.Accept()
		require.NoError(w.t, err)
		w.t.Cleanup(func() { _ = held[i].Close() })
	}
	return call, func() {
		for _, connection := range held {
			require.NoError(w.t, connection.SetDeadline(time.Now().Add(e2e.Timeout)))
			_, err := connection.Read(make([]byte, 1))
			require.NotErrorIs(w.t, err, os.ErrDeadlineExceeded)
		}
	}
}

func stop(t *testing.T, w *world) {
	call, awaitDeaths := w.runOrphan()
	_, err := w.server.Admin.StopTurn(t.Context(), call.Turn)
	require.NoError(t, err)
	awaitDeaths()
	assert.Eventually(t, func() bool {
		turn, err := w.server.Admin.Turn(t.Context(), call.Turn)
		return err == nil && len(turn.Unconfirmed) == 0
	}, e2e.Timeout, 50*time.Millisecond)
}

func crash(t *testing.T, w *world) {
	call, awaitDeaths := w.runOrphan()
	w.desktop.Kill()
	awaitDeaths()

	w.start()
	settlement := w.settled(call)
	assert.Equal(t, onceward.OutcomeUnknown, settlement.Outcome)
	assert.Equal(t, onceward.Interrupted, settlement.Reason)
	assert.Equal(t, "once\r\n", w.run("type ran", "").Stdout)
}
