package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/uptime"
)

// runWithPipes runs a program that has no input, and a pipe for each of its outputs.
func runWithPipes(ctx context.Context, program process.Program, call tool.Call) tool.Result {
	stdout, err := newCapture(orDiscard(call.Stdout))
	if err != nil {
		return tool.Refuse(err)
	}
	stderr, err := newCapture(orDiscard(call.Stderr))
	if err != nil {
		return tool.Refuse(errors.Join(err, stdout.input.Close()))
	}
	limit := process.LimitOf(ctx, call.Lease)
	group, err := start(program, process.Streams{Stdout: stdout.input, Stderr: stderr.input}, limit)
	if err != nil {
		_, _ = stdout.finish(), stderr.finish()
		return tool.Refuse(err)
	}
	result, exitCode := await(ctx, group, limit)
	result.Data = resultOf(exitCode, stdout.finish(), stderr.finish())
	return result
}

func orDiscard(live io.Writer) io.Writer { return cmp.Or(live, io.Discard) }

func start(program process.Program, streams process.Streams, limit process.Limit) (*process.Group, error) {
	end, _ := limit.End()
	program.Deadline = process.Deadline{At: end, Grace: tool.DefaultGrace}
	group, err := process.Start(program, streams)
	if err != nil {
		return nil, fmt.Errorf("the shell could not start: %w", err)
	}
	return group, nil
}

// await waits for a command to end. The supervisor says whether it was stopped, so one that ended
// by itself is never called cut short, even by a desktop that wakes to find that ctx has ended too.
func await(ctx context.Context, group *process.Group, limit process.Limit) (result tool.Result, exitCode int) {
	cancelledAt := enforce(ctx, group, limit)
	exit, err := group.Wait()
	switch {
	case err != nil:
		result = tool.Result{Ending: tool.Unknown, Message: fmt.Sprintf("The command's end is not known: %v.", err)}
	case exit.StoppedAt == 0:
		result.Message = fmt.Sprintf("The command exited with code %d.", exit.Code)
		if exit.Code != 0 {
			result.Ending = tool.Failed
		}
	case exit.Signalled:
		result = tool.Result{Ending: tool.Unknown, Message: "The command was stopped by a signal to the process that supervised it."}
	case exit.StoppedAt == cancelledAt, limit.IsBudget(exit.StoppedAt):
		<-ctx.Done() // its cause words the report, and on waking its timer may not have fired yet
		result.Ending = tool.CutShort
	default:
		result = tool.Result{Ending: tool.Unknown, Message: "The command was stopped when its lease ran out, while the desktop was suspended."}
	}
	if exit.Leftovers {
		result.Leftovers = group
		if result.Ending == tool.CutShort || result.Ending == tool.Unknown {
			result.Message += " Some of its processes may still be running."
		}
	}
	return result, exit.Code
}

// enforce keeps the group's deadline at the limit until the command exits.
// If ctx ends first, it makes that moment the deadline, and returns it.
func enforce(ctx context.Context, group *process.Group, limit process.Limit) (cancelledAt time.Duration) {
	for {
		end, changed := limit.End()
		group.SetDeadline(process.Deadline{At: end, Grace: tool.DefaultGrace})
		select {
		case <-changed:
		case <-group.Exited():
			return 0
		case <-ctx.Done():
			now := uptime.SinceBoot()
			group.SetDeadline(process.Deadline{At: now, Grace: tool.Grace(ctx)})
			return now
		}
	}
}
