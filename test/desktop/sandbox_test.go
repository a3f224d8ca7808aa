//go:build linux

package desktop

import (
	"errors"
	"os"
	"path/filepath"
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

// where prints whether it runs confined.
const where = `echo "${ONCEWARD_SANDBOX:-0}"`

// chat is a conversation with a desktop that has a sandbox.
type chat struct {
	*world
	id string
}

func newChat(t *testing.T, policy string) chat {
	need.Program(t, "bwrap")
	w := newWorld(t, time.Minute)
	w.Allow = nil
	require.NoError(t, os.WriteFile(w.at("where"), []byte("#!/bin/sh\n"+where), 0o700))
	w.policy(policy)
	w.start()
	return chat{w, "chat"}
}

// send submits a call in a new turn of the chat.
func (c chat) send(submit api.Submit) api.Call { return c.sendAs(c.backend, submit) }

func (c chat) sendAs(caller *client.Backend, submit api.Submit) api.Call {
	turn, err := caller.OpenTurn(c.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: c.deviceID, ChatID: c.id})
	require.NoError(c, err)
	call, err := caller.Submit(c.ctx, turn.ID, submit, 0)
	require.NoError(c, err)
	return call
}

func (c chat) allow(submit api.Submit, decision onceward.Decision) api.Call {
	c.Helper()
	call := c.asks(c.send(submit))
	require.Equal(c, onceward.Succeeded, c.answer(call, decision))
	return call
}

// isConfined says where a call of `where` ran, having checked that its history agrees.
func (c chat) isConfined(call api.Call) bool {
	c.Helper()
	settled := c.settled(call)
	require.Equal(c, onceward.Succeeded, settled.Outcome, settled.Message.String())
	confined := c.output(settled.Data).Stdout == "1\n"
	history, err := c.backend.CallHistory(c.ctx, call.ID, api.Moment{})
	require.NoError(c, err)
	assert.Equal(c, &confined, history.Confined)
	assert.Contains(c, history.Why, map[bool]string{true: "ran confined", false: "ran unconfined"}[confined])
	return confined
}

func (c chat) isNotOffered(submit api.Submit) api.Call {
	c.Helper()
	call := c.asks(c.send(submit))
	assert.False(c, call.Assessment.Sandbox.Offered(), "%s", submit.Args)
	_, err := c.backend.Decide(c.ctx, call.ID, onceward.AllowSandboxed)
	assert.Equal(c, onceward.CodeInvalid, onceward.CodeOf(err))
	return call
}

func (c chat) skip(call api.Call) {
	assert.Equal(c, onceward.NotStarted, c.answer(call, onceward.Skip))
}

func command(c api.TerminalCommand) api.Submit {
	args, _ := api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: c})
	return api.Submit{Tool: onceward.TerminalTool, Args: args}
}

func TestOneAnswerLetsAChatWorkInTheSandbox(t *testing.T) {
	c := newChat(t, "commands.ask = ['git push']")
	assert.False(t, c.isConfined(c.allow(shell(where), onceward.Allow)))

	first, waiting := c.asks(c.send(write("a.txt"))), c.asks(c.send(shell(where)))
	assert.Equal(t, c.root, first.Assessment.Sandbox.Folder)
	require.Equal(t, onceward.Succeeded, c.answer(first, onceward.AllowSandboxed))
	assert.True(t, c.isConfined(waiting))
	assert.True(t, c.isConfined(c.send(shell("cat a.txt >b.txt; "+where))))
	assert.Equal(t, onceward.Succeeded, c.settled(c.send(write("sub/c.txt"))).Outcome)
	grants := c.grants()
	require.Len(t, grants, 1)
	assert.True(t, grants[0].Sandbox)
	assert.Equal(t, c.root, grants[0].Folder)

	gated, handedOn := shell(where), shell(where)
	gated.Approval, handedOn.Fallback = true, onceward.FallbackBackend
	for _, submit := range []api.Submit{write(".git/hooks/pre-commit"), read(".env"), shell("git push"), gated, handedOn, command(api.TerminalCommand{Command: where, Cwd: t.TempDir()})} {
		c.skip(c.isNotOffered(submit))
	}
	for range 2 {
		leaving := c.isNotOffered(command(api.TerminalCommand{Command: where, Sandbox: new(false)}))
		c.answer(leaving, onceward.AlwaysAllow)
		assert.False(t, c.isConfined(leaving))
	}
	other := chat{c.world, "other"}
	other.skip(other.asks(other.send(shell(where))))

	require.NoError(t, c.backend.WithdrawGrant(c.ctx, grants[0].ID))
	c.asks(c.send(shell(where)))
}

