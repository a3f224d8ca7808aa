//go:build unix

package terminal_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/tool"
)

func newTool(root string) tool.Tool {
	return terminal.New("", []string{root}, process.Environment("s3cret"))
}

func argsOf(command string) api.JSON {
	args, _ := api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: command}})
	return args
}

func run(ctx context.Context, root, command string) (tool.Ending, api.TerminalResult) {
	result := newTool(root).Run(ctx, tool.Call{Args: argsOf(command), Traceparent: "00-trace"})
	data, _ := result.Data.(api.TerminalResult)
	return result.Ending, data
}

func fifo(t *testing.T, root string) string {
	path := filepath.Join(root, "fifo")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestOutputAndExitCodeAreExact(t *testing.T) {
	root := t.TempDir()
	ending, data := run(t.Context(), root, `cat; printf 'a\0é'; printf 'b\377' >&2; touch here; exit 3`)
	assert.Equal(t, tool.Failed, ending)
	assert.Equal(t, api.TerminalResult{
		ExitCode: 3, Stdout: "a\x00é", StdoutBytes: 4, Stderr: "b\uFFFD", StderrBase64: []byte("b\xff"), StderrBytes: 2,
	}, data)
	assert.FileExists(t, filepath.Join(root, "here"))

	for command, code := range map[string]int{"true": 0, "yes | head -0": 0, "kill -TERM $$": 143, "kill 0": 143, "kill -KILL 0": 137} {
		_, data = run(t.Context(), root, command)
		assert.Equal(t, api.TerminalResult{ExitCode: code}, data, command)
	}
}

func TestLongOutputKeepsItsHeadAndTail(t *testing.T) {
	_, data := run(t.Context(), t.TempDir(), `echo first; yes €€€ | head -c 30000000; echo last; head -c 1048576 /dev/zero | tr '\0' x >&2`)
	assert.True(t, data.Truncated)
	assert.EqualValues(t, 30_000_011, data.StdoutBytes)
	assert.True(t, strings.HasPrefix(data.Stdout, "first\n€") && strings.HasSuffix(data.Stdout, "€\nlast\n"))
	assert.True(t, strings.Contains(data.Stdout, " bytes omitted ") && utf8.ValidString(data.Stdout) && data.StdoutBase64 == nil)
	assert.InDelta(t, 1<<20-50, len(data.Stdout), 50)
	assert.True(t, data.Stderr == strings.Repeat("x", 1<<20), "exactly 1 MiB is kept whole")
}

func TestBinaryOutputIsExactAndFitsAReport(t *testing.T) {
	const limit = 1 << 20
	for name, stream := range map[string][]byte{
		"controls":                make([]byte, limit),
		"controls and quotes":     bytes.Repeat([]byte("\x00\""), limit/2),
		"as many as stay in text": bytes.Repeat([]byte("\x00\xff\"\xff\"\xff\"\xff"), limit/8),
	} {
		root := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(root, "noise"), stream, 0o600))
		_, data := run(t.Context(), root, "cat noise; cat noise >&2")
		assert.False(t, data.Truncated, name)
		assert.True(t, bytes.Equal(stream, data.StdoutBase64) && bytes.Equal(stream, data.StderrBase64), name)
		encoded, err := api.Marshal(data)
		require.NoError(t, err)
		assert.Less(t, len(encoded), onceward.MaxBodyBytes-64<<10, name)
	}

	_, data := run(t.Context(), t.TempDir(), "echo head; head -c 9000000 /dev/zero; echo tail")
	assert.True(t, data.Truncated)
	assert.InDelta(t, limit-50, len(data.StdoutBase64), 50)
	assert.Regexp(t, "^head\n\uFFFD\n.* bytes omitted .*\n\uFFFDtail\n$", data.Stdout)
}

