package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/domain/budget"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// parallelClaims is how many claims are under way at once. The answer to each may have 1 MiB of arguments.
	parallelClaims = 64
	// maxQueuedArgs is the size up to which a call keeps its arguments in memory while it waits to run.
	maxQueuedArgs = 32 << 10
)

// claimed is a call that this desktop holds.
type claimed struct {
	api.Claimed
	// sent is when the claim left, by Config.Clock. Its durations count from no earlier.
	sent time.Duration
}

// execute takes a new call from its claim to its report. Each step is in the
// journal before it is taken, so that the report after a crash is true. It
// returns true if the call awaits approval instead, and may be offered again.
func (e *Executor) execute(ctx context.Context, unclaimed journal.Entry, turn ticket) (claimable bool) {
	entry := unclaimed.Claiming()
	// Without a journal the call is claimed all the same, to say why it does not run.
	unwritable := e.record(entry)
	call, err := e.claim(entry)
	switch {
	case onceward.CodeOf(err) == onceward.CodeNotApproved && unclaimed.Token != journal.Token{}:
		// The offer was from before the call was given back, and has withdrawn its question.
		_ = e.record(unclaimed) // failing that, a restart reports it as not started
		e.questions.forget(entry.ID)
		e.onQuestion(entry.ID)
		return true
	case err != nil:
		if refused(err) {
			e.journal.Finish(concluded(entry))
		}
		if errors.Is(context.Cause(ctx), errStopped) {
			wake.Up(e.mustPull) // an earlier attempt may have landed, and now be listed as a cancel
		}
		return false
	}
	entry.Fingerprint = journal.FingerprintOf(call.Digest)
	leased, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	lease := e.holdLease(entry, call, stop)
	defer lease.release()

	j, err := judged{}, unwritable
	if err == nil {
		j, err = e.awaitTurn(leased, &call, entry, turn)
	}
	if errors.Is(err, errUnapproved) {
		entry.FileChanged = errors.Is(err, errFileChanged)
		if turn.leave(); e.giveBack(entry, withReason(e.preview(j, call.Args), entry)) {
			return true
		}
	}
	result, leftovers := notStarted(err), tool.Leftovers(nil)
	if err == nil {
		entry.Confined = j.confined
		done := e.stepAside(leased, entry, call, lease, turn)
		result, leftovers = e.perform(leased, entry, call, j, lease)
		done()
		if j.Verdict == policy.Allow {
			result.report.Rule = j.Rule
		}
	}
	turn.leave()
	entry = result.onto(entry)
	_ = e.record(entry) // the report is true, stored or not
	entry = withOutput(entry, result.lastOutput)
	e.config.Log.Info().Str("call", entry.ID).Str("tool", api.Visible(call.ToolName)).Stringer("ending", entry.Ending).Msg("call ended")
	if leftovers != nil {
		e.supervise(ctx, entry, leftovers) // its renewals end at the first refusal, once the report is in
	} else {
		e.deliver(entry)
	}
	return false
}

func (e *Executor) claim(entry journal.Entry) (claimed, error) {
	place := e.claimQueue.join()
	defer place.leave()
	if err := place.wait(e.lingering); err != nil {
		return claimed{}, err
	}
	return persist(e.lingering, e, func(ctx context.Context) (call claimed, err error) {
		call.sent = e.config.Clock()
		call.Claimed, err = e.device.Claim(ctx, entry.ID, api.Claim{ExecutionToken: entry.Token.String(), SelfFencing: true})
		return call, err
	})
}

func (e *Executor) record(entry journal.Entry) error {
	err := e.journal.Record(entry)
	if err != nil {
		e.config.Log.Error().Err(err).Str("call", entry.ID).Msg("cannot write the journal; no call starts until it can")
		return fmt.Errorf("this computer cannot write its journal, and its disk may be full (%w)", err)
	}
	return nil
}

