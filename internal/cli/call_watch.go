package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/sleep"
)

// quietFor lets a quick call, or one that a desktop's rule approves, finish with no progress message.
const quietFor = 250 * time.Millisecond

// drainWithin bounds the reading of live output after its call has settled.
const drainWithin = 5 * time.Second

// callWatcher follows one call until it is settled, and shows its progress.
type callWatcher struct {
	backend *client.Backend
	stdio   Stdio
	device  api.Device
	// printer is nil if live output is not wanted.
	printer *outputPrinter
}

// run submits a call and returns it settled. If ctx ends first, it stops the call.
func (w callWatcher) run(ctx context.Context, turn string, submit api.Submit) (api.Call, error) {
	call, err := w.backend.Submit(ctx, turn, submit, quietFor)
	if err == nil && call.Settlement == nil {
		call, err = w.await(ctx, call)
	}
	switch {
	case err == nil:
		return call, nil
	case errors.Is(err, client.ErrOutcomeUnknown):
		return call, exitError{exitUnknown, err}
	default:
		return w.abandon(ctx, turn, submit.Key, err)
	}
}

func (w callWatcher) await(ctx context.Context, call api.Call) (api.Call, error) {
	var progress, output sync.WaitGroup
	showing, hide := context.WithCancel(ctx)
	progress.Go(func() { w.showProgress(showing, call) })
	endProgress := func() { hide(); progress.Wait() }

	following, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	if w.printer != nil {
		output.Go(func() { w.printer.follow(following, w.backend, call.ID, endProgress) })
	}
	settled, err := w.backend.Wait(ctx, call.ID)
	if endProgress(); err != nil {
		stopFollowing()
	}
	defer time.AfterFunc(drainWithin, stopFollowing).Stop()
	output.Wait()
	return settled, err
}

// abandon stops the turn, which unlike stopping the call also bars a submit that is still on its way.
func (w callWatcher) abandon(ctx context.Context, turn, key string, cause error) (api.Call, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryFor+confirmWithin)
	defer cancel()
	id := onceward.CallID(turn, key)
	stopped, err := w.backend.StopTurn(ctx, turn)
	var call api.Call
	if err == nil {
		awaitReceipt(ctx, w.backend, stopped, "", confirmWithin)
		call, err = w.backend.Call(ctx, id, 0)
	}
	switch {
	case err == nil:
		return call, nil
	case errors.Is(err, client.ErrOutcomeUnknown):
		return call, exitError{exitUnknown, err}
	case onceward.CodeOf(err) == onceward.CodeNotFound:
		return call, notStarted(cause)
	default:
		return call, exitError{exitUnknown, fmt.Errorf("call %s may still run; stop it with `onceward stop %[1]s`: %w", id, err)}
	}
}

// showProgress says what the call waits for, until it is settled or ctx ends.
func (w callWatcher) showProgress(ctx context.Context, call api.Call) {
	for call.Settlement == nil && ctx.Err() == nil {
		if call.State == onceward.AwaitingApproval {
			w.seekApproval(ctx, call)
			call = nextState(ctx, w.backend, call)
			continue
		}
		doing := "Waiting for " + w.device.Name
		switch call.State {
		case onceward.Queued:
			doing = "Waiting for the slot " + call.Slot
		case onceward.Running:
			doing = "Running on " + w.device.Name
		}
		spinner := w.stdio.progress(doing, -1)
		call = nextState(ctx, w.backend, call)
		_ = spinner.Finish() // it fails only if the terminal is gone
	}
}

// seekApproval asks here if it can, and otherwise says where to answer.
func (w callWatcher) seekApproval(ctx context.Context, call api.Call) {
	if w.device.Approvals == onceward.ApprovalsLocal {
		w.stdio.notef("Waiting for approval of call %s, which must be given on %s.", call.ID, w.device.Name)
		return
	}
	if terminal := w.stdio.terminal(); terminal != nil {
		err := answerer{backend: w.backend}.ask(ctx, terminal, call)
		if err == nil || ctx.Err() != nil {
			return
		}
		w.stdio.notef("It cannot be answered here: %v.", err)
	}
	w.stdio.notef("Waiting for approval. Answer on the desktop, or run: onceward approve %s", call.ID)
}

// nextState returns the call once it is in another state, through any outage. If ctx ends first, it returns it as it was.
func nextState(ctx context.Context, backend *client.Backend, call api.Call) api.Call {
	const longPoll = 25 * time.Second
	for {
		if next, err := backend.CallAfter(ctx, call.ID, call.State, longPoll); err == nil && next.State != call.State {
			return next
		}
		if !sleep.For(ctx, quietFor) {
			return call
		}
	}
}
