package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

const (
	// lookEvery is the longest that a wait goes without looking whether to send a keep-alive.
	lookEvery = 2 * time.Second
	// A command with a terminal that has printed something and then nothing for promptPause is taken to wait for input.
	promptPause = 1500 * time.Millisecond
	// progressBytes is the most output in one notification.
	progressBytes = 4 << 10
)

// watch is a wait for a call, between two looks at it.
type watch struct {
	call    api.Call
	command api.TerminalCommand
	// next is the position in the output that has been reached, and printedAt when it last moved.
	next      int64
	printedAt time.Time
	// told is the state that was last reported as progress, and toldAt when anything was.
	told   onceward.State
	toldAt time.Time
}

// await returns the call as last seen: when it settles, it has something for the model to act on, the time is up,
// the client leaves or the node drains. It fails only if the call has a result that there is no memory for.
func (c *toolCall) await(ctx context.Context, call api.Call) (api.Call, error) {
	end := time.Now().Add(c.longestWait(call))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.request.Context(), cancel)()
	defer context.AfterFunc(c.delivery.abandoned, cancel)()
	if call.Settlement != nil {
		return call, nil
	}
	c.stream.begin()
	w := &watch{call: call, command: c.commandOf(ctx, call), next: c.handle.From}
	for w.call.Settlement == nil && !c.isDraining() {
		c.report(ctx, w, "")
		c.stream.keepAlive()
		left := time.Until(end)
		if w.command.TTY && !w.printedAt.IsZero() {
			left = min(left, promptPause-time.Since(w.printedAt))
		}
		hasStarted := w.call.Output != nil || w.command.Background && !w.printedAt.IsZero()
		if left < time.Millisecond || hasStarted {
			break
		}
		if err := c.look(ctx, w, min(left, lookEvery)); errors.Is(err, quota.ErrFull) {
			return w.call, err
		} else if err != nil {
			break // the handle is still good
		}
	}
	return w.call, nil
}

// look waits until the call changes state or, if that matters to this request, prints.
func (c *toolCall) look(ctx context.Context, w *watch, longest time.Duration) error {
	isSubmit := c.handle.Call == ""
	wait := queries.Wait{For: onceward.MillisOf(longest), While: w.call.State, Started: isSubmit && w.command.Background, Quota: c.share, Ticket: c.ticket}
	followsOutput := c.sent.Params.GetProgressToken() != nil || w.command.TTY || w.command.Background
	if w.call.State == onceward.Running && followsOutput && !wait.Started {
		output, err := c.Calls.Output(ctx, c.who, w.call.ID, queries.OutputRange{From: w.next, Last: progressBytes}, wait)
		if err != nil {
			return err
		}
		if wait.For = 0; output.Next > w.next {
			w.next, w.printedAt = output.Next, time.Now()
			c.report(ctx, w, render.Screen(output.Text()))
		}
	}
	call, err := c.Calls.Call(ctx, c.who, w.call.ID, wait)
	if err == nil {
		w.call = call
	}
	return err
}

// report sends progress, if the client asked for it: what the call has printed, or else its state when that is new or the last word is old.
func (c *toolCall) report(ctx context.Context, w *watch, printed string) {
	token := c.sent.Params.GetProgressToken()
	if token == nil || printed == "" && w.told == w.call.State && time.Since(w.toldAt) < keepAliveEvery {
		return
	}
	message := cmp.Or(printed, "The call "+render.Standing(w.call)+".")
	if w.call.State == onceward.AwaitingApproval {
		message += " " + api.ApprovalURL(c.Site.URL(c.request), w.call.ID)
	}
	c.progress++
	w.told, w.toldAt = w.call.State, time.Now()
	_ = c.sent.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: c.progress, Message: message}) // it is only a hint
}

// commandOf returns the zero command for a call of any other tool, or one whose arguments cannot be read.
func (c *toolCall) commandOf(ctx context.Context, call api.Call) api.TerminalCommand {
	if call.Tool != onceward.TerminalTool {
		return api.TerminalCommand{}
	}
	args := c.sent.Params.Arguments
	if c.handle.Call != "" {
		args, _ = c.Calls.Args(ctx, c.who, call.ID)
	}
	var terminal api.TerminalArgs
	_ = api.Unmarshal(args, &terminal)
	return terminal.Args
}

func (h *Handler) isDraining() bool {
	select {
	case <-h.Draining:
		return true
	default:
		return false
	}
}
