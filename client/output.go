package client

import (
	"context"
	"iter"
	"strconv"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

// Output reads what a call has printed from a position on: 0, or the Next of an earlier
// answer. If that is nothing and the call is open, it waits as long as wait for either to change.
func (b *Backend) Output(ctx context.Context, id string, from int64, wait time.Duration) (api.Output, error) {
	return send[api.Output](ctx, b.link, get(at("/v1/calls/", id, "/output"), where("from", strconv.FormatInt(from, 10))).waiting(wait))
}

// FollowOutput yields a call's output from a position on, once and in order, as it is printed. The
// last part has Done set. Unless retries are off it outlasts any outage. An error is the last thing that it yields.
func (b *Backend) FollowOutput(ctx context.Context, id string, from int64) iter.Seq2[api.Output, error] {
	return func(yield func(api.Output, error) bool) {
		for pauses, next := newPauses(), from; ; {
			part, err := b.Output(ctx, id, next, longPoll)
			switch {
			case err != nil && (!Temporary(err) || b.link.retryFor == 0):
				yield(api.Output{}, err)
				return
			case err == nil && (part.Next > next || part.Done):
				if !yield(part, nil) || part.Done {
					return
				}
				next = part.Next
				pauses.Reset()
				continue
			case err == nil: // a server that is shutting down answers at once, so this pauses too
				pauses.Reset()
			}
			if !sleep.For(ctx, RetryAfterOf(err)+pauses.NextBackOff()) {
				yield(api.Output{}, ctx.Err())
				return
			}
		}
	}
}

// SendOutput adds to the output of a call that the backend runs.
func (b *Backend) SendOutput(ctx context.Context, id string, output api.SendOutput) error {
	return do(ctx, b.link, post(at("/v1/calls/", id, "/output"), output))
}

// SendOutput adds to the output of a running call.
func (d *Device) SendOutput(ctx context.Context, callID string, output api.SendOutput) error {
	return do(ctx, d.link, post("/api/desktop/tool/output", api.DeviceOutput{DeviceCall: d.call(callID), SendOutput: output}))
}