func TestStopEndsAChatsSandboxGrant(t *testing.T) {
	c := newChat(t, "")
	other := chat{c.world, "other"}
	other.allow(shell("true"), onceward.AllowSandboxed)
	call := c.allow(shell("true"), onceward.AllowSandboxed)
	_, err := c.backend.StopCall(c.ctx, call.ID)
	require.NoError(t, err)
	_, err = c.backend.EndTurn(c.ctx, call.Turn)
	require.NoError(t, err)
	assert.Len(t, c.grants(), 2)

	running := c.send(shell(stubborn))
	dead := c.awaitStubborn()
	_, err = c.backend.StopTurn(c.ctx, running.Turn)
	require.NoError(t, err)
	assert.Len(t, c.grants(), 1)
	dead()

	c.allow(shell("true"), onceward.AllowSandboxed)
	_, err = c.backend.StopChat(c.ctx, user, c.id)
	require.NoError(t, err)
	require.Len(t, c.grants(), 1)
	assert.Equal(t, other.id, c.grants()[0].ChatID)
	_, err = c.backend.StopUser(c.ctx, user)
	require.NoError(t, err)
	assert.Empty(t, c.grants())
}

func TestAChatThatHasWorkedInTheSandboxHasNoSideDoor(t *testing.T) {
	c, byRule, remembered := newChat(t, "commands.allow = ['./where']"), shell("./where"), shell(where)
	assert.False(t, c.isConfined(c.allow(remembered, onceward.AlwaysAllow)))
	assert.False(t, c.isConfined(c.send(byRule)))

	c.allow(write("Makefile"), onceward.AllowSandboxed)
	assert.True(t, c.isConfined(c.send(byRule)))
	assert.True(t, c.isConfined(c.send(remembered)))

	_, err := c.backend.StopChat(c.ctx, user, c.id)
	require.NoError(t, err)
	c.restartIn(c.root)
	assert.True(t, c.isConfined(c.send(byRule)), "the server no longer says so, but the desktop remembers")
	assert.True(t, c.isConfined(c.send(remembered)))
	assert.False(t, c.isConfined(c.allow(shell("true; "+where), onceward.Allow)))
	assert.False(t, c.isConfined(chat{c.world, "other"}.send(byRule)))

	// A folder in place of its filter keeps the sandbox from being set up.
	filter := filepath.Join(c.StateDir, "sandbox", "seccomp")
	require.NoError(t, errors.Join(os.Remove(filter), os.MkdirAll(filepath.Join(filter, "x"), 0o700)))
	c.restartIn(c.root)
	c.skip(c.isNotOffered(byRule))
	call := c.isNotOffered(remembered)
	assert.Contains(t, call.Assessment.Sandbox.Unavailable, "cannot write its files")
	c.answer(call, onceward.Allow)
	assert.False(t, c.isConfined(call))
}

func TestAnAgentCannotLeaveTheSandboxByStartingAnotherChat(t *testing.T) {
	c := newChat(t, "commands.allow = ['./where']")
	newAgent := func() *client.Backend {
		key, err := c.backend.CreateKey(c.ctx, api.CreateKey{Role: onceward.RoleAgent, User: user})
		require.NoError(t, err)
		agent, err := client.NewBackend(c.Server, key.Secret)
		require.NoError(t, err)
		t.Cleanup(agent.Close)
		return agent
	}
	agent := newAgent()
	edit := c.asks(c.sendAs(agent, write("Makefile")))
	require.Equal(t, onceward.Succeeded, c.answer(edit, onceward.AllowSandboxed))
	_, err := agent.StopTurn(c.ctx, edit.Turn) // which ends the grant
	require.NoError(t, err)

	assert.True(t, c.isConfined(chat{c.world, "fresh"}.sendAs(agent, shell("./where"))))
	assert.False(t, c.isConfined(chat{c.world, "other"}.sendAs(newAgent(), shell("./where"))))
}

