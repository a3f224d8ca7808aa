package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// Grants lists a user's remembered answers, or all that who may know of if user is empty.
func (b *Broker) Grants(_ context.Context, who Caller, user string, paging api.Paging) (api.Page[api.Grant], error) {
	action := access.Read
	if who.Role == onceward.RoleAgent { // it must not learn what would run unasked
		action = access.Decide
	}
	user, reachable := userFor(who, user)
	if err := who.May(action); err != nil || !reachable {
		return api.Page[api.Grant]{}, err
	}
	return pageOf(b.view.ListGrants(user), paging, func(id string, grant access.Grant) (api.Grant, error) {
		scope := grant.Scope
		return api.Grant{
			ID: id, User: scope.User, DeviceID: scope.Device, Tool: scope.Tool, ChatID: scope.Chat, Fallback: scope.Fallback,
			ExactCommand: scope.Command != events.Hash{}, Call: grant.Call, CreatedAt: grant.CreatedAt.Time(),
		}, nil
	})
}

// WithdrawGrant forgets a remembered answer, so that the calls it covered ask again.
func (b *Broker) WithdrawGrant(ctx context.Context, who Caller, id string) error {
	if err := who.May(access.Decide); err != nil {
		return err
	}
	if grant, found := b.view.Grant(id); !found || !who.Reaches(grant.Scope.User) {
		return onceward.Refuse(onceward.CodeNotFound, "no such grant")
	}
	_, err := b.withdrawals.Execute(ctx, id, command(who, "withdraw_grant", func(w access.Withdrawal, _ onceward.Instant) ([]events.Data, error) {
		return w.Withdraw()
	}))
	return err
}

// scopeOf returns the narrowest scope that covers a call. For the terminal that is
// all of its arguments: command, directory, and anything else that a desktop might read.
func (b *Broker) scopeOf(opened *events.TurnOpened, call *events.CallSubmitted, args api.JSON) events.Scope {
	scope := events.Scope{User: opened.User, Device: opened.Device, Tool: call.Tool, Fallback: call.Fallback, Chat: opened.Chat}
	if call.Tool == onceward.TerminalTool {
		scope.Command = b.vault.Hash("command " + api.Canonical(args))
	}
	return scope
}
