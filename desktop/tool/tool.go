// Package tool is the contract between the desktop executor and whatever it runs.
package tool

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/onceward/onceward/api"
)

// Tool is one thing that a desktop can do.
type Tool struct {
	Name        string
	Description string
	// InputSchema is a JSON Schema of the arguments, for the model.
	InputSchema api.JSON
	// Title is a name for people, and Annotations are hints as MCP defines them. Both may be empty.
	Title       string
	Annotations api.JSON
	// Reads says that the tool changes nothing though it asks, so that its calls may overlap. ReadOnly implies it.
	Reads bool
	// ReadOnly tools run unasked unless the policy says otherwise. All others ask.
	ReadOnly bool
	// Sandbox says that the answer allow_sandboxed may cover the tool's calls. The terminal then heeds
	// Call.Confine. Any other tool must write to nothing but its Target.
	Sandbox bool
	// Unavailable, unless empty, says why the tool cannot run just now. Its calls do not start.
	Unavailable string
	// Check, if set, refuses arguments that could never run, before a person is asked
	// about them. Its answer must depend on the arguments alone.
	Check func(args api.JSON) error
	// Target, if set, says what a call would act on, as things stand on this computer.
	// The policy judges that, and a remembered answer is bound to it.
	Target func(args api.JSON) (Target, error)
	// Preview, if set, says what a call whose Target is written would do to it, for the person who is asked.
	// Unless mayRead, the account must give away nothing of the file's content.
	Preview func(args api.JSON, target Target, mayRead bool) api.FileChange
	// Run carries out one call, at most once for each id. When ctx ends it must
	// end the action and return only then, because the report that follows tells
	// the server that nothing is running any more. It is called concurrently.
	Run func(ctx context.Context, call Call) Result
}

// Source is a set of tools that can change while the desktop runs.
type Source interface {
	// Tools returns the present set, in a stable order, and a channel that is
	// closed when it changes. The channel is nil if it never does.
	Tools() ([]Tool, <-chan struct{})
}

// Set is a Source that never changes.
type Set []Tool

// Tools returns the set itself.
func (s Set) Tools() ([]Tool, <-chan struct{}) { return s, nil }

// Call is one claimed and approved call.
type Call struct {
	ID     string
	ChatID string
	// Args is an object with no repeated key.
	Args api.JSON
	// TimeLeft is how long the action may run before its context ends.
	TimeLeft time.Duration
	// Traceparent is the W3C trace context to hand on, or empty.
	Traceparent string
	// Target is what the policy judged. The action must not act on anything else.
	Target Target
	// Confine, if set, rewrites the words and the environment of the call's command so that it runs in a sandbox. It must not run otherwise.
	Confine func(argv, env []string) (confinedArgv, confinedEnv []string)
	// Lease is for an action that could go on while the desktop's own process is suspended.
	Lease Lease
	// Files takes what is too large for the Result, or is not text, until Run returns.
	Files Files
	// Stdout and Stderr take output for whoever watches the call as it runs. They are safe for concurrent
	// use, never block and never fail. Output may be lost, so the Result must not depend on it.
	Stdout, Stderr io.Writer
}

// Ending says how a run ended.
type Ending int

// The endings of a run.
const (
	// Succeeded and Failed are actions that ran to their end.
	Succeeded Ending = iota
	Failed
	// NotStarted promises that the action had no effect at all.
	NotStarted
	// CutShort is an action that gave up because its context ended.
	CutShort
	// Unknown is an action that may or may not have had its effect.
	Unknown
)

// Result is what a run has to say.
type Result struct {
	Ending Ending
	// Message is a sentence or two for the model.
	Message string
	// Data is encoded as JSON. The keys of api.ReportFlags are the executor's to set.
	Data any
	// Leftovers is nil unless something that the action started is still running.
	Leftovers Leftovers
}

// Refuse returns the result of a call that did nothing, because of err.
func Refuse(err error) Result { return Result{Ending: NotStarted, Message: err.Error()} }

// Func adapts a typed function to Tool.Run. Arguments that do not decode start
// nothing. An error fails the call, or cuts it short if the context has ended.
func Func[Args, Data any](run func(context.Context, Args) (Data, error)) func(context.Context, Call) Result {
	return func(ctx context.Context, call Call) Result {
		var args Args
		if err := call.Decode(&args); err != nil {
			return Refuse(err)
		}
		data, err := run(ctx, args)
		switch {
		case err == nil:
			return Result{Data: data}
		case errors.Is(err, ErrRefused):
			return Refuse(err)
		case ctx.Err() != nil:
			return Result{Ending: CutShort}
		default:
			return Result{Ending: Failed, Message: err.Error()}
		}
	}
}

// Check adapts a typed function to Tool.Check. It also refuses arguments that do not decode.
func Check[Args any](check func(Args) error) func(api.JSON) error {
	return func(encoded api.JSON) error {
		var args Args
		if err := (Call{Args: encoded}).Decode(&args); err != nil {
			return err
		}
		return check(args)
	}
}

// ErrRefused in the chain of an error given to Func promises that the function had no effect.
var ErrRefused = errors.New("refused")

// DefaultGrace is how long a stopped action may take to end by itself.
const DefaultGrace = 2 * time.Second

// OutOfTime is the cause of a context that ended at the call's budget.
type OutOfTime struct {
	// Grace is as long as the action can take to end and still have its report arrive in time.
	Grace time.Duration
}

func (OutOfTime) Error() string { return "the call's time ran out" }

// Grace returns how long an action whose context has ended may tidy up before it is forced.
func Grace(ctx context.Context) time.Duration {
	if outOfTime, ok := errors.AsType[OutOfTime](context.Cause(ctx)); ok {
		return outOfTime.Grace
	}
	return DefaultGrace
}
