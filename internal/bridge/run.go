package bridge

import (
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/desktop/tool"
)

var errUnreached = errors.New("the app that has the tool had exited, or was not responding")

// run has the app carry out a call. Once the app may have heard of it, only the app's
// result or its exit ends the wait: a report says that nothing is running any more.
func (a *app) run(ctx context.Context, name string, call tool.Call) tool.Result {
	r := a.open(call.Stdout, call.Stderr)
	defer a.forget(r)
	stopAt, renewed := leaseEnd(call.Lease)
	if !a.send(ctx.Done(), runMessage{
		header: header{kindRun, r.id}, CallID: call.ID, ChatID: call.ChatID, Tool: name, Args: call.Args,
		TimeLeft: onceward.MillisOf(call.TimeLeft), Traceparent: call.Traceparent, StopAt: stopAt,
	}) {
		return tool.Refuse(errUnreached)
	}
	for stopped := ctx.Done(); ; {
		select {
		case <-renewed:
			stopAt, renewed = leaseEnd(call.Lease)
			a.send(stopped, extendMessage{header{kindExtend, r.id}, stopAt})
		case <-stopped:
			stopped, renewed = nil, nil
			a.send(nil, cancelMessage{header{kindCancel, r.id}, context.Cause(ctx).Error()})
		case message := <-r.replied:
			return message.result()
		case <-a.gone:
			if len(r.replied) > 0 { // it answered, and then left
				return (<-r.replied).result()
			}
			return tool.Result{Ending: tool.Unknown, Message: "The app exited while it was running the call."}
		}
	}
}

// leaseEnd returns when a lease ends, in milliseconds since 1970, and the signal of its next renewal. A time
// of day is the one clock that two processes share, and a duration would go stale in the pipe of a suspended app.
func leaseEnd(lease tool.Lease) (stopAt int64, renewed <-chan struct{}) {
	now := time.Now() // first, so that a pause here makes the end earlier and never later
	left, renewed := lease.Left()
	return now.Add(left).UnixMilli(), renewed
}
