package commands

import (
	"context"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/projections/live"
)

// lineUp marks the new calls that must wait for an earlier one of their chat. Call unlock once they are
// committed: two submits that each looked before the other's commit would both find nothing ahead.
// Submits on different nodes can still do so, but neither is then earlier than the other.
func (c *Calls) lineUp(ctx context.Context, opened *events.TurnOpened, submissions []turn.Submission) (unlock func(), err error) {
	var ordered []*events.CallSubmitted
	onlyReads := true
	for _, s := range submissions {
		if s.Repeats == nil && s.Call.Order != "" {
			ordered, onlyReads = append(ordered, s.Call), onlyReads && s.Call.Order == events.OrderRead
		}
	}
	if len(ordered) == 0 {
		return func() {}, nil
	}
	chat := live.ChatOf(opened)
	if unlock, err = c.chats.Lock(ctx, chat, onlyReads); err != nil {
		return nil, err
	}
	now := c.Clock.Now()
	lineup := c.View.LineupOf(chat, now.Add(-turn.Together))
	for _, call := range ordered {
		call.Behind = lineup.BlockerOf(call.Order, now) != turn.Nothing
		lineup.Add(&turn.Call{CallSubmitted: call, SubmittedAt: now})
	}
	return unlock, nil
}

// followOrder tells a held call's turn what the live view has found to hold it up.
func (c *Calls) followOrder(ctx context.Context, id string) (eventlog.Result[turn.Turn], error) {
	blocker, isNew := c.View.NewBlocker(id)
	call, found := c.View.Call(id)
	if !isNew || !found {
		return eventlog.Result[turn.Turn]{}, nil
	}
	return c.Turns.execute(ctx, access.Server(), call.TurnID(), turnCommand{
		Command: turn.Follow{Key: call.Key, Blocker: blocker}, cause: "order", offline: c.Presence.IsOffline(ctx, call.Turn.Device),
	})
}