func TestAPolicyCanMakeTheSandboxStanding(t *testing.T) {
	c := newChat(t, "tools.terminal = 'sandbox'\ncommands.allow = ['./where']")
	assert.True(t, c.isConfined(c.send(shell(where))))
	assert.True(t, c.isConfined(c.send(shell("./where"))))
	assert.Equal(t, onceward.Succeeded, c.settled(c.send(write("a.txt"))).Outcome)
	c.skip(c.isNotOffered(write(".bashrc")))
	c.skip(c.isNotOffered(command(api.TerminalCommand{Command: "./where", Sandbox: new(false)})))

	gated, handedOn := shell(where), shell(where)
	gated.Approval, handedOn.Fallback = true, onceward.FallbackBackend
	c.skip(c.isNotOffered(handedOn))
	assert.True(t, c.isConfined(c.allow(gated, onceward.Allow)), "the server cannot loosen it")
	assert.Empty(t, c.grants())
}

func TestTheSandboxAnswerMayComeBeforeTheOffer(t *testing.T) {
	c := newChat(t, "")
	c.end(syscall.SIGTERM)
	call, leaving := c.send(shell(where)), chat{c.world, "other"}.send(command(api.TerminalCommand{Command: where, Sandbox: new(false)}))
	for _, early := range []api.Call{call, leaving} {
		_, err := c.backend.Decide(c.ctx, early.ID, onceward.AllowSandboxed)
		require.NoError(t, err)
	}
	c.start()
	assert.True(t, c.isConfined(call))
	assert.True(t, c.isConfined(c.send(shell(where))))
	c.asks(leaving)
	assert.Len(t, c.grants(), 1)

	c.restartIn(t.TempDir())
	assert.Equal(t, c.Roots[0], c.asks(c.send(shell(where))).Assessment.Sandbox.Folder, "the grant is for one folder")
}

func TestInputToAConfinedCommandAsksNoQuestionWhileTheGrantStands(t *testing.T) {
	c := newChat(t, "commands.deny = ['rm']")
	c.allow(shell("true"), onceward.AllowSandboxed)
	repl := c.send(command(api.TerminalCommand{Command: "echo >alive; while read -r line; do echo got $line; done", TTY: true, Background: true}))
	c.awaitStubborn()
	input := func(text string) api.Submit {
		args, _ := api.Marshal(map[string]any{"operation": "input", "args": api.TerminalInput{Call: repl.ID, Text: text}})
		return api.Submit{Tool: onceward.TerminalTool, Args: args}
	}
	assert.Equal(t, onceward.Succeeded, c.settled(c.send(input("one\n"))).Outcome)
	assert.Equal(t, onceward.NotStarted, c.settled(c.send(input("rm x\n"))).Outcome)
	require.NoError(t, c.backend.WithdrawGrant(c.ctx, c.grants()[0].ID))
	c.asks(c.send(input("two\n")))
}

func TestTheHistorySaysThatACallWasConfinedEvenAfterACrash(t *testing.T) {
	c := newChat(t, "tools.terminal = 'sandbox'")
	call := c.send(shell(stubborn))
	dead := c.awaitStubborn()
	c.end(syscall.SIGKILL)
	dead()
	c.start()
	assert.Equal(t, onceward.OutcomeUnknown, c.settled(call).Outcome)
	history, err := c.backend.CallHistory(c.ctx, call.ID, api.Moment{})
	require.NoError(t, err)
	assert.Equal(t, new(true), history.Confined)
}

func TestWithLocalApprovalsOnlyAnAnswerGivenHereOpensTheSandbox(t *testing.T) {
	c := newChat(t, "approvals = 'local'")
	device, err := client.NewDevice(c.Server, c.Token, c.deviceID)
	require.NoError(t, err)
	defer device.Close()
	answer := func(call api.Call) {
		_, err := device.Permit(c.ctx, api.Permission{ToolCallID: call.ID, Decision: onceward.AllowSandboxed})
		require.NoError(t, err)
	}
	forged := chat{c.world, "forged"}
	call := forged.asks(forged.send(shell(where)))
	answer(call)
	assert.Equal(t, onceward.NotStarted, c.settled(call).Outcome)
	assert.Equal(t, onceward.NotStarted, c.settled(forged.send(shell(where))).Outcome)

	waiting, call := c.asks(c.send(shell(where))), c.asks(c.send(shell(where)))
	require.NoError(t, desktop.Computer{StateDir: c.StateDir}.Answers().Record(call, onceward.AllowSandboxed))
	answer(call)
	assert.True(t, c.isConfined(waiting))
	assert.True(t, c.isConfined(call))
	assert.True(t, c.isConfined(c.send(shell(where))))

	c.restartIn(c.root)
	c.asks(c.send(shell(where)))
}
