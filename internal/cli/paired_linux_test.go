package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/adrg/xdg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

// laptop is a home folder with no terminal and no local server, whose system programs only note how they were run.
type laptop struct {
	*testing.T
	server       *servertest.Server
	home, root   string
	code, device string
}

func newLaptop(t *testing.T) *laptop {
	l := &laptop{T: t, server: servertest.Start(t), home: t.TempDir(), root: t.TempDir()}
	for name, script := range map[string]string{"systemctl": "", "notify-send": "", "systemd-inhibit": `cat; echo released >>"$0.log"`} {
		require.NoError(t, os.WriteFile(filepath.Join(l.home, name), []byte("#!/bin/sh\necho \"$*\" >>\"$0.log\"\n"+script+"\n"), 0o700))
	}
	t.Cleanup(xdg.Reload)
	for name, value := range map[string]string{
		"HOME": l.home, "XDG_STATE_HOME": "", "XDG_DATA_HOME": "", "PATH": l.home + ":" + os.Getenv("PATH"),
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(l.home, "no-bus"),
	} {
		t.Setenv(name, value)
	}
	xdg.Reload()
	pairing, err := l.server.Admin.CreatePairing(t.Context(), "ada")
	require.NoError(t, err)
	l.code = pairing.Code
	return l
}

// exits runs a command, checks its exit code, and returns both of its streams.
func (l *laptop) exits(code int, args ...string) string {
	l.Helper()
	var out strings.Builder
	require.Equal(l, code, Run(l.Context(), args, Stdio{Out: &out, Err: &out}), "%s", &out)
	return out.String()
}

func (l *laptop) eventually(holds func() bool) {
	l.Helper()
	require.Eventually(l, holds, time.Minute, 10*time.Millisecond)
}

func (l *laptop) ran(program string) string {
	log, _ := os.ReadFile(filepath.Join(l.home, program+".log")) // absent if it never ran
	return string(log)
}

func (l *laptop) startDesktop(policy string) {
	file := filepath.Join(l.home, "policy.toml")
	require.NoError(l, os.WriteFile(file, []byte(policy), 0o600))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	l.Cleanup(func() { stop(); running.Wait() })
	running.Go(func() {
		args := []string{"desktop", "--server", l.server.URL, "--pair", l.code, "--root", l.root, "--policy", file, "--name", "Ada's laptop"}
		assert.Zero(l, Run(ctx, args, Stdio{Out: l.Output(), Err: l.Output()}))
	})
	l.eventually(func() bool {
		for device := range l.server.Admin.Devices(ctx, "ada") {
			l.device = device.ID
		}
		return l.device != ""
	})
}

// asks submits a call in the chat "c", and returns it once the desktop has assessed it.
func (l *laptop) asks(tool, args string) api.Call {
	turn, err := l.server.Admin.OpenTurn(l.Context(), client.NewID(), api.OpenTurn{User: "ada", DeviceID: l.device, ChatID: "c", ChatTitle: "Tidy up"})
	require.NoError(l, err)
	call, err := l.server.Admin.Submit(l.Context(), turn.ID, api.Submit{Tool: tool, Args: api.JSON(args)}, 0)
	require.NoError(l, err)
	return l.waiting(call)
}

// waiting returns a call once it is assessed and awaits approval, or is settled.
func (l *laptop) waiting(call api.Call) api.Call {
	l.eventually(func() bool {
		now, err := l.server.Admin.Call(l.Context(), call.ID, 0)
		if err == nil {
			call = now
		}
		return err == nil && (now.Assessment != nil || now.Settlement != nil)
	})
	return call
}

func (l *laptop) save(name, text string) {
	require.NoError(l, os.WriteFile(filepath.Join(l.root, name), []byte(text), 0o600))
}

func (l *laptop) holds(name string) string {
	text, _ := os.ReadFile(filepath.Join(l.root, name)) // one that is absent holds nothing
	return string(text)
}

func command(line string) string { return `{"operation":"run","args":{"command":"` + line + `"}}` }

