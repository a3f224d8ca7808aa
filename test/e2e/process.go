package e2e

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Command is one run of the binary. It sees none of the developer's ONCEWARD_ variables or folders.
type Command struct {
	Args []string
	// Env holds NAME=value pairs to add.
	Env []string
	// Home is the home folder and Dir the working one. Each defaults to a new, empty folder.
	Home, Dir string
	// Program defaults to [Binary].
	Program string
	// Stdin defaults to nothing.
	Stdin io.Reader
	// Terminal gives the process a pseudo-terminal as all three of its streams.
	Terminal bool
}

// Process is a running Command.
type Process struct {
	// On a terminal, Stdout and Stderr are the same.
	Stdout, Stderr *Output

	t        testing.TB
	cmd      *exec.Cmd
	keyboard io.Writer
	ended    chan struct{}
}

// Result is how a Process ended. Code is -1 if a signal ended it.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the command to its end.
func (c Command) Run(t testing.TB) Result {
	t.Helper()
	return c.Start(t).Wait()
}

// Start starts the command. It is killed when the test ends, and its output is shown if the test failed.
func (c Command) Start(t testing.TB) *Process {
	t.Helper()
	if c.Program == "" {
		c.Program = Binary(t)
	}
	cmd := exec.Command(c.Program, c.Args...)
	cmd.Dir, cmd.Env = cmp.Or(c.Dir, t.TempDir()), append(environment(cmp.Or(c.Home, t.TempDir())), c.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal}
	dieWithTest(cmd.SysProcAttr)
	p := &Process{t: t, cmd: cmd, ended: make(chan struct{})}
	p.Stdout, p.Stderr = newOutput(t, p.ended), newOutput(t, p.ended)
	drain := func() {}
	if c.Terminal {
		terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 50, Cols: 160}, cmd.SysProcAttr)
		require.NoError(t, err)
		p.Stdout, p.keyboard = p.Stderr, terminal
		drain = func() { _, _ = io.Copy(p.Stderr, terminal) } // it fails when the process has gone
		t.Cleanup(func() { _ = terminal.Close() })
	} else {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, p.Stdout, p.Stderr
		require.NoError(t, cmd.Start())
	}
	go func() {
		defer close(p.ended)
		drain()
		_ = cmd.Wait() // Wait reports the exit code
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Logf("%q printed:\n%s%s", c.Args, tail(p.Stdout), tail(p.Stderr))
		}
	})
	return p
}

func environment(home string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "ONCEWARD_") || strings.HasPrefix(variable, "XDG_") || strings.HasPrefix(variable, "OTEL_")
	})
	// With no bus to talk to, a desktop leaves this computer's notifications and sleep alone.
	noBus := "unix:path=" + filepath.Join(home, "no-bus")
	return append(inherited, "HOME="+home, "DBUS_SESSION_BUS_ADDRESS="+noBus, "DBUS_SYSTEM_BUS_ADDRESS="+noBus)
}

func tail(o *Output) string {
	text := o.String()
	return text[max(0, len(text)-4096):]
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Type sends keys to the process's terminal.
func (p *Process) Type(keys string) {
	p.t.Helper()
	_, err := io.WriteString(p.keyboard, keys)
	require.NoError(p.t, err)
}

// Signal sends a signal, such as SIGCONT to thaw a frozen process.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// Freeze sends SIGSTOP, and returns once every thread of the process has stopped.
func (p *Process) Freeze() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.Pid(), &status, syscall.WUNTRACED, nil)
	require.NoError(p.t, err)
}

// Kill is kill -9. It returns once the process is gone, and does nothing if it is already.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it fails only if the process has ended
	<-p.ended
}

// Stop sends SIGTERM, and waits for the end.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(Timeout):
		p.t.Fatalf("%q did not end", p.cmd.Args[1:])
	}
	return Result{Code: p.cmd.ProcessState.ExitCode(), Stdout: p.Stdout.String(), Stderr: p.Stderr.String()}
}
