package commands

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// StopTurn settles every open call of a turn and refuses new ones. It never waits for a device.
func (b *Broker) StopTurn(ctx context.Context, who Caller, id string) (api.Turn, error) {
	if err := cmp.Or(who.May(access.Stop), onceward.TurnIDs.Check(id)); err != nil {
		return api.Turn{}, err
	}
	if who.Role == onceward.RoleSession { // a turn that is not open yet is not known to be its user's
		if _, err := b.loadTurn(ctx, who, id); err != nil {
			return api.Turn{}, err
		}
	}
	result, err := b.onTurn(ctx, who, id, turnCommand{Command: turn.Stop{Owner: who.Owner()}, cause: "stop"})
	if err != nil {
		return api.Turn{}, err
	}
	return showTurn(id, result.State), nil
}

// StopCall settles one call, and leaves its turn open.
func (b *Broker) StopCall(ctx context.Context, who Caller, id string) (api.Call, error) {
	if err := who.May(access.Stop); err != nil {
		return api.Call{}, err
	}
	call, turnID, err := b.LoadCall(ctx, who, id)
	if err != nil {
		return api.Call{}, err
	}
	result, err := b.onTurn(ctx, who, turnID, turnCommand{Command: turn.StopCall{Key: call.Key}, cause: "stop"})
	if err != nil {
		return api.Call{}, err
	}
	return b.ShowCall(ctx, turnID, result.State.Call(call.Key))
}

// EndTurn closes a turn that is done, settling any call that is still open.
func (b *Broker) EndTurn(ctx context.Context, who Caller, id string) (api.Turn, error) {
	if err := who.May(access.Submit); err != nil {
		return api.Turn{}, err
	}
	if _, err := b.loadTurn(ctx, who, id); err != nil {
		return api.Turn{}, err
	}
	result, err := b.onTurn(ctx, who, id, ending(onceward.TurnEnded))
	if err != nil {
		return api.Turn{}, err
	}
	return showTurn(id, result.State), nil
}

// EndRestored ends every open turn of a store that was restored from a backup.
// It must finish before RunDeadlines starts, which would call an offered call not started.
func (b *Broker) EndRestored(ctx context.Context) error {
	return b.endTurns(ctx, access.Server(), "", onceward.Restored, func(*events.TurnOpened) bool { return true })
}

// endTurns ends the matching open turns of a user, or of everyone if user is empty.
func (b *Broker) endTurns(ctx context.Context, who Caller, user string, reason onceward.Reason, match func(*events.TurnOpened) bool) error {
	var together errgroup.Group
	together.SetLimit(maxTasks)
	for _, open := range b.view.ListTurns(user) {
		if match(open.Value) {
			together.Go(func() error {
				_, err := b.onTurn(ctx, who, open.ID, ending(reason))
				return err
			})
		}
	}
	return together.Wait()
}

func ending(reason onceward.Reason) turnCommand {
	return turnCommand{Command: turn.End{Reason: reason}, cause: "end_turn"}
}
