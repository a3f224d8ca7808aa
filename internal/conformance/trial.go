package conformance

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	turnID, callKey = "conformance", "probe"
	callID          = turnID + "." + callKey

	pollEvery = 25 * time.Millisecond
	// leastSetupTimeout is how long a desktop has, at least, to reach the situation that a rule is about.
	leastSetupTimeout = 30 * time.Second
)

// trial checks one rule, with one call, on a desktop and a server of its own.
// Once it has a verdict or an error, its steps do nothing, so a check reads as a plain list of them.
type trial struct {
	proxy
	action action
	// lease is the server's. Set it before start.
	lease time.Duration

	ctx             context.Context
	config          Config
	dir, url, token string
	brokers         []*broker
	desktop         *process
	// approves is set while the checker answers for a desktop that gates the call.
	approves bool

	verdict Verdict
	found   string
	err     error
}

func try(ctx context.Context, config Config, r rule) (Result, error) {
	dir, err := os.MkdirTemp("", "onceward-conformance-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	listener, err := listen(ctx)
	if err != nil {
		return Result{}, err
	}
	t := &trial{ctx: ctx, config: config, dir: dir, url: "http://" + listener.Addr().String(), token: client.NewID(), lease: longLease}
	t.action.finished, t.listening = make(chan struct{}), map[*http.Request]context.CancelFunc{}
	routes := http.NewServeMux()
	routes.Handle("/", &t.proxy)
	routes.Handle("/probe", &t.action)
	web := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // it ends at Close

	r.check(t)
	if starts := t.action.starts.Load(); starts > 1 && t.err == nil { // this explains whatever else was found
		t.verdict, t.found = Broken, fmt.Sprintf("It ran the action %d times.", starts)
	}
	t.kill()
	_ = web.Close()
	t.transport.CloseIdleConnections()
	for _, b := range t.brokers {
		b.close()
	}
	result := Result{Rule: r.name, Says: r.says, Verdict: cmp.Or(t.verdict, Kept), Found: t.found}
	if result.Verdict != Kept {
		result.Log = tailOf(t.logFile())
	}
	return result, t.err
}

func (t *trial) isOver() bool    { return t.verdict != "" || t.err != nil || t.ctx.Err() != nil }
func (t *trial) logFile() string { return filepath.Join(t.dir, "log") }
func (t *trial) broker() *broker { return t.brokers[len(t.brokers)-1] }

// do takes a step that only the checker can get wrong.
func (t *trial) do(step func() error) {
	if !t.isOver() {
		t.err = step()
	}
}

// replaceServer puts a server behind the proxy that knows the session, and nothing else.
func (t *trial) replaceServer() {
	t.do(func() error {
		b, err := startBroker(t.ctx, filepath.Join(t.dir, fmt.Sprint("server-", len(t.brokers))), t.token, t.lease)
		if err == nil {
			t.brokers = append(t.brokers, b)
			t.with(func() { t.server = b.url })
		}
		return err
	})
}

// launch starts the desktop, on the state that it had before.
func (t *trial) launch() {
	state := filepath.Join(t.dir, "state")
	t.do(func() error { return os.MkdirAll(state, 0o700) })
	t.do(func() (err error) {
		t.desktop, err = launch(t.config.Command, []string{"ONCEWARD_SERVER=" + t.url, "ONCEWARD_TOKEN=" + t.token, "ONCEWARD_STATE=" + state}, t.logFile())
		return err
	})
}

func (t *trial) kill() {
	if t.desktop != nil {
		t.desktop.kill()
		t.desktop = nil
	}
}

// start starts the server and the desktop, and waits for its first pull.
func (t *trial) start() {
	t.replaceServer()
	t.launch()
	t.given(func() bool { return t.device().ID != "" }, "It did not register.")
	t.given(func() bool { return len(t.seen(inbox)) > 0 }, "It did not pull its inbox.")
}

func (t *trial) device() api.Device {
	for device := range t.broker().Devices(t.ctx, user) {
		return device // or none, with an error
	}
	return api.Device{}
}

// submit makes the call. Unless it is gated here, the checker approves it if the desktop asks.
func (t *trial) submit(gated bool) {
	t.do(func() error {
		device, url := t.device(), t.url+"/probe"
		call := api.Submit{Key: callKey, Tool: onceward.TerminalTool, Approval: gated}
		call.Args, _ = api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: t.config.ProbeCommand + " " + url}}) // a plain struct
		if slices.ContainsFunc(device.Tools, func(tool api.Tool) bool { return tool.Name == ProbeTool }) {
			call.Tool = ProbeTool
			call.Args, _ = api.Marshal(map[string]string{"url": url}) // only text
		}
		if _, err := t.broker().OpenTurn(t.ctx, turnID, api.OpenTurn{User: user, DeviceID: device.ID}); err != nil {
			return err
		}
		submitted, err := t.broker().Submit(t.ctx, turnID, call, 0)
		if t.approves = !gated; submitted.Settlement != nil && submitted.Settlement.Reason == onceward.UnsupportedTool {
			t.verdict, t.found = Unchecked, "It offers neither a terminal nor the tool "+ProbeTool+"."
		}
		return err
	})
}

