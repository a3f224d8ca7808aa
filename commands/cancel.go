package commands

import (
	"context"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
)

// NoteCancelsDelivered records which cancels of an inbox its device has now pulled, where a slot
// depends on that. If that fails, the slot stays held, and the next pull tries again.
func (c *Calls) NoteCancelsDelivered(ctx context.Context, who access.Caller, inbox api.Inbox) {
	for _, item := range inbox.Items {
		if item.Kind != api.ItemCancel {
			continue
		}
		if call, found := c.View.Call(item.ToolCallID); found && call.AwaitsCancelDelivery() {
			_, _ = c.Turns.execute(ctx, who, call.TurnID(), turnCommand{Command: turn.DeliverCancel{Key: call.Key}, cause: "pull"})
		}
	}
}
