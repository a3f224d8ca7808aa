//go:build unix

package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

const start = `{"type":"start","version":1,"asks":true,"tools":[{"name":"save"},{"name":"look","readOnly":true}]}`

// TestMain makes the test binary the desktop, if its first argument says so.
func TestMain(m *testing.M) {
	if len(os.Args) < 5 || os.Args[1] != "desktop" {
		os.Exit(m.Run())
	}
	if Run(context.Background(), desktop.Options{Server: os.Args[2], Token: os.Args[3], StateDir: os.Args[4]}, os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

// parent is an app that the test plays by hand.
type parent struct {
	*testing.T
	*client.Backend
	ctx   context.Context
	args  []string
	child *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Scanner
}

type message struct {
	Type, DeviceID, CallID, Code, Message, Reason string
	ID                                            int
	StopAt                                        int64
	Args                                          json.RawMessage
}

func newParent(t *testing.T, lease time.Duration) *parent {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	broker := servertest.Start(t, func(config *server.Config) { config.Broker.Lease = lease })
	session, err := broker.Admin.OpenSession(ctx, api.OpenSession{User: "ada"})
	require.NoError(t, err)
	return &parent{T: t, Backend: broker.Admin, ctx: ctx, args: []string{"desktop", broker.URL, session.Token, t.TempDir()}}
}

func (p *parent) launch(first string) {
	child := exec.CommandContext(p.ctx, os.Args[0], p.args...)
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	require.NoError(p, errors.Join(inErr, outErr, child.Start()))
	p.Cleanup(func() { _, _ = child.Process.Kill(), child.Wait() })
	p.child, p.in, p.out = child, in, bufio.NewScanner(out)
	p.say("%s", first)
}

func (p *parent) start() {
	p.launch("\uFEFF" + start + "\r")
	_, err := p.OpenTurn(p.ctx, "t", api.OpenTurn{User: "ada", DeviceID: p.hear("ready").DeviceID})
	require.NoError(p, err)
}

func (p *parent) say(format string, args ...any) {
	_, err := fmt.Fprintf(p.in, format+"\n", args...)
	require.NoError(p, err)
}

// hear returns the next message, which must be of the kind. It passes over what is only news.
func (p *parent) hear(kind string) (m message) {
	p.Helper()
	for m.Type == "" || m.Type == "told" || m.Type == "extend" && kind != "extend" {
		require.True(p, p.out.Scan(), "no %s", kind)
		require.NoError(p, json.Unmarshal(p.out.Bytes(), &m))
	}
	require.Equal(p, kind, m.Type, p.out.Text())
	return m
}

func (p *parent) submit(key, tool string) {
	_, err := p.Submit(p.ctx, "t", api.Submit{Key: key, Tool: tool, Args: api.JSON(`{"n":9007199254740993}`)}, 0)
	require.NoError(p, err)
}

func (p *parent) settled(key string) api.Settlement {
	call, err := p.Wait(p.ctx, "t."+key)
	require.NoError(p, err)
	return *call.Settlement
}

func (p *parent) resolved(key string) (finding onceward.Finding) {
	require.Eventually(p, func() bool {
		call, _ := p.Call(p.ctx, "t."+key, 0)
		if call.Resolution != nil {
			finding = call.Resolution.Finding
		}
		return finding != ""
	}, time.Minute, 20*time.Millisecond)
	return finding
}

func TestTheAppAsksRunsAndPrints(t *testing.T) {
	p := newParent(t, time.Minute)
	p.start()
	for device, err := range p.Devices(p.ctx, "ada") {
		require.NoError(t, err)
		assert.Len(t, device.Tools, 2, "no shell unless the app asks for one")
	}

	p.submit("withdrawn", "save")
	stale := p.hear("ask")
	_, err := p.StopCall(p.ctx, stale.CallID)
	require.NoError(t, err)
	assert.Equal(t, stale.ID, p.hear("cancel").ID)
	p.submit("declined", "save")
	ask := p.hear("ask")
	p.say(`{"type":"answer","id":%d,"decision":"allow"}`+"\n"+`{"type":"later"}`, stale.ID)
	p.say(`{"type":"answer","id":%d,"decision":"skip","note":"not today"}`, ask.ID)
	assert.Equal(t, onceward.Declined, p.settled("declined").Reason)
	assert.Contains(t, p.settled("declined").Message.String(), "not today")

	p.submit("allowed", "save")
	p.say(`{"type":"answer","id":%d,"decision":"allow"}`, p.hear("ask").ID)
	run := p.hear("run")
	assert.Equal(t, `{"n":9007199254740993}`, string(run.Args))
	p.say(`{"type":"output","id":%d,"text":"saving"}`, run.ID)
	output, err := p.Output(p.ctx, run.CallID, 0, 30*time.Second)
	require.NoError(t, err)
	assert.Equal(t, "saving", output.Text())
	p.say(`{"type":"result","id":%d,"outcome":"succeeded","data":{"bytes":512}}`, run.ID)
	assert.JSONEq(t, `{"bytes":512}`, string(p.settled("allowed").Data))

	for said, want := range map[string]onceward.Outcome{"failed": onceward.Failed, "not_started": onceward.NotStarted, "done": onceward.OutcomeUnknown} {
		p.submit(said, "look")
		p.say(`{"type":"result","id":%d,"outcome":%q}`, p.hear("run").ID, said)
		assert.Equal(t, want, p.settled(said).Outcome)
	}
}

func TestAStopIsConfirmedOnlyByTheApp(t *testing.T) {
	p := newParent(t, time.Minute)
	p.start()
	p.submit("k", "look")
	run := p.hear("run")
	_, err := p.StopCall(p.ctx, run.CallID)
	require.NoError(t, err)
	assert.Equal(t, "it was stopped", p.hear("cancel").Reason)

	p.submit("later", "look") // by its end, a report that did not wait would be in
	p.say(`{"type":"result","id":%d,"outcome":"succeeded"}`, p.hear("run").ID)
	p.settled("later")
	turn, err := p.Turn(p.ctx, "t")
	require.NoError(t, err)
	assert.Equal(t, []string{run.CallID}, turn.Unconfirmed)
	p.say(`{"type":"result","id":%d,"outcome":"cut_short"}`, run.ID)
	assert.Equal(t, onceward.FoundInterrupted, p.resolved("k"))
}

func TestTheAppDiesAsItWrites(t *testing.T) {
	p := newParent(t, time.Minute)
	p.start()
	p.submit("k", "look")
	_, err := fmt.Fprintf(p.in, `{"type":"result","id":%d,"outco`, p.hear("run").ID)
	require.NoError(t, errors.Join(err, p.in.Close()))
	assert.Equal(t, onceward.Interrupted, p.settled("k").Reason)
	assert.NoError(t, p.child.Wait())
}

func TestTheDesktopIsKilled(t *testing.T) {
	p := newParent(t, time.Minute)
	p.start()
	p.submit("k", "look")
	p.hear("run")
	_, _ = p.child.Process.Kill(), p.child.Wait()
	p.start()
	assert.Equal(t, onceward.Interrupted, p.settled("k").Reason)
	p.submit("next", "look")
	assert.Equal(t, "t.next", p.hear("run").CallID)
}

func TestTheAppKnowsWhenToStopWhileTheDesktopIsSuspended(t *testing.T) {
	p := newParent(t, 3*time.Second)
	p.start()
	p.submit("k", "look")
	run, renewal := p.hear("run"), p.hear("extend")
	require.NoError(t, p.child.Process.Signal(syscall.SIGSTOP))
	assert.Greater(t, renewal.StopAt, run.StopAt)
	lapsed := p.settled("k")
	assert.Equal(t, onceward.LeaseLapsed, lapsed.Reason)
	assert.LessOrEqual(t, renewal.StopAt, lapsed.At.UnixMilli()+1)
	p.say(`{"type":"result","id":%d,"outcome":"cut_short"}`, run.ID)
	require.NoError(t, p.child.Process.Signal(syscall.SIGCONT))
	assert.Equal(t, onceward.FoundInterrupted, p.resolved("k"))
}

func TestTheAppIsToldWhatIsWrong(t *testing.T) {
	p := newParent(t, time.Minute)
	for first, want := range map[string]string{
		`{"type":"result"}`:                       `must have the type "start"`,
		`{"type":"start","version":2}`:            "speaks version 2",
		strings.Replace(start, "look", "save", 1): "listed twice",
		strings.Replace(start, "look", "a b", 1):  "tool",
		start + "\nconsole.log":                   "line 2: it is not JSON",
	} {
		p.launch(first)
		told := p.hear("error")
		assert.Equal(t, "protocol", told.Code)
		assert.Contains(t, told.Message, want)
		assert.Error(t, p.child.Wait())
	}
	p.args[2] = client.NewID()
	p.launch(start)
	assert.Equal(t, "signed_out", p.hear("error").Code)
}
