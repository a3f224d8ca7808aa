package e2e_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

const (
	question    = `Allow\? `
	withdrawn   = `no longer waits for an answer here`
	approveHint = `onceward approve (\S+)\n`
)

// mainJob is the README's first screen: two commands with no flags but a free port, in an empty home.
func mainJob(t *testing.T, program string) {
	version, err := exec.Command(need.Program(t, "git"), "--version").Output()
	require.NoError(t, err)
	home := t.TempDir()
	up := e2e.Command{Program: program, Home: home, Args: []string{"up", "--listen", "127.0.0.1:0"}}.Start(t)
	up.Stdout.Await(`onceward call -- git --version\n`)

	call := e2e.Command{Program: program, Home: home, Args: []string{"call", "--", "git", "--version"}}.Start(t)
	id := call.Stderr.Await(approveHint)
	approved := e2e.Command{Program: program, Home: home, Args: []string{"approve", id}}.Run(t)
	assert.Zero(t, approved.Code)
	assert.Contains(t, approved.Stderr, "1 | git --version\n")

	result := call.Wait()
	assert.Zero(t, result.Code)
	assert.Equal(t, string(version), result.Stdout)
	stopped := up.Stop()
	assert.Zero(t, stopped.Code)
	assert.Empty(t, stopped.Stderr, "up is quiet")
}

func TestTheMainJob(t *testing.T) {
	t.Parallel()
	mainJob(t, e2e.Binary(t))
}

func TestEitherTerminalAnswersAndTheOtherClears(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		up := e2e.StartServer(t, e2e.Command{Args: append([]string{"up"}, store...), Terminal: true})
		start := func(line string) (call *e2e.Process, id string) {
			command := up.Command("call", line)
			command.Terminal = true
			call = command.Start(t)
			id = call.Stderr.Await(`(?s)call +(cli-\S+).*` + question)
			up.Stderr.Await(`(?s)` + id + `.*` + question)
			return call, id
		}

		call, id := start("echo $((6*7))th")
		call.Type("y\n")
		result := call.Wait()
		assert.Zero(t, result.Code)
		assert.Contains(t, result.Stdout, "42th\r\n")
		up.Stderr.Await(id + " " + withdrawn)
		turnID, _ := onceward.SplitCallID(id)
		turn, err := up.Admin.Turn(t.Context(), turnID)
		require.NoError(t, err)
		assert.Equal(t, onceward.TurnIsEnded, turn.State)

		call, _ = start("touch declined")
		up.Type("n\n")
		result = call.Wait()
		assert.Equal(t, 3, result.Code)
		assert.Regexp(t, `(?s)`+withdrawn+`.*did not start \(declined\)`, result.Stderr)
		assert.NoFileExists(t, up.Dir+"/declined")

		call, id = start("touch interrupted")
		call.Type("\x03")
		assert.Equal(t, 3, call.Wait().Code)
		assert.Equal(t, 1, up.Run("approve", id).Code, "a late approval starts nothing")
		assert.NoFileExists(t, up.Dir+"/interrupted")

		call, _ = start("true")
		command := up.Command("approve")
		command.Terminal = true
		approve := command.Start(t)
		approve.Stderr.Await(question)
		approve.Type("y\n")
		assert.Zero(t, approve.Wait().Code)
		assert.Zero(t, call.Wait().Code)
	})
}
