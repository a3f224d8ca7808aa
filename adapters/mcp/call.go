package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
	"github.com/onceward/onceward/internal/toolset"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// repeatWait is the longest wait for a call that a request repeats. The first request may have timed out, after as little as 5 s.
const repeatWait = 3 * time.Second

// toolCall is one call of a tool by an agent.
type toolCall struct {
	*agent
	sent *sdk.CallToolRequest
	// handle is the arguments of Onceward's own tools.
	handle toolset.Handle
	// joined says that the request's call was submitted under another key.
	joined bool
	// progress counts the notifications that were sent.
	progress float64
}

// callTool answers every failure as a result, which the model reads, and not as a protocol error, which it may not.
func (a *agent) callTool(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	defer a.stream.expectAnswer()
	own := *a // the calls of a batch run at the same time
	traceparent, _ := request.Params.Meta["traceparent"].(string)
	own.who.Trace = cmp.Or(api.ValidTraceparent(traceparent), api.ValidTraceparent(request.Extra.Header.Get("Traceparent")))
	result, err := (&toolCall{agent: &own, sent: request}).run(ctx)
	switch {
	case errors.Is(err, quota.ErrFull):
		return failure(unsent), nil
	case errors.Is(err, errLost), errors.Is(err, turn.ErrNoCall):
		return lost(), nil
	case errors.Is(err, errUnread):
		return failure(err.Error()), nil
	case err != nil:
		return failure(refused(a.refusalOf(err)) + a.restoreCaveat()), nil
	}
	return result, nil
}

// errUnread is the failure to show a call that exists, which must not be worded as if nothing had changed.
var errUnread = errors.New("the call was taken, but cannot be shown just now")

func (c *toolCall) run(ctx context.Context) (*sdk.CallToolResult, error) {
	// A client that leaves ends only the wait.
	call, err := c.begin(context.WithoutCancel(ctx))
	if c.submitted(); err != nil {
		return nil, err
	}
	if c.handle.Call == "" {
		c.delivery.noteAsked(call.ID)
	}
	repeat := call.Repeat
	if call, err = c.await(ctx, call); err != nil {
		return nil, err
	}
	if call.Repeat = repeat; call.Settlement != nil && call.Settlement.Outcome == onceward.NotStarted {
		call.Settlement.Message = api.TextOf(call.Settlement.Message.String() + c.restoreCaveat())
	}
	page, err := c.Calls.Render(ctx, c.who, call, render.Options{
		Page: c.handle.Page, From: c.handle.From, HasTools: true, ApprovalURL: api.ApprovalURL(c.Site.URL(c.request), call.ID),
	}, c.share)
	if onceward.CodeOf(err) == onceward.CodeInvalid {
		return nil, err
	}
	var result *sdk.CallToolResult
	if err == nil {
		result, err = resultOf(call, page, c.handle.Page > 0)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s. Do not submit it again. Use %s with call %q", errUnread, c.refusalOf(err).Message, render.WaitTool, call.ID)
	}
	if t, err := c.Calls.Turn(ctx, c.who, call.Turn); err == nil {
		result.Meta[chatMeta] = t.ChatID
	}
	c.beginDelivery(c.request.Context(), call, c.joined)
	return result, nil
}

func (c *toolCall) begin(ctx context.Context) (call api.Call, err error) {
	name, args := c.sent.Params.Name, c.sent.Params.Arguments
	if len(args) == 0 || string(args) == "null" {
		args = api.JSON("{}")
	}
	if !toolset.IsHandleTool(name) {
		request, err := c.tools.Read(ctx, name, args)
		if err == nil {
			call, c.joined, err = c.submit(ctx, request, firstSentOf(c.sent.Params))
		}
		return call, err
	}
	if c.handle, err = toolset.HandleOf(args); err != nil {
		return api.Call{}, err
	}
	if name == render.StopTool {
		return c.Commands.StopCall(ctx, c.who, c.handle.Call, c.share)
	}
	return c.Calls.Call(ctx, c.who, c.handle.Call, queries.Wait{Quota: c.share})
}

// longestWait is how long the request may wait for its call.
func (c *toolCall) longestWait(call api.Call) time.Duration {
	switch {
	case c.joined, c.handle.Page > 0:
		return 0
	case call.Repeat:
		return min(c.Inline, repeatWait)
	case c.handle.Wait != nil:
		return min(onceward.MillisOf(c.Inline), *c.handle.Wait).Duration()
	default:
		return c.Inline
	}
}
