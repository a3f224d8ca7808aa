package mcp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/toolset"
)

// deliveryTime is how long another node may take from a settlement to the end of its turn.
const deliveryTime = onceward.Second / 4

// submit returns the call that a request repeats or joins, or else makes one.
// A read that joins another counts as a plain repeat, since it is most likely about to finish.
func (a *agent) submit(ctx context.Context, r toolset.Request, firstSent *onceward.Millis) (call api.Call, joined bool, err error) {
	at, err := a.locate(ctx, r)
	if err != nil {
		return api.Call{}, false, err
	}
	if at.call != "" {
		call, err = a.repeat(ctx, at.call)
		return call, false, err
	}
	if r.Key != "" {
		if err := a.checkNotLost(ctx, at.turn, firstSent); err != nil {
			return api.Call{}, false, err
		}
	}
	resolved, err := a.tools.Resolve(ctx, r)
	if err != nil {
		return api.Call{}, false, err
	}
	undelivered := a.undelivered()
	if id, err := a.findIdentical(ctx, at.turn, resolved, undelivered); err != nil {
		return api.Call{}, false, err
	} else if id != "" {
		call, err = a.join(ctx, r, at.turn, id)
		return call, !resolved.ReadOnly, err
	}
	if !resolved.ReadOnly {
		a.endDoubts(ctx)
	}
	if err := a.openTurn(ctx, at.turn, resolved.Desktop, a.chatFor(ctx, resolved.Submit, undelivered)); err != nil {
		return api.Call{}, false, err
	}
	resolved.Submit.Key = callKey
	if call, err = a.Commands.Submit(ctx, a.who, at.turn, resolved.Submit, queries.Wait{Quota: a.share, Ticket: a.ticket}); onceward.CodeOf(err) == onceward.CodeInvalid {
		a.endTurn(ctx, at.turn)
	}
	return call, false, err
}

func (a *agent) repeat(ctx context.Context, id string) (api.Call, error) {
	a.submitted() // a large result may have to wait for memory
	call, err := a.Calls.Call(ctx, a.who, id, queries.Wait{Quota: a.share})
	call.Repeat = true
	return call, err
}

// join makes a request's key name a call that was submitted under another.
func (a *agent) join(ctx context.Context, r toolset.Request, turnID, id string) (api.Call, error) {
	if r.Key != "" {
		if err := a.openAlias(ctx, turnID, aliasPrefix, id); err != nil && !errors.Is(err, turn.ErrOpenedOtherwise) {
			return api.Call{}, err
		} else if err == nil {
			a.endTurn(ctx, turnID)
		}
	}
	return a.repeat(ctx, id)
}

// findIdentical returns an undelivered call that does the same as a request, or "".
func (a *agent) findIdentical(ctx context.Context, turnID string, request toolset.Resolved, undelivered map[string]string) (string, error) {
	for _, open := range slices.Sorted(maps.Keys(undelivered)) {
		if open == turnID || actionOf(open) != actionOf(turnID) {
			continue
		}
		id := undelivered[open]
		call, itsTurn, err := a.Calls.LoadCall(ctx, a.who, id)
		if errors.Is(err, turn.ErrNoCall) {
			continue
		} else if err != nil {
			return "", err
		}
		if call.Turn.Device != request.Desktop || isKnownStopped(call) || request.ReadOnly && a.mayBeStale(call, id, undelivered) {
			continue
		}
		// The digest leaves out arguments that are named like Onceward's, and some may be the tool's.
		args, err := content.UnlessErased(a.Calls.ArgsOf(ctx, itsTurn, call))
		if err != nil {
			return "", err
		}
		if args != nil && api.Canonical(args) != api.Canonical(request.Submit.Args) {
			continue
		}
		if stays, err := a.staysUndelivered(ctx, open, id, call); err != nil || stays {
			return id, err
		}
	}
	return "", nil
}

// isKnownStopped reports whether the desktop has confirmed that a Stop cut the call short. To run it again is then a restart.
func isKnownStopped(call *turn.Call) bool {
	return call.Resolved != nil && call.Settled.Reason == onceward.Stopped && call.Resolved.Finding != onceward.FoundFinished
}

// mayBeStale reports whether a read could show things as they were before a later call. Reading again is harmless.
func (a *agent) mayBeStale(read *turn.Call, id string, undelivered map[string]string) bool {
	for _, other := range undelivered {
		if call, open := a.Calls.OpenCall(a.who, other); open && other != id && call.SubmittedAt >= read.SubmittedAt {
			return true
		}
	}
	return !read.IsOpen()
}

// staysUndelivered waits for an answer that is being sent, here or on another node, and reports whether the turn is still open.
func (a *agent) staysUndelivered(ctx context.Context, turnID, id string, call *turn.Call) (bool, error) {
	if call.IsOpen() {
		return true, nil
	}
	brief, cancel := context.WithTimeout(ctx, crossingTime) // a client that does not read its answer has not had it
	defer cancel()
	if unlock, err := a.answers.Lock(brief, id, false); err == nil {
		unlock()
	}
	if a.undelivered()[turnID] == "" {
		return false, nil
	}
	sleep.For(ctx, (deliveryTime - a.Clock.Now().Sub(call.SettledAt)).Duration())
	err := a.Auth.CatchUp(ctx)
	return a.undelivered()[turnID] != "", err
}

// chatFor returns the agent's conversation. MCP has none, and one for each day bounds what "allow in this chat" covers.
// Yesterday's goes on while a call in it is open, so that one Stop covers them all. Input goes to the chat of its command.
func (a *agent) chatFor(ctx context.Context, submit api.Submit, undelivered map[string]string) string {
	if input, isInput := api.TerminalInputOf(submit.Args); isInput && submit.Tool == onceward.TerminalTool {
		if target, _, err := a.Calls.LoadCall(ctx, a.who, input.Call); err == nil {
			return target.Turn.Chat
		}
	}
	now := a.Clock.Now().Time().UTC()
	chatOn := func(day time.Time) string { return turnPrefix + a.who.ID + "-" + day.Format(time.DateOnly) }
	yesterday := chatOn(now.AddDate(0, 0, -1))
	for _, id := range undelivered {
		if call, open := a.Calls.OpenCall(a.who, id); open && call.Turn.Chat == yesterday {
			return yesterday
		}
	}
	return chatOn(now)
}
