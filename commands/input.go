package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// checkInput refuses a call that would type into a call of another chat, device, user or agent.
// The desktop checks the chat too, but only the server knows who submitted each call.
func (c *Calls) checkInput(ctx context.Context, who access.Caller, turnID string, opened *events.TurnOpened, request api.Submit) error {
	if request.Tool != onceward.TerminalTool {
		return nil
	}
	input, isInput := api.TerminalInputOf(request.Args)
	if targetTurn, _ := onceward.SplitCallID(input.Call); !isInput || input.Call == "" || targetTurn == turnID {
		return nil
	}
	target, _, err := c.Read.LoadCall(ctx, who, input.Call)
	if err != nil && onceward.CodeOf(err) == "" {
		return err
	}
	if err != nil || target.Turn.Chat != opened.Chat || target.Turn.Device != opened.Device || target.Turn.User != opened.User || target.Turn.Owner != opened.Owner {
		return onceward.Refuse(onceward.CodeInvalid, "args.call must be the id of a call of the same chat, on the same device")
	}
	return nil
}
