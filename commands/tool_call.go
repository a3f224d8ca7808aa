package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
	"github.com/onceward/onceward/internal/toolset"
)

// toolWait is how long a model's wait for a call lasts. It is under the idle timeout of common proxies.
const toolWait = 25 * onceward.Second

// SubmitToolCall submits a call as a model made it, and returns its first progress. A mistake of the
// model's is no error, but a result for the model to read. Only the quota and the ticket of wait count.
func (c *Calls) SubmitToolCall(ctx context.Context, who access.Caller, turnID string, request api.ToolCall, wait queries.Wait) (api.Progress, error) {
	key, badID := keyOfToolCall(request.ID)
	if err := cmp.Or(who.May(access.Submit), badID); err != nil {
		return api.Progress{}, err
	}
	t, err := c.Read.LoadTurn(ctx, who, turnID)
	if err != nil {
		return api.Progress{}, err
	}
	if err := api.CheckArgs(request.Input); err != nil {
		return mistake(err)
	}
	if toolset.IsHandleTool(request.Name) {
		return c.waitOrStop(ctx, who, t.Opened.User, request, wait)
	}
	id, seen := onceward.CallID(turnID, key), queries.Seen{ForModel: true, Repeat: t.Call(key) != nil}
	tool, args, err := c.resolveToolCall(ctx, who, t.Opened.Device, request)
	switch {
	case err == nil:
		_, err = c.Submit(ctx, who, turnID, api.Submit{
			Key: key, Tool: tool, Args: args, Approval: request.Approval, Slot: request.Slot, Timeout: request.Timeout,
			Parallel: request.Parallel, WhenOffline: request.WhenOffline, Lease: request.Lease,
		}, queries.Wait{Ticket: wait.Ticket})
		if refusal, ok := errors.AsType[*onceward.Refusal](err); ok && refusal.Code == onceward.CodeMismatch {
			// The refusal's own advice, a new key, would have a resumed model run the call a second time.
			return resultOfError(fmt.Sprintf("This tool call's id already names the call %q, which has other arguments or terms. "+
				"Nothing new was started, and that call may have run. Read it with %s before you repeat anything.", id, render.WaitTool)), nil
		} else if err != nil {
			return api.Progress{}, err
		}
	case !seen.Repeat: // otherwise the tool has gone since the call was made, and the call stands
		return mistake(err)
	}
	return c.Read.Progress(ctx, who, id, seen, wait)
}

// StopToolCall is StopCall by the id that the model gave the call.
func (c *Calls) StopToolCall(ctx context.Context, who access.Caller, turnID string, ref api.ToolCallRef, share *quota.Share) (api.Call, error) {
	key, err := keyOfToolCall(ref.ID)
	if err = cmp.Or(err, onceward.TurnIDs.Check(turnID)); err != nil {
		return api.Call{}, err
	}
	return c.StopCall(ctx, who, onceward.CallID(turnID, key), share)
}

// keyOfToolCall returns the id itself if it can be a key, and otherwise its hash.
func keyOfToolCall(id string) (string, error) {
	const hashed = "sha256:"
	switch {
	case id == "" || len(id) > api.MaxToolCallIDBytes:
		return "", onceward.Refuse(onceward.CodeInvalid, "id must be the model's id of the tool call, of 1 to %d bytes", api.MaxToolCallIDBytes)
	case onceward.CallKeys.Check(id) == nil && !strings.HasPrefix(id, hashed):
		return id, nil
	default:
		return fmt.Sprintf("%s%x", hashed, sha256.Sum256([]byte(id))), nil
	}
}

func (c *Calls) resolveToolCall(ctx context.Context, who access.Caller, deviceID string, request api.ToolCall) (tool string, args api.JSON, err error) {
	d, err := c.Devices.Device(ctx, who, deviceID)
	if err != nil {
		return "", nil, err
	}
	return toolset.FromModel(d.Tools, request.Name, request.Input)
}

// waitOrStop reaches only the calls of the turn's user: a backend's key reaches everyone's, and the model chose the id.
func (c *Calls) waitOrStop(ctx context.Context, who access.Caller, user string, request api.ToolCall, wait queries.Wait) (api.Progress, error) {
	asked, err := toolset.HandleOf(request.Input)
	if err != nil {
		return mistake(err)
	}
	if wait.For = toolWait; asked.Page > 0 {
		wait.For = 0
	} else if asked.Wait != nil {
		wait.For = min(*asked.Wait, toolWait)
	}
	known, _, err := c.Read.LoadCall(ctx, who, asked.Call)
	if errors.Is(err, turn.ErrNoCall) || err == nil && known.Turn.User != user {
		return resultOfError("There is no call of that id. If one was made, it is not known whether it took effect."), nil
	} else if err != nil {
		return api.Progress{}, err
	}
	var call api.Call
	if request.Name == render.StopTool {
		call, err = c.StopCall(ctx, who, asked.Call, wait.Quota)
	} else {
		call, err = c.Read.Call(ctx, who, asked.Call, wait)
	}
	if err != nil {
		return api.Progress{}, err
	}
	rendering, err := c.Read.Render(ctx, who, call, render.Options{Page: asked.Page, From: asked.From, HasTools: true}, nil)
	if err != nil {
		return mistake(err)
	}
	return api.Progress{Call: &call, Result: &rendering.Content}, nil
}

// mistake turns a refusal into a result for the model, and passes any other error on.
func mistake(err error) (api.Progress, error) {
	if refusal, ok := errors.AsType[*onceward.Refusal](err); ok && refusal.Code != onceward.CodeUnavailable {
		return resultOfError("The request was refused: " + refusal.Message + "."), nil
	}
	return api.Progress{}, err
}

func resultOfError(text string) api.Progress {
	return api.Progress{Result: &api.Content{State: onceward.Settled, IsError: true, Blocks: []api.Block{api.TextBlock(text)}, Page: 1, Pages: 1}}
}
