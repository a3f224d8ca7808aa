package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	// longPoll is under the idle timeout of common proxies.
	longPoll = 25 * time.Second
	// submitWait is short, so that Run soon knows that a slow call was accepted.
	submitWait = time.Second
	// stopTimeout bounds the attempt to stop a call whose context has ended.
	stopTimeout = 5 * time.Second
	// submitGrace is how long an abandoned submit is given to reach the log.
	submitGrace = time.Second
)

// Run submits a call and waits until it is settled or handed over. A failed
// call is not an error: read its Settlement. One that the server loses is [ErrOutcomeUnknown].
//
// The time to ctx's deadline becomes the call's budget, unless the call names a
// shorter one. If ctx ends first, Run stops the call, so that a late approval
// starts nothing, and returns it with ctx's error.
func (b *Backend) Run(ctx context.Context, turn string, submit api.Submit) (api.Call, error) {
	if err := ctx.Err(); err != nil {
		return api.Call{}, err
	}
	submit = filled(submit)
	if deadline, ok := ctx.Deadline(); ok {
		left := min(max(onceward.MillisOf(time.Until(deadline)), 1), onceward.MaxBudget)
		if submit.Timeout == nil || left < *submit.Timeout {
			submit.Timeout = &left
		}
	}
	call, err := b.Submit(ctx, turn, submit, submitWait)
	if err == nil && !isOver(call) {
		repeat := call.Repeat
		call, err = b.Wait(ctx, call.ID)
		call.Repeat = repeat
	}
	// After a refusal the key may name another call, which is not this one's to stop.
	if ctx.Err() != nil && Temporary(err) {
		return b.abandon(ctx, onceward.CallID(turn, submit.Key))
	}
	return call, err
}

// Wait returns a call once it is settled or handed over. Unless retries are
// off it outlasts any outage of the server. Cancelling ctx does not affect the call.
// The call must have been submitted, so one that is missing is [ErrOutcomeUnknown].
func (b *Backend) Wait(ctx context.Context, id string) (api.Call, error) {
	pauses, known := newPauses(), b.submits.delivery(id)
	for {
		call, err := b.Call(ctx, id, longPoll)
		err = b.explain(ctx, id, known, err) // a long wait can outlast the client's memory of the call
		switch {
		case err == nil && isOver(call):
			return call, nil
		case onceward.CodeOf(err) == onceward.CodeNotFound:
			return api.Call{}, fmt.Errorf("%w: %w; if call %s was ever accepted, the server has lost it", ErrOutcomeUnknown, err, id)
		case err != nil && (!Temporary(err) || b.link.retryFor == 0):
			return api.Call{}, err
		}
		// A server that is shutting down answers at once, so even a success is followed by a pause.
		if err == nil {
			pauses.Reset()
			known = accepted
		}
		if !sleep.For(ctx, RetryAfterOf(err)+pauses.NextBackOff()) {
			return api.Call{}, ctx.Err()
		}
	}
}

func isOver(call api.Call) bool {
	return call.State == onceward.Settled || call.State == onceward.HandedOver
}

// abandon stops the call of a Run whose context has ended.
func (b *Backend) abandon(ended context.Context, id string) (api.Call, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), stopTimeout)
	defer cancel()
	pauses, giveUp := newPauses(), time.Now().Add(submitGrace)
	stop := post(at("/v1/calls/", id, "/stop"), nil)
	call, err := send[api.Call](ctx, b.link, stop)
	// The stop can overtake the submit that it is meant for.
	for onceward.CodeOf(err) == onceward.CodeNotFound && time.Now().Before(giveUp) && sleep.For(ctx, pauses.NextBackOff()) {
		call, err = send[api.Call](ctx, b.link, stop)
	}
	switch err = b.explain(ctx, id, b.submits.delivery(id), err); {
	case errors.Is(err, ErrOutcomeUnknown):
		return api.Call{}, errors.Join(ended.Err(), err)
	case onceward.CodeOf(err) == onceward.CodeNotFound:
		return api.Call{}, ended.Err()
	case err != nil:
		return api.Call{}, errors.Join(ended.Err(), fmt.Errorf("call %s may still run; stop it: %w", id, err))
	case call.Settlement != nil && call.Settlement.Reason != onceward.Stopped:
		return call, nil // it settled by itself first
	default:
		return call, ended.Err()
	}
}
