//go:build linux

package desktop

import (
	"bytes"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/need"
)

func terminalCall(command api.TerminalCommand) api.Submit {
	args, _ := api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: command})
	return api.Submit{Tool: onceward.TerminalTool, Args: args}
}

func typing(call, text string) api.Submit {
	args, _ := api.Marshal(api.TerminalInputArgs{Operation: api.OperationInput, Args: api.TerminalInput{Call: call, Text: text}})
	return api.Submit{Tool: onceward.TerminalTool, Args: args}
}

// inChat submits a call in a new turn of a chat, and waits as a submit does.
func (w *world) inChat(chat string, submit api.Submit) (api.Call, error) {
	turn, err := w.backend.OpenTurn(w.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: w.deviceID, ChatID: chat})
	require.NoError(w, err)
	return w.backend.Submit(w.ctx, turn.ID, submit, testTimeout)
}

// inTerminal starts a command in the background, with a terminal.
func (w *world) inTerminal(command string) api.Call {
	call, err := w.inChat("chat", terminalCall(api.TerminalCommand{Command: command, Background: true, TTY: true}))
	require.NoError(w, err)
	require.Equal(w, onceward.Running, call.State, "%+v", call.Settlement)
	return call
}

func (w *world) typeInto(call api.Call, text string) api.Settlement {
	typed, err := w.inChat("chat", typing(call.ID, text))
	require.NoError(w, err)
	return *typed.Settlement
}

// awaitOutput follows a call's output until it holds want.
func (w *world) awaitOutput(call api.Call, want string) (printed string) {
	for part, err := range w.backend.FollowOutput(w.ctx, call.ID, 0) {
		require.NoError(w, err, "printed so far: %q", printed)
		if printed += part.Text(); strings.Contains(printed, want) {
			return printed
		}
	}
	require.Contains(w, printed, want)
	return printed
}

func TestOutputIsReadWhileTheCommandRunsAndOutlivesTheDesktop(t *testing.T) {
	w := newWorld(t, 2*time.Second)
	w.start()
	call := w.submit(shell(`printf 'code: ABC'; read <alive; printf ' \303'; sleep 0.1; printf '\251' ; echo oops >&2; sleep 600`))
	w.awaitOutput(call, "code: ABC")
	require.NoError(t, os.WriteFile(w.at("alive"), []byte("\n"), 0))
	w.awaitOutput(call, "é")
	printed := w.awaitOutput(call, "oops")

	w.end(syscall.SIGKILL)
	require.Equal(t, onceward.OutcomeUnknown, w.settled(call).Outcome)
	kept, err := w.backend.Output(w.ctx, call.ID, 0, 0)
	require.NoError(t, err)
	assert.Equal(t, printed, kept.Text())
	assert.True(t, kept.Done)
}

func TestLiveOutputIsWhatTheResultHolds(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	for _, command := range []string{
		`echo quick; echo too >&2`,
		`echo first; sleep 0.2; head -c 600000 /dev/urandom; seq 30000 >&2; printf '\377'`,
	} {
		call, live := w.submit(shell(command)), map[api.Stream][]byte{}
		for part, err := range w.backend.FollowOutput(w.ctx, call.ID, 0) {
			require.NoError(t, err)
			for _, chunk := range part.Chunks {
				require.EqualValues(t, len(live[chunk.Stream]), chunk.Offset)
				live[chunk.Stream] = append(live[chunk.Stream], chunk.Bytes()...)
			}
		}
		chunks := w.output(w.settled(call).Data).Chunks()
		require.Len(t, chunks, 2)
		for _, chunk := range chunks {
			assert.True(t, bytes.Equal(chunk.Bytes(), live[chunk.Stream]), "%s of %s", chunk.Stream, command)
		}
	}
}

func TestBackgroundCommandsHoldUpNoOtherCall(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	var last api.Call
	for range desktop.DefaultParallel + 1 {
		call, err := w.inChat("chat", terminalCall(api.TerminalCommand{Command: "echo listening; exec sleep 600", Background: true}))
		require.NoError(t, err)
		require.Equal(t, onceward.Running, call.State)
		last = call
	}
	w.awaitOutput(last, "listening")
	_, err := w.backend.StopCall(w.ctx, last.ID)
	require.NoError(t, err)
	assert.Equal(t, "listening\n", w.output(w.resolved(last).Data).Stdout)
}

func TestInputIsTypedOnlyFromTheSameChat(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	call := w.inTerminal(`printf 'name? '; read name </dev/tty; echo "hello $name"; sleep 600`)
	w.awaitOutput(call, "name? ")

	_, err := w.inChat("another", typing(call.ID, "eve\n"))
	assert.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err))
	typed := w.typeInto(call, "ada\n")
	assert.Equal(t, onceward.Succeeded, typed.Outcome)
	assert.Equal(t, "name? ada\r\nhello ada\r\n", w.awaitOutput(call, "hello ada\r\n"))

	w.typeInto(call, "\x03")
	assert.Equal(t, 128+int(syscall.SIGINT), w.output(w.settled(call).Data).ExitCode)
	assert.Equal(t, onceward.NotStarted, w.typeInto(call, "late\n").Outcome)
}

func TestAPythonPromptAndGitAddWork(t *testing.T) {
	need.Program(t, "python3")
	need.Program(t, "git")
	w := newWorld(t, time.Minute)
	w.start()

	python := w.inTerminal("python3 -q")
	w.awaitOutput(python, ">>> ")
	w.typeInto(python, "6*7\n")
	w.awaitOutput(python, "42\r\n>>> ")
	w.typeInto(python, "\x04")
	assert.Equal(t, onceward.Succeeded, w.settled(python).Outcome)

	git := w.inTerminal("git init -q repo && cd repo && echo old >f && git add f && echo new >f && git add -p")
	w.awaitOutput(git, "Stage this hunk")
	w.typeInto(git, "y\n")
	assert.Equal(t, onceward.Succeeded, w.settled(git).Outcome)
	assert.Equal(t, "new\n", w.output(w.run(shell("git -C repo show :f")).Data).Stdout)
}

func TestInputAsksThoughARuleAllowsItsCommand(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.Allow = nil
	w.policy("[commands]\nallow = [\"cat *\", \"cat\"]\n")
	w.start()
	call := w.inTerminal("cat")
	input, err := w.backend.Submit(w.ctx, call.Turn, typing(call.ID, "cat\n"), 0)
	require.NoError(t, err)
	w.eventually(func() bool {
		input, err = w.backend.Call(w.ctx, input.ID, 0)
		return err == nil && input.Assessment != nil
	})
	assert.Contains(t, input.Assessment.Why, `types into the running command "cat"`)
	_, err = w.backend.Decide(w.ctx, input.ID, onceward.Allow)
	require.NoError(t, err)
	assert.Equal(t, onceward.Succeeded, w.settled(input).Outcome)
	w.awaitOutput(call, "cat\r\ncat\r\n")
}