func TestAPairedComputerNeedsNoKeyAndNoTerminal(t *testing.T) {
	l := newLaptop(t)
	assert.Contains(t, l.exits(exitFailed, "calls"), "no server is running")
	l.startDesktop("")
	assert.Contains(t, l.exits(exitOK, "desktop", "status"), l.server.URL)

	call := l.asks("terminal", command(`# wait\nsleep 600`))
	l.eventually(func() bool { return strings.Contains(l.ran("notify-send"), "onceward approve") })
	shown := l.exits(exitOK, "approve")
	for _, part := range []string{"An admin key", "Tidy up", "Ada's laptop", l.root, "2 | sleep 600\n"} {
		assert.Contains(t, shown, part)
	}
	l.exits(exitOK, "approve", call.ID, "--decision", "always_allow")
	assert.Contains(t, l.exits(exitOK, "grants"), "sleep 600")
	l.eventually(func() bool { return strings.Contains(l.ran("systemd-inhibit"), "--what=idle") })
	assert.NotContains(t, l.ran("systemd-inhibit"), "released")

	assert.Contains(t, l.exits(exitOK, "stop", "--chat", "other"), "Nothing matched")
	assert.Contains(t, l.exits(exitOK, "stop", "--all", "--wait", "1m"), "None of their calls is still running")
	l.eventually(func() bool { return strings.Contains(l.ran("systemd-inhibit"), "released") })
	assert.Contains(t, l.exits(exitOK, "history", call.ID), "outcome_unknown")
	l.eventually(func() bool { return strings.Contains(l.exits(exitOK, "calls"), call.ID) })

	call = l.asks("terminal", command("rm -r out"))
	l.exits(exitOK, "approve", call.ID, "--decision", "skip", "--note", "use make clean")
	assert.Contains(t, l.waiting(call).Settlement.Message.String(), "use make clean")
	assert.Contains(t, l.exits(exitFailed, "approve", call.ID), "Too late")

	link := l.exits(exitOK, "console", "--qr")
	assert.Contains(t, link, l.server.URL+"/sign-in?code=")
	assert.Contains(t, link, "▀")
	other := servertest.Start(t)
	assert.Contains(t, l.exits(exitUsage, "calls", "--server", other.URL), "needs --key", "the token goes to its own server alone")
}

func TestOnlyAnAnswerRecordedOnTheComputerIsLocal(t *testing.T) {
	l := newLaptop(t)
	l.startDesktop("approvals = 'local'")
	call := l.asks("terminal", command("echo ran >>effects"))
	l.exits(exitOK, "approve", call.ID)
	assert.Equal(t, onceward.Succeeded, l.waiting(call).Settlement.Outcome)

	// The server takes this for the device's own answer, but the state folder has no record of it.
	computer, err := desktop.ReadComputer("")
	require.NoError(t, err)
	session := l.server.Client(t, computer.Token)
	allow := func(call api.Call) api.Call {
		_, err := session.Decide(t.Context(), call.ID, onceward.Allow)
		require.NoError(t, err)
		return l.waiting(call)
	}
	assert.Equal(t, onceward.NotStarted, allow(l.asks("terminal", command("echo ran >>effects"))).Settlement.Outcome)

	// Nor does a record count if the person was shown other arguments, or another folder.
	call = l.asks("terminal", command("echo ran >>effects"))
	call.Args = api.JSON(command("ls"))
	require.NoError(t, computer.Answers().Record(call, onceward.Allow))
	assert.Equal(t, onceward.NotStarted, allow(call).Settlement.Outcome)
	call = l.asks("terminal", command("echo ran >>effects"))
	call.Assessment.Folder = "/elsewhere"
	require.NoError(t, computer.Answers().Record(call, onceward.Allow))
	assert.Equal(t, onceward.AwaitingApproval, allow(call).State)
	assert.Equal(t, "ran\n", l.holds("effects"))
}

func TestAnAnswerHoldsOnlyForTheFileAsItWasShown(t *testing.T) {
	l := newLaptop(t)
	l.startDesktop("")
	answer := func(call api.Call, decision string) api.Call {
		// It exits with 1 if the call asks again at once, which depends on timing.
		Run(t.Context(), []string{"approve", call.ID, "--decision", decision}, Stdio{Out: io.Discard, Err: t.Output()})
		return l.waiting(call)
	}
	l.save(".env", "TOKEN=hunter2\n")
	secret := l.asks(api.WriteFileTool, `{"path":".env","content":"x"}`)
	assert.True(t, secret.Assessment.Change.Replaces)
	assert.NotContains(t, l.exits(exitOK, "approve", "--json"), "hunter2")
	answer(secret, "skip")

	l.save("a.txt", "one\r\ntwo\r\n")
	first := l.asks(api.EditFileTool, `{"path":"a.txt","edits":[{"old":"one","new":"1"}]}`)
	assert.Equal(t, "@@ -1,2 +1,2 @@\n-one\n+1\n two\n", first.Assessment.Change.Diff)
	second := l.asks(api.EditFileTool, `{"path":"a.txt","edits":[{"old":"two","new":"2"}]}`)
	assert.Equal(t, onceward.Succeeded, answer(first, "allow").Settlement.Outcome)
	second = answer(second, "allow")
	assert.Contains(t, second.Assessment.Change.Diff, " 1\n-two\n+2\n", "it asks again, with the first edit in place")
	answer(second, "allow")
	assert.Equal(t, "1\r\n2\r\n", l.holds("a.txt"))

	call := l.asks(api.WriteFileTool, `{"path":"b.txt","content":"`+strings.Repeat(`agent\n`, 9000)+`"}`)
	assert.True(t, call.Assessment.Change.DiffCut && !call.Assessment.Change.Replaces)
	l.save("b.txt", "mine\n")
	call = answer(call, "always_allow")
	require.Equal(t, "mine\n", l.holds("b.txt"))
	assert.Contains(t, call.Assessment.Why, "has changed")
	assert.Equal(t, onceward.Succeeded, answer(call, "allow").Settlement.Outcome)

	l.save("b.txt", "mine again\n")
	assert.Equal(t, onceward.Succeeded, l.asks(api.WriteFileTool, `{"path":"b.txt","content":"x"}`).Settlement.Outcome, "a grant is not bound to content")
}

