package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
)

const progressEvery = 5 * onceward.Second

// callTool answers every failure as a result, which the model reads, and not as a protocol error, which it may not.
func (a agent) callTool(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	traceparent, _ := request.Params.Meta["traceparent"].(string)
	a.who.Trace = cmp.Or(api.ValidTraceparent(traceparent), api.ValidTraceparent(request.Extra.Header.Get("Traceparent")))
	args := request.Params.Arguments
	if len(args) == 0 {
		args = api.JSON("{}")
	}
	// A client that leaves ends only the wait.
	call, err := a.begin(context.WithoutCancel(ctx), request.Params, args)
	repeat := call.Repeat
	if err == nil {
		call, err = a.await(ctx, request, call)
	}
	switch {
	case errors.Is(err, quota.ErrFull):
		return failure(unsent), nil
	case errors.Is(err, errLost), errors.Is(err, turn.ErrNoCall):
		return lost(), nil
	case err != nil:
		return failure(refused(a.refusalOf(err)) + a.restoreCaveat()), nil
	}
	if call.Repeat = repeat; call.Settlement != nil {
		a.endTurn(context.WithoutCancel(ctx), call.Turn)
	}
	var asked struct {
		Page int `json:"page"`
	}
	if request.Params.Name == waitTool && api.Unmarshal(args, &asked) != nil {
		return failure("page must be a whole number."), nil
	}
	if s := call.Settlement; s != nil && s.Outcome == onceward.NotStarted {
		s.Message = api.TextOf(s.Message.String() + a.restoreCaveat())
	}
	page, err := render.Call(call, render.Options{Page: asked.Page, HasTools: true})
	if err != nil {
		return failure(refused(a.refusalOf(err))), nil
	}
	return resultOf(call, page, asked.Page > 0)
}

func (a agent) begin(ctx context.Context, params *sdk.CallToolParamsRaw, args api.JSON) (api.Call, error) {
	if err := api.CheckArgs(args); err != nil {
		return api.Call{}, err
	}
	name := params.Name
	if name != waitTool && name != stopTool {
		if err := a.checkNotLost(ctx, params, args); err != nil {
			return api.Call{}, err
		}
		return a.submit(ctx, name, args)
	}
	var handle struct {
		Call string `json:"call"`
	}
	if api.Unmarshal(args, &handle) != nil || handle.Call == "" {
		return api.Call{}, onceward.Refuse(onceward.CodeInvalid, "call must be the id of a call, from an earlier answer")
	}
	if name == stopTool {
		return a.Commands.StopCall(ctx, a.who, handle.Call, a.share)
	}
	return a.Calls.Call(ctx, a.who, handle.Call, queries.Wait{Quota: a.share})
}

// await returns the call as last seen: when it settles, the inline time is up, the client leaves or the node drains.
// It fails only if the call has a result that there is no memory for.
func (a agent) await(ctx context.Context, request *sdk.CallToolRequest, call api.Call) (api.Call, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.request, cancel)()
	end, token := time.Now().Add(a.Inline), request.Params.GetProgressToken()
	for step := 1.0; call.Settlement == nil; step++ {
		if token != nil {
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: step, Message: "The call " + render.Standing(call) + "."}) // it is only a hint
		}
		left := onceward.MillisOf(time.Until(end))
		select {
		case <-a.Draining:
			return call, nil
		default:
		}
		if left <= 0 {
			break
		}
		next, err := a.Calls.Call(ctx, a.who, call.ID, queries.Wait{For: min(left, progressEvery), While: call.State, Quota: a.share, Ticket: a.ticket})
		if errors.Is(err, quota.ErrFull) {
			return call, err
		} else if err != nil {
			break // the handle is still good
		}
		call = next
	}
	return call, nil
}

// toolArgs returns valid arguments as they were written, less those of Onceward's that the tool does not declare too.
func toolArgs(args api.JSON, tool api.Tool) api.JSON {
	declared := schemaOf(tool).properties
	return api.WithoutMembers(args, func(name string, _ api.JSON) bool {
		return (name == keyArg || name == desktopArg) && declared[name] == nil
	})
}
