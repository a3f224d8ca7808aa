package commands

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/projections/live"
)

// StopTurn settles every open call of a turn and refuses new ones. It never waits for a device.
func (c *Calls) StopTurn(ctx context.Context, who access.Caller, id string) (api.Turn, error) {
	if err := cmp.Or(who.May(access.Stop), onceward.TurnIDs.Check(id)); err != nil {
		return api.Turn{}, err
	}
	var stopped turn.Turn
	stop := func() error {
		result, err := c.Turns.execute(ctx, who, id, turnCommand{Command: turn.Stop{Owner: who.Owner()}, cause: "stop"})
		stopped = result.State
		return err
	}
	switch t, err := c.Read.LoadTurn(ctx, who, id); {
	case err == nil && t.Opened != nil:
		err = c.endingSandboxGrants(ctx, who, t.Opened.User, t.Opened.Chat, stop)
		return queries.ShowTurn(id, stopped), err
	case err != nil && (who.Role == onceward.RoleSession || onceward.CodeOf(err) != onceward.CodeNotFound):
		return api.Turn{}, err // a turn that is not open yet is not known to be a session's user's
	default:
		err = stop()
		return queries.ShowTurn(id, stopped), err
	}
}

// StopChat is StopTurn for each turn of a user's chat that has anything open or running.
func (c *Calls) StopChat(ctx context.Context, who access.Caller, user, chat string) (api.Stopped, error) {
	if err := onceward.ChatIDs.Check(chat); err != nil {
		return api.Stopped{}, err
	}
	return c.stopAll(ctx, who, cmp.Or(user, who.User), chat)
}

// StopUser is StopChat for all of a user's chats.
func (c *Calls) StopUser(ctx context.Context, who access.Caller, user string) (api.Stopped, error) {
	return c.stopAll(ctx, who, user, "")
}

// stopAll covers every chat if chat is empty. An agent key stops only its own turns.
func (c *Calls) stopAll(ctx context.Context, who access.Caller, user, chat string) (stopped api.Stopped, err error) {
	if err := cmp.Or(who.May(access.Stop), onceward.CheckOpaque("user", user)); err != nil {
		return stopped, err
	}
	if !who.Reaches(user) {
		return stopped, onceward.Refuse(onceward.CodeNotFound, "no such user")
	}
	covers := func(t *events.TurnOpened) bool { return (chat == "" || t.Chat == chat) && who.Sees(t) }
	stopped.Turns = c.Turns.stoppable(user, covers)
	stop := func() error {
		return c.Turns.executeOnEach(ctx, who, stopped.Turns, turnCommand{Command: turn.Stop{}, cause: "stop"})
	}
	if err := c.endingSandboxGrants(ctx, who, user, chat, stop); err != nil {
		return api.Stopped{}, err
	}
	for _, call := range c.View.Unconfirmed(user, func(call *live.Call) bool { return covers(call.Turn) }) {
		stopped.Unconfirmed = append(stopped.Unconfirmed, call.ID)
	}
	return stopped, nil
}

// StopCall settles one call, and leaves its turn open.
func (c *Calls) StopCall(ctx context.Context, who access.Caller, id string, share *quota.Share) (api.Call, error) {
	if err := who.May(access.Stop); err != nil {
		return api.Call{}, err
	}
	call, turnID, err := c.Read.LoadCall(ctx, who, id)
	if err != nil {
		return api.Call{}, err
	}
	result, err := c.Turns.execute(ctx, who, turnID, turnCommand{Command: turn.StopCall{Key: call.Key}, cause: "stop"})
	if err != nil {
		return api.Call{}, err
	}
	return c.Read.ShowCall(ctx, turnID, result.State.Call(call.Key), share)
}

// EndTurn closes a turn that is done, settling any call that is still open.
func (c *Calls) EndTurn(ctx context.Context, who access.Caller, id string) (api.Turn, error) {
	if err := who.May(access.Submit); err != nil {
		return api.Turn{}, err
	}
	if _, err := c.Read.LoadTurn(ctx, who, id); err != nil {
		return api.Turn{}, err
	}
	result, err := c.Turns.execute(ctx, who, id, ending(onceward.TurnEnded))
	if err != nil {
		return api.Turn{}, err
	}
	return queries.ShowTurn(id, result.State), nil
}
