package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const timeout = 2 * time.Minute

// supervisor runs a program, and sends it the signal named on standard input. If
// the input just ends, the test binary has gone: it then ends the program with
// the signal $1, and removes the folder $2.
const supervisor = `last=$1 dir=$2; shift 2
"$@" </dev/null 2>&1 &
exec >/dev/null 2>&1
if read -r signal; then kill -s "$signal" $!; wait; else kill -s "$last" $!; wait; rm -rf "$dir"; fi`

// home is a temporary folder, and the account whose programs use it.
type home struct {
	dir      string
	uid, gid int // -1 for this process's own
	account  *syscall.SysProcAttr
	env      []string
}

func newHome(t testing.TB) home {
	h := unprivileged(t)
	var err error
	h.dir, err = os.MkdirTemp("", "onceward-pgtest-")
	require.NoError(t, err)
	require.NoError(t, os.Chown(h.dir, h.uid, h.gid))
	return h
}

func (h home) write(t testing.TB, name, content string) (path string) {
	path = filepath.Join(h.dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	require.NoError(t, os.Chown(path, h.uid, h.gid))
	return path
}

func (h home) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.Env = h.dir, h.account, append([]string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, h.env...)
	return cmd
}

func (h home) run(t testing.TB, name string, args ...string) {
	t.Helper()
	output, err := h.command(name, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// process is a program that runs under the supervisor.
type process struct {
	cmd     *exec.Cmd
	signals io.Writer
}

// start runs a program, and waits for a line of its output that holds ready.
func (h home) start(t testing.TB, ready, lastSignal string, program ...string) *process {
	t.Helper()
	cmd := h.command("sh", append([]string{"-c", supervisor, "sh", lastSignal, h.dir}, program...)...)
	signals, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	defer time.AfterFunc(timeout, func() { _ = output.Close() }).Stop()

	p := &process{cmd: cmd, signals: signals}
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), ready) {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return p
		}
		fmt.Fprintln(&said, lines.Text())
	}
	p.stop(lastSignal)
	t.Fatalf("%s did not start:\n%s", program[0], &said)
	return nil
}

// stop signals the program and waits for its end, unless it has been stopped or never ran.
func (p *process) stop(signal string) {
	if p != nil && p.cmd.ProcessState == nil {
		fmt.Fprintln(p.signals, signal)
		_ = p.cmd.Wait() // The supervisor's status says nothing of the program's.
	}
}
