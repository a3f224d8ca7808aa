package sandbox_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/sandbox"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/wake"
	"github.com/onceward/onceward/test/need"
)

const secret = "hunter2"

// world is a home folder with a project in it, and a sandbox for that project. The desktop's state lies in the project.
type world struct {
	testing.TB
	home, root string
	env        []string
	box        *sandbox.Sandbox
	terminal   tool.Tool
}

func newWorld(t testing.TB) *world {
	need.Program(t, "bwrap")
	home, err := os.MkdirTemp("", "home-") // shorter than t.TempDir, for the paths of sockets
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(home)) })
	w := &world{TB: t, home: home, root: filepath.Join(home, "my project")}
	w.env = []string{"HOME=" + home, "PATH=" + home + "/bin:/usr/local/bin:/usr/bin:/bin", "API_TOKEN=" + secret, "LC_ALL=C", "WANTED=yes"}
	w.write("README", "hello\n")
	w.write("../.gitconfig", "[user]\nname = Ada \\\"L\\\" King\nemail = ada@example.com\n[github]\ntoken = "+secret+"\n")
	return w
}

func (w *world) at(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, text string) {
	require.NoError(w, os.MkdirAll(filepath.Dir(w.at(name)), 0o700))
	require.NoError(w, os.WriteFile(w.at(name), []byte(text), 0o700))
}

func (w *world) start(policyText string) *world {
	rules, err := policy.Parse([]byte(policyText), w.root)
	require.NoError(w, err)
	rules.Roots = []string{w.root}
	w.write("state/token", secret)
	w.box, err = sandbox.New(w.Context(), sandbox.Config{Policy: rules.Prepared(), Protected: []string{w.at("state")}, Dir: w.at("state/sandbox"), Env: w.env})
	require.NoError(w, err)
	w.Cleanup(w.box.Close)
	w.terminal = terminal.New("", rules.Roots, w.env)
	return w
}

// ran is a command's result, with both its streams.
type ran struct {
	tool.Result
	output string
}

func (w *world) call(ctx context.Context, command api.TerminalCommand, live io.Writer) ran {
	args, _ := api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: command})
	result := w.box.Run(ctx, w.root, tool.Call{ID: "t.1", Args: args, Stdout: live}, w.terminal.Run)
	data, _ := result.Data.(api.TerminalResult)
	return ran{result, data.Stdout + data.Stderr}
}

func (w *world) run(command string) ran {
	return w.call(w.Context(), api.TerminalCommand{Command: command}, nil)
}

// background starts a command, and returns once it has printed something. end waits for it, having stopped it if asked.
func (w *world) background(command api.TerminalCommand) (end func(stop bool) ran) {
	ctx, cancel := context.WithCancel(w.Context())
	w.Cleanup(cancel)
	printed, ended := make(signal, 1), make(chan ran, 1)
	go func() { ended <- w.call(ctx, command, printed) }()
	select {
	case <-printed:
	case r := <-ended:
		require.Fail(w, "it ended at once", "%+v", r)
	}
	return func(stop bool) ran {
		if stop {
			cancel()
		}
		return <-ended
	}
}

// signal is a writer that says when it is written to.
type signal chan struct{}

func (s signal) Write(p []byte) (int, error) {
	wake.Up(s)
	return len(p), nil
}

func (w *world) works(command string) string {
	w.Helper()
	r := w.run(command)
	require.Equal(w, tool.Succeeded, r.Ending, "%s\n%s\n%s", command, r.Message, r.output)
	return r.output
}

// blocked checks that each command starts, fails, and learns no secret.
func (w *world) blocked(commands ...string) {
	w.Helper()
	for _, command := range commands {
		r := w.run(command)
		assert.Equal(w, tool.Failed, r.Ending, "%s\n%s\n%s", command, r.Message, r.output)
		assert.NotContains(w, r.output, secret, command)
		assert.NotContains(w, r.output, "bwrap:", command)
	}
}

// unconfined runs a command as the person would.
func (w *world) unconfined(command string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", command)
	cmd.Dir, cmd.Env = w.root, w.env
	output, err := cmd.CombinedOutput()
	require.NoError(w, err, "%s", output)
	return string(output)
}