// awaitTurn admits a claimed call, and waits until it may run or is stopped. It drops
// large arguments meanwhile, and gets them back by repeating the claim.
func (e *Executor) awaitTurn(ctx context.Context, call *claimed, entry journal.Entry, turn ticket) (judged, error) {
	j, err := e.admitAsShown(call.Claimed, entry)
	if err != nil || turn.isReady() {
		return j, err
	}
	isLarge := len(call.Args) > maxQueuedArgs
	if isLarge {
		call.Args = nil
	}
	select {
	case <-turn.ready:
	case <-ctx.Done():
		return j, context.Cause(ctx)
	case <-time.After((call.budget().TooLate() - e.waited(*call)).Duration()):
		return j, tooLate(e.waited(*call))
	}
	if isLarge {
		again, err := e.claim(entry)
		if err != nil {
			return j, cmp.Or(context.Cause(ctx), fmt.Errorf("the server did not give its arguments again after it had waited (%w)", err))
		}
		call.Args = again.Args // admit holds them to the first claim's digest
	}
	return e.admitAsShown(call.Claimed, entry) // again: tools and folders may have changed in the queue
}

// perform runs an admitted call, unless it has been stopped or is out of time.
func (e *Executor) perform(ctx context.Context, entry journal.Entry, call claimed, j judged, lease *lease) (outcome, tool.Leftovers) {
	obstacle := func() error {
		if waited := e.waited(call); !call.budget().CanStart(waited) {
			return tooLate(waited)
		}
		if lease.left() <= 0 {
			return errLapsed
		}
		return context.Cause(ctx)
	}
	if err := obstacle(); err != nil {
		return notStarted(err), nil
	}
	entry.Stage = journal.Started
	// Looked for again after the write, which can stall, or be slept through.
	if err := cmp.Or(e.record(entry), obstacle()); err != nil {
		return notStarted(err), nil
	}

	left := call.budget().Left(e.waited(call))
	runFor := budget.StopAfter(left).Duration()
	ctx, cancel := context.WithTimeoutCause(ctx, runFor, tool.OutOfTime{Grace: budget.Reserve(left).Duration() / 2})
	defer cancel()
	live := e.newLiveOutput(entry)
	result := e.run(ctx, e.config.sandboxing.toolFor(j), tool.Call{
		ID: entry.ID, ChatID: call.ChatID, Args: call.Args, TimeLeft: runFor, Traceparent: call.Traceparent, Target: j.Target, Lease: lease, Files: callFiles{e, entry},
		Stdout: streamWriter{live, api.Stdout}, Stderr: streamWriter{live, api.Stderr},
	})
	ended := outcomeOf(result, context.Cause(ctx), runFor)
	_, hasStreams := result.Data.(api.TerminalResult)
	ended.lastOutput = live.end(hasStreams && call.ToolName == onceward.TerminalTool)
	return ended, result.Leftovers
}

func (c claimed) budget() budget.Budget { return budget.Budget{Total: c.TimeLeft, MinTime: c.MinTime} }

func (e *Executor) waited(call claimed) onceward.Millis {
	return onceward.MillisOf(e.config.Clock() - call.sent)
}

// run calls a tool in a span of the caller's trace. A panic costs only its own call.
func (e *Executor) run(ctx context.Context, t tool.Tool, call tool.Call) (result tool.Result) {
	if e.config.KeepAwake != nil {
		defer e.config.KeepAwake()()
	}
	var w3c propagation.TraceContext
	ctx, span := e.tracer.Start(w3c.Extract(ctx, propagation.MapCarrier{"traceparent": call.Traceparent}), "run "+t.Name,
		trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(attribute.String("onceward.call", call.ID)))
	defer func() {
		if recover() != nil { // its value may hold arguments
			e.config.Log.Error().Str("call", call.ID).Bytes("stack", debug.Stack()).Msg("the tool panicked")
			result = tool.Result{Ending: tool.Unknown, Message: "The tool crashed."}
		}
		if result.Ending != tool.Succeeded {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}()
	onward := propagation.MapCarrier{}
	w3c.Inject(ctx, onward)
	call.Traceparent = onward["traceparent"]
	return t.Run(ctx, call)
}