func TestStopEndsTheWholeGroup(t *testing.T) {
	for name, c := range map[string]struct {
		grandchild, lastOutput string
		grace                  time.Duration
	}{
		"ignores TERM":   {`trap "" TERM`, "", 50 * time.Millisecond},
		"tidies on TERM": {`trap "sleep 0.1; echo tidied; exit" TERM`, "tidied\n", time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			path := fifo(t, root)
			ctx, stop := context.WithCancelCause(t.Context())
			said := make(chan []byte)
			go func() {
				pipe, _ := os.Open(path)
				defer pipe.Close()
				lines := bufio.NewReader(pipe)
				_, _ = lines.ReadString('\n')
				stop(tool.OutOfTime{Grace: c.grace})
				rest, _ := io.ReadAll(lines) // ends when the last process that holds it is dead
				said <- rest
			}()
			ending, data := run(ctx, root, `echo partial; sh -c '`+c.grandchild+`; echo up; while :; do sleep 0.05; done' >fifo & wait`)
			assert.Equal(t, tool.CutShort, ending)
			assert.Equal(t, "partial\n", data.Stdout)
			assert.Equal(t, c.lastOutput, string(<-said))
		})
	}
}

func TestAChildThatHoldsStdoutNeitherBlocksTheCallNorDies(t *testing.T) {
	root := t.TempDir()
	path := fifo(t, root)
	ending, data := run(t.Context(), root, `(read _ <fifo; echo unheard; echo alive >fifo) & echo done`)
	assert.Equal(t, tool.Succeeded, ending)
	assert.Equal(t, "done\n", data.Stdout)
	require.NoError(t, os.WriteFile(path, []byte("\n"), 0))
	said, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "alive\n", string(said))
}

func TestTheEnvironmentHoldsNoCredential(t *testing.T) {
	t.Setenv("ONCEWARD_KEY", "admin-key")
	t.Setenv("HEADER", "Bearer s3cret")
	t.Setenv("KEPT", "yes")
	_, data := run(t.Context(), t.TempDir(), "env")
	for text, want := range map[string]bool{"admin-key": false, "s3cret": false, "KEPT=yes": true, "TRACEPARENT=00-trace": true} {
		assert.Equal(t, want, strings.Contains(data.Stdout, text), text)
	}
}

func TestBadArgumentsStartNothing(t *testing.T) {
	root := t.TempDir()
	for _, args := range []string{
		`{}`, `{"operation":"kill","args":{"command":"touch x"}}`, `{"operation":"run","args":{"Command":"touch x"}}`,
		`{"operation":"run","args":{"command":"touch x","cwd":"missing"}}`, `{"operation":"run","args":{"command":"touch x\u0000"}}`,
	} {
		assert.Equal(t, tool.NotStarted, newTool(root).Run(t.Context(), tool.Call{Args: api.JSON(args)}).Ending, args)
	}
	assert.NoFileExists(t, filepath.Join(root, "x"))
}

func TestACommandRunsOnlyInTheRealFolderThatWasJudged(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	first, second, root := filepath.Join(base, "first"), filepath.Join(base, "second"), filepath.Join(base, "link")
	require.NoError(t, errors.Join(os.Mkdir(first, 0o700), os.Mkdir(second, 0o700), os.Symlink(first, root)))
	shell, args := newTool(root), api.JSON(`{"operation":"run","args":{"command":"pwd; : >ran"}}`)

	target, err := shell.Target(args)
	require.NoError(t, err)
	assert.Equal(t, tool.Target{Action: tool.RunsIn, Path: first}, target)
	call := tool.Call{Args: args, Target: target}
	assert.Equal(t, first+"\n", shell.Run(t.Context(), call).Data.(api.TerminalResult).Stdout)

	require.NoError(t, errors.Join(os.Remove(root), os.Symlink(second, root)))
	assert.Equal(t, tool.NotStarted, shell.Run(t.Context(), call).Ending)
	assert.NoFileExists(t, filepath.Join(second, "ran"))
}
