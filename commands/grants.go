package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/projections/live"
)

// Grants are the use cases of remembered answers. Calls.AnswerApproval makes them.
type Grants struct {
	Withdrawals eventlog.Repository[access.Withdrawal]
	View        *live.View
}

// Withdraw forgets a remembered answer, so that the calls it covered ask again.
func (g *Grants) Withdraw(ctx context.Context, who access.Caller, id string) error {
	if err := who.May(access.Decide); err != nil {
		return err
	}
	grant, found := g.View.Grant(id)
	if !found || !who.Reaches(grant.Scope.User) {
		return onceward.Refuse(onceward.CodeNotFound, "no such grant")
	}
	return g.withdraw(ctx, who, grant, "withdraw_grant")
}

func (g *Grants) withdraw(ctx context.Context, who access.Caller, grant access.Grant, cause string) error {
	_, err := g.Withdrawals.Execute(ctx, grant.ID, command(who, cause, func(w access.Withdrawal, _ onceward.Instant) ([]events.Data, error) {
		return w.Withdraw(grant.Scope.User)
	}))
	return err
}

// scopeOf returns the narrowest scope that covers a call. For the terminal that is
// all of its arguments: command, directory, and anything else that a desktop might read.
func (c *Calls) scopeOf(opened *events.TurnOpened, call *events.CallSubmitted, args api.JSON) events.Scope {
	scope := events.Scope{User: opened.User, Device: opened.Device, Tool: call.Tool, Fallback: call.Fallback, Chat: opened.Chat}
	if call.Tool == onceward.TerminalTool {
		scope.Command = c.Vault.Hash("command " + api.Canonical(args))
	}
	return scope
}

// grantBoundTo returns the grant that covers an open call of that scope which its device assessed so, or nil.
func (c *Calls) grantBoundTo(turnID string, call *turn.Call, scope events.Scope, assessed events.Hash) *events.Grant {
	open, found := c.View.Call(onceward.CallID(turnID, call.Key))
	if !found {
		return nil
	}
	for _, grant := range c.View.GrantsFor(scope, open.Grantee) {
		if grant.AssessedScope() == assessed {
			return &grant.Grant
		}
	}
	return nil
}