func TestInstallingTheDesktop(t *testing.T) {
	l := newLaptop(t)
	unit := filepath.Join(l.home, ".config", "systemd", "user", "onceward-desktop.service")
	assert.Contains(t, l.exits(exitUsage, "desktop", "install", "--root", l.root), "not paired")
	t.Chdir(l.home)
	assert.Contains(t, l.exits(exitUsage, "desktop", "install", "--server", l.server.URL, "--pair", l.code), "name a folder")
	assert.Empty(t, l.ran("systemctl"))

	require.NoError(t, os.Mkdir(`my "100%" $code`, 0o700))
	assert.Contains(t, l.exits(exitOK, "desktop", "install", "--server", l.server.URL, "--pair", l.code, "--root", `my "100%" $code`), "It shares "+l.home)
	text, err := os.ReadFile(unit)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"desktop" "--installed" "--state=`+desktop.DefaultStateDir()+`" "--root=`+l.home+`/my \"100%%\" $$code"`)
	assert.NotContains(t, string(text), l.code)
	assert.Contains(t, l.ran("systemctl"), "start --user onceward-desktop.service")
	assert.Contains(t, l.exits(exitFailed, "desktop", "status"), unit)

	l.exits(exitOK, "desktop", "install", "--root", l.root)
	l.exits(exitOK, "desktop", "uninstall")
	assert.Contains(t, l.ran("systemctl"), "disable --user")
	assert.Contains(t, l.exits(exitOK, "desktop", "uninstall"), "not installed")

	require.NoError(t, os.WriteFile("systemctl", []byte("#!/bin/sh\nexit 1\n"), 0o700))
	l.exits(exitFailed, "desktop", "install", "--root", l.root)
	assert.NoFileExists(t, unit)
}

func TestAnAnswerToAnOlderQuestionAllowsNothing(t *testing.T) {
	l := newLaptop(t)
	l.startDesktop("")
	l.save(".env", "TOKEN=old\n") // it may not be read unasked
	old := l.asks(api.WriteFileTool, `{"path":".env","content":"x"}`)
	assert.Contains(t, l.exits(exitOK, "approve", "--list", old.ID), "--question "+old.QuestionID)
	l.save(".env", "TOKEN=newer\n")
	allow := api.Decide{Decision: onceward.Allow, QuestionID: old.QuestionID}
	_, err := l.server.Admin.Answer(t.Context(), old.ID, allow)
	require.NoError(t, err)
	again := l.waiting(old)
	require.Equal(t, onceward.AwaitingApproval, again.State)

	_, err = l.server.Admin.Answer(t.Context(), old.ID, allow)
	assert.Equal(t, onceward.CodeOutOfDate, onceward.CodeOf(err))
	_, err = answerer{backend: l.server.Admin}.send(t.Context(), old, api.Decide{Decision: onceward.Allow})
	assert.Equal(t, onceward.CodeOutOfDate, onceward.CodeOf(err), "as from a prompt that was left open")
	assert.Contains(t, l.exits(exitFailed, "approve", old.ID, "--question", old.QuestionID), "has changed")
	assert.Equal(t, "TOKEN=newer\n", l.holds(".env"))

	l.exits(exitOK, "approve", old.ID, "--question", again.QuestionID)
	assert.Equal(t, onceward.Succeeded, l.waiting(again).Settlement.Outcome)
}
