//go:build linux

package desktop

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

const (
	user        = "ada"
	testTimeout = time.Minute
	// optionsVariable makes the test binary a desktop.
	optionsVariable = "ONCEWARD_TEST_DESKTOP"
)

// settings are the part of desktop.Options that crosses to the process.
type settings struct {
	Server, Token, PairingCode, StateDir string
	Roots, Allow                         []string
}

func TestMain(m *testing.M) {
	var s settings
	if json.Unmarshal([]byte(os.Getenv(optionsVariable)), &s) != nil {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if err := desktop.Run(ctx, desktop.Options{
		Server: s.Server, Token: s.Token, PairingCode: s.PairingCode, StateDir: s.StateDir, Roots: s.Roots, Allow: s.Allow,
		Ready: func(deviceID string) { fmt.Println("ready", deviceID) },
	}); err != nil {
		fmt.Println(err)
	}
}

// world is a server, and a desktop whose state folder lies inside its root.
type world struct {
	*testing.T
	ctx     context.Context
	backend *client.Backend
	network *network
	root    string
	settings

	desktop  *exec.Cmd
	says     *bufio.Reader
	deviceID string
}

func newWorld(t *testing.T, lease time.Duration, options ...servertest.Option) *world {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	broker := servertest.Start(t, append(options, func(config *server.Config) { config.Broker.Lease = lease })...)
	session, err := broker.Admin.OpenSession(ctx, api.OpenSession{User: user})
	require.NoError(t, err)
	w := &world{T: t, ctx: ctx, backend: broker.Admin, network: newNetwork(t, broker.URL), root: t.TempDir()}
	w.settings = settings{Server: w.network.URL, Token: session.Token, StateDir: w.at("state"), Roots: []string{w.root}, Allow: []string{"terminal"}}
	require.NoError(t, syscall.Mkfifo(w.at("alive"), 0o600))
	return w
}

func (w *world) at(name string) string { return filepath.Join(w.root, name) }

// launch starts a desktop and returns its first line.
func (w *world) launch() string {
	options, err := json.Marshal(w.settings)
	require.NoError(w, err)
	process := exec.CommandContext(w.ctx, os.Args[0])
	process.Env, process.Stderr = append(os.Environ(), optionsVariable+"="+string(options), "COPY="+w.Token), os.Stderr
	stdout, err := process.StdoutPipe()
	require.NoError(w, err)
	require.NoError(w, process.Start())
	w.Cleanup(func() { _, _ = process.Process.Kill(), process.Wait() })
	w.desktop, w.says = process, bufio.NewReader(stdout)
	line, _ := w.says.ReadString('\n')
	return strings.TrimSpace(line)
}

func (w *world) start() {
	line := w.launch()
	require.True(w, strings.HasPrefix(line, "ready "), line)
	w.deviceID = strings.TrimPrefix(line, "ready ")
}

func (w *world) end(signal syscall.Signal) {
	require.NoError(w, w.desktop.Process.Signal(signal))
	_ = w.desktop.Wait()
}

func (w *world) policy(text string) {
	require.NoError(w, os.MkdirAll(w.StateDir, 0o700))
	require.NoError(w, os.WriteFile(filepath.Join(w.StateDir, "policy.toml"), []byte(text), 0o600))
}

func shell(command string) api.Submit {
	args, _ := api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: command}})
	return api.Submit{Tool: onceward.TerminalTool, Args: args}
}

// submit makes a call in a turn of its own.
func (w *world) submit(submit api.Submit) api.Call {
	turn, err := w.backend.OpenTurn(w.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: w.deviceID})
	require.NoError(w, err)
	require.True(w, turn.Bound)
	call, err := w.backend.Submit(w.ctx, turn.ID, submit, 0)
	require.NoError(w, err)
	return call
}

func (w *world) settled(call api.Call) api.Settlement {
	call, err := w.backend.Wait(w.ctx, call.ID)
	require.NoError(w, err)
	return *call.Settlement
}

func (w *world) run(submit api.Submit) api.Settlement { return w.settled(w.submit(submit)) }

// eventually is for what the API has no way to wait for.
func (w *world) eventually(holds func() bool) {
	w.Helper()
	require.Eventually(w, holds, testTimeout, 20*time.Millisecond)
}

func (w *world) resolved(call api.Call) api.Resolution {
	w.eventually(func() bool {
		now, err := w.backend.Call(w.ctx, call.ID, 0)
		call.Resolution = now.Resolution
		return err == nil && now.Resolution != nil
	})
	return *call.Resolution
}

const (
	effect = "echo ran >>effects; "
	// stubborn has a grandchild that ignores TERM, and holds the pipe "alive" while it lives.
	stubborn = effect + `echo partial; sh -c 'trap "" TERM; echo; sleep 600' >alive & wait`
	// strayed is stubborn in a process group of its own, which is where timeout puts a command.
	strayed = effect + `echo partial; timeout 600 sh -c 'trap "" TERM; echo; sleep 600' >alive & wait`
)

func (w *world) effects() int {
	text, _ := os.ReadFile(w.at("effects")) // absent if there were none
	return strings.Count(string(text), "ran")
}

// awaitStubborn returns once that grandchild runs. dead waits for its death.
func (w *world) awaitStubborn() (dead func()) {
	alive, err := os.Open(w.at("alive"))
	require.NoError(w, err)
	require.NoError(w, alive.SetReadDeadline(time.Now().Add(testTimeout)))
	_, err = alive.Read(make([]byte, 1))
	require.NoError(w, err)
	return func() {
		defer alive.Close()
		_, err := io.ReadAll(alive)
		require.NoError(w, err)
	}
}

func (w *world) output(data api.JSON) (result api.TerminalResult) {
	require.NoError(w, api.Unmarshal(data, &result))
	return result
}
