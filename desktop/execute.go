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
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/domain/budget"
	"github.com/onceward/onceward/internal/wake"
)

// claimed is a call that this desktop holds.
type claimed struct {
	api.Claimed
	// sent is when the claim left, by Config.Clock. Its durations count from no earlier.
	sent time.Duration
}

// execute takes a new call from its claim to its report. Each step is in the
// journal before it is taken, so that the report after a crash is true.
func (e *Executor) execute(ctx context.Context, stop context.CancelCauseFunc, entry journal.Entry, seat ticket) {
	entry.Stage, entry.Token = journal.Claiming, journal.NewToken()
	// Without a journal the call is claimed all the same, to say why it does not run.
	unwritable := e.record(entry)
	call, err := e.claim(entry)
	if err != nil {
		if refused(err) {
			e.journal.Finish(concluded(entry))
		}
		if errors.Is(context.Cause(ctx), errStopped) {
			wake.Up(e.mustPull) // an earlier attempt may have landed, and now be listed as a cancel
		}
		return
	}
	entry.Fingerprint = journal.FingerprintOf(call.Digest)
	lease := e.holdLease(entry, call, stop)
	defer lease.release()

	result := notStarted(unwritable)
	if unwritable == nil {
		result = e.perform(ctx, entry, call, seat, lease)
	}
	seat.leave()
	entry = result.onto(entry)
	_ = e.record(entry) // the report is true, stored or not
	e.config.Log.Info().Str("call", entry.ID).Str("tool", api.Visible(call.ToolName)).Stringer("ending", entry.Ending).Msg("call ended")
	e.deliver(entry)
}

func (e *Executor) claim(entry journal.Entry) (claimed, error) {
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

// perform runs a claimed call if it may, once it has a seat.
func (e *Executor) perform(ctx context.Context, entry journal.Entry, call claimed, seat ticket, lease *lease) outcome {
	if _, err := e.admit(call.Claimed, entry.Approval); err != nil {
		return notStarted(err)
	}
	handed := budget.Budget{Total: call.TimeLeft, MinTime: call.MinTime}
	waited := func() onceward.Millis { return onceward.MillisOf(e.config.Clock() - call.sent) }
	obstacle := func() error {
		if w := waited(); !handed.CanStart(w) {
			return tooLate(w)
		}
		if lease.left() <= 0 {
			return errLapsed
		}
		return context.Cause(ctx)
	}
	select {
	case <-seat.seated:
	case <-ctx.Done():
	case <-time.After((handed.TooLate() - waited()).Duration()):
		return notStarted(tooLate(waited()))
	}
	t, err := e.admit(call.Claimed, entry.Approval) // again: tools and folders may have changed in the queue
	if err = cmp.Or(err, obstacle()); err != nil {
		return notStarted(err)
	}
	entry.Stage = journal.Started
	// Looked for again after the write, which can stall, or be slept through.
	if err := cmp.Or(e.record(entry), obstacle()); err != nil {
		return notStarted(err)
	}
	left := handed.Left(waited())
	runFor := budget.StopAfter(left).Duration()
	ctx, cancel := context.WithTimeoutCause(ctx, runFor, tool.OutOfTime{Grace: budget.Reserve(left).Duration() / 2})
	defer cancel()
	result := e.run(ctx, t, tool.Call{
		ID: entry.ID, ChatID: call.ChatID, Args: call.Args, TimeLeft: runFor, Traceparent: call.Traceparent,
		Target: e.config.Policy.Judge(t, call.Args).Target, Lease: lease,
	})
	return outcomeOf(result, context.Cause(ctx), runFor)
}

// run calls a tool in a span of the caller's trace. A panic costs only its own call.
func (e *Executor) run(ctx context.Context, t tool.Tool, call tool.Call) (result tool.Result) {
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
