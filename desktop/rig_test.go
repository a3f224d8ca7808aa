package desktop_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/desktop/tool"
)

// rig is an executor on a fake clock, with a broker, a disk and a person to script.
type rig struct {
	*testing.T
	*broker
	config desktop.Config
	disk   *disk
	slept  atomic.Int64
	// started lists the calls whose action began, and asked takes each question.
	started []string
	asked   chan asking
	stop    func()
}

type asking struct {
	prompt.Question
	ctx    context.Context
	answer chan<- onceward.Decision
}

// disk calls before with the number of each write, which it may fail.
type disk struct {
	journal.Memory
	writes int
	before func(write int) error
}

func (d *disk) Append(offset int64, frame []byte) error {
	if d.writes++; d.before != nil {
		if err := d.before(d.writes); err != nil {
			return err
		}
	}
	return d.Memory.Append(offset, frame)
}

var errFull = errors.New("no space left on device")

func scenario(t *testing.T, name string, test func(*rig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := &rig{T: t, broker: &broker{rings: make(chan string, 1000), requests: map[string][]time.Time{}}, disk: &disk{}, asked: make(chan asking, 9)}
			began := time.Now()
			r.config = desktop.Config{
				Server: "https://broker.test", Token: "token", DeviceID: deviceID, Transport: r.broker, Asker: r,
				Clock: func() time.Duration { return time.Since(began) + time.Duration(r.slept.Load()) },
				Tools: []tool.Source{tool.Set{
					{Name: "work", ReadOnly: true, Run: r.work},
					{Name: "risky", Run: r.work},
					{Name: onceward.TerminalTool, Run: r.work},
					{Name: "broken", ReadOnly: true, Unavailable: "its server is down"},
					{Name: "panic", ReadOnly: true, Run: func(context.Context, tool.Call) tool.Result { panic("oh") }},
				}},
			}
			test(r)
			r.stop()
		})
	})
}

// work takes args.seconds, and answers with args.size bytes.
func (r *rig) work(ctx context.Context, call tool.Call) tool.Result {
	var args struct {
		Seconds int `json:"seconds"`
		Size    int `json:"size"`
	}
	_ = api.Unmarshal(call.Args, &args)
	r.with(func() { r.started = append(r.started, call.ID) })
	select {
	case <-time.After(time.Duration(args.Seconds) * time.Second):
		return tool.Result{Data: map[string]any{"output": make([]byte, args.Size), "trace": call.Traceparent}}
	case <-ctx.Done():
		return tool.Result{Ending: tool.CutShort, Data: map[string]any{"output": "partial", "graceMs": tool.Grace(ctx).Milliseconds()}}
	}
}

func (r *rig) Ask(ctx context.Context, question prompt.Question) (onceward.Decision, error) {
	answer := make(chan onceward.Decision)
	r.asked <- asking{question, ctx, answer}
	select {
	case decision := <-answer:
		return decision, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (r *rig) start() {
	r.config.Journal = r.disk
	executor, err := desktop.New(r.config)
	require.NoError(r, err)
	ctx, cancel := context.WithCancel(r.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(r, executor.Run(ctx))
	}()
	r.stop = func() { cancel(); <-done }
	r.Cleanup(r.stop)
	synctest.Wait()
}

// restart ends the executor unheard, and starts another on the given journal.
func (r *rig) restart(stored []byte) {
	r.fail(errDown)
	r.stop()
	r.fail(nil)
	r.disk = &disk{Memory: journal.Memory{Bytes: stored}}
	r.start()
}

// fail fails the requests to the given routes, or to all.
func (r *rig) fail(err error, routes ...string) {
	r.with(func() {
		r.fault = func(route string) (*http.Response, error) {
			if len(routes) > 0 && !slices.Contains(routes, route) {
				return nil, nil
			}
			return nil, err
		}
	})
}

func (r *rig) pass(d time.Duration) {
	r.with(func() {}) // orders what the test has read before what timers go on to change
	time.Sleep(d)
	synctest.Wait()
}

// offer offers a call with an hour's budget, after any changes to it.
func (r *rig) offer(id, name, args string, changes ...func(*call)) *call {
	c := &call{id: id, listedAs: api.ItemCall, claim: api.Claimed{
		ToolName: name, Args: api.JSON(args), Digest: api.Digest(deviceID, name, "", api.JSON(args)),
		TimeLeft: onceward.Hour, LeaseLeft: onceward.Minute,
	}}
	for _, change := range changes {
		change(c)
	}
	r.with(func() { r.calls = slices.Insert(r.calls, 0, c) })
	r.ring(map[api.ItemKind]api.RingReason{api.ItemCall: api.RingCall, api.ItemApprovalNeeded: api.RingApproval}[c.listedAs], id)
	synctest.Wait()
	return c
}

func (r *rig) cancel(c *call) {
	r.with(func() { c.listedAs, c.lapsed = api.ItemCancel, true })
	r.ring(api.RingCancel, c.id)
	synctest.Wait()
}

func gated(by onceward.Gate) func(*call) {
	return func(c *call) { c.listedAs, c.gatedBy = api.ItemApprovalNeeded, by }
}

func approved(by onceward.Approver) func(*call) { return func(c *call) { c.claim.ApprovedBy = &by } }

func within(budget onceward.Millis) func(*call) {
	return func(c *call) { c.claim.TimeLeft, c.claim.LeaseLeft = budget, min(budget, onceward.Minute) }
}

// reported checks a call's one report, whose message and data must hold each of parts.
func (r *rig) reported(c *call, status onceward.Status, parts ...string) {
	r.Helper()
	require.Len(r, c.reports, 1, c.id)
	assert.Equal(r, status, c.reports[0].Status, c.id)
	for _, part := range parts {
		assert.Contains(r, c.reports[0].Message.String()+string(c.reports[0].Data), part, c.id)
	}
}

// gaveBack checks that a call was given back once, unstarted.
func (r *rig) gaveBack(c *call) {
	r.Helper()
	assert.Len(r, c.asks, 1, c.id)
	assert.Empty(r, c.reports, c.id)
	assert.NotContains(r, r.started, c.id)
}

func (r *rig) neverStarted(c *call, why string) {
	r.Helper()
	r.reported(c, onceward.StatusError, `"notStarted":true`, why)
	assert.NotContains(r, r.started, c.id)
}