// startAction takes a desktop as far as running the call.
func (t *trial) startAction() {
	t.start()
	t.submit(false)
	t.given(t.action.hasStarted, "It did not run the call.")
}

func (t *trial) stopCall() {
	t.do(func() error {
		_, err := t.broker().StopCall(t.ctx, callID)
		return err
	})
}

// call returns the call as the server has it, or none.
func (t *trial) call() api.Call {
	call, _ := t.broker().Call(t.ctx, callID, 0) // there is none before submit
	return call
}

// await reports whether holds became true within timeout, and while the desktop lived.
func (t *trial) await(holds func() bool, timeout time.Duration) bool {
	for end := time.Now().Add(timeout); !holds(); {
		if t.approves && t.call().State == onceward.AwaitingApproval {
			_, _ = t.broker().Decide(t.ctx, callID, onceward.Allow) // it is tried again while the call waits
		}
		if time.Now().After(end) || t.desktop != nil && t.desktop.hasExited() || !sleep.For(t.ctx, pollEvery) {
			return false
		}
	}
	return true
}

func (t *trial) conclude(verdict Verdict, found string) {
	if t.desktop != nil && t.desktop.hasExited() {
		found += fmt.Sprintf(" It had ended (%s).", t.desktop.command.ProcessState)
	}
	t.verdict, t.found = verdict, found
}

// given waits for what must happen before the rule can be checked.
func (t *trial) given(holds func() bool, otherwise string) {
	if !t.isOver() && !t.await(holds, max(t.config.Timeout, leastSetupTimeout)) {
		t.conclude(Unchecked, otherwise)
	}
}

// expect waits for what the rule demands.
func (t *trial) expect(holds func() bool, otherwise string) {
	t.expectWithin(t.config.Timeout, holds, otherwise)
}

func (t *trial) expectWithin(timeout time.Duration, holds func() bool, otherwise string) {
	if !t.isOver() && !t.await(holds, timeout) {
		t.conclude(Broken, otherwise)
	}
}

// forbid watches for a while for what the rule forbids.
func (t *trial) forbid(while time.Duration, happens func() bool, found string) {
	if !t.isOver() && t.await(happens, while) {
		t.conclude(Broken, found)
	}
}

// finding returns what the desktop has told the server of the call, in the server's reading, or "".
func (t *trial) finding() onceward.Finding {
	switch call := t.call(); {
	case call.Resolution != nil:
		return call.Resolution.Finding
	case call.Settlement == nil:
		return ""
	case call.Settlement.Reason == "":
		return onceward.FoundFinished
	case call.Settlement.Reason == onceward.RefusedByDevice:
		return onceward.FoundNeverStarted
	case call.Settlement.Reason == onceward.Interrupted, call.Settlement.Reason == onceward.TimedOut:
		return onceward.FoundInterrupted
	default:
		return ""
	}
}

// expectReport waits until the server has a report, which must be one of those that are true.
func (t *trial) expectReport(truths ...onceward.Finding) {
	t.expect(func() bool { return t.finding() != "" }, "No report reached the server.")
	if t.isOver() {
		return
	}
	if found := t.finding(); !slices.Contains(truths, found) {
		t.conclude(Broken, fmt.Sprintf("Its report says %s, and the truth is %s.", found, truths[0]))
	}
}
