package queries

import (
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Access reads keys, sign-ins and remembered answers.
type Access struct {
	View  *live.View
	Vault *content.Vault
	Clock store.Clock
}

// Keys lists the keys that are not revoked: for a backend only agent keys, and for a user only their own.
func (a *Access) Keys(ctx context.Context, who access.Caller, paging api.Paging) (api.Page[api.Key], error) {
	if err := who.May(access.ManageKeys); err != nil {
		return api.Page[api.Key]{}, err
	}
	keys := slices.DeleteFunc(a.View.ListKeys(), func(e live.Entry[access.Key]) bool { return !e.Value.IsManagedBy(who.Principal) })
	return pageOf(keys, paging, func(id string, key access.Key) (shown api.Key, err error) {
		shown = ShowKey(id, key)
		shown.Name, err = KeyName(ctx, a.View, a.Vault, id)
		return shown, err
	})
}

// KeyName returns the name of a key, or "" if it has none, that was erased, or the key is not in force.
func KeyName(ctx context.Context, view *live.View, vault *content.Vault, id string) (string, error) {
	key, _ := view.Key(id)
	name, err := content.UnlessErased(vault.Open(ctx, content.OfKey(id, key.User), key.Name))
	return string(name), err
}

// SignIns lists a user's sign-ins and unused links, or all that who may know of if user is empty, newest first.
func (a *Access) SignIns(_ context.Context, who access.Caller, user string, paging api.Paging) (api.Page[api.SignIn], error) {
	user, reachable := userFor(who, user)
	if err := who.May(access.ReviewSignIns); err != nil || !reachable {
		return api.Page[api.SignIn]{}, err
	}
	known := slices.DeleteFunc(a.View.ListSignIns(user), func(e live.Entry[access.SignIn]) bool {
		return !e.Value.IsKnownTo(who.Principal) || !e.Value.IsLive(a.Clock.Now())
	})
	return newestFirst(known, paging, access.SignIn.OpenedAt, func(id string, s access.SignIn) (api.SignIn, error) {
		return api.SignIn{ID: id, User: s.User, KeyID: s.Key, SessionID: s.Session, Link: s.Link, CreatedAt: s.OpenedAt().Time(), ExpiresAt: s.ExpiresAt.Time()}, nil
	})
}

// ShowKey returns a key without its secret or its name.
func ShowKey(id string, key access.Key) api.Key {
	return api.Key{ID: id, Role: key.Role, User: key.User, CreatedAt: key.CreatedAt.Time()}
}

// Grants lists a user's remembered answers, or all that who may know of if user is empty, newest first.
func (a *Access) Grants(ctx context.Context, who access.Caller, user string, paging api.Paging) (api.Page[api.Grant], error) {
	user, reachable := userFor(who, user)
	if err := who.May(access.ReviewGrants); err != nil || !reachable {
		return api.Page[api.Grant]{}, err
	}
	createdAt := func(grant access.Grant) onceward.Instant { return grant.CreatedAt }
	return newestFirst(a.View.ListGrants(user), paging, createdAt, func(_ string, grant access.Grant) (api.Grant, error) { return a.showGrant(ctx, grant) })
}

func (a *Access) showGrant(ctx context.Context, grant access.Grant) (api.Grant, error) {
	scope := grant.Scope
	shown := api.Grant{
		ID: grant.ID, User: scope.User, DeviceID: scope.Device, Tool: scope.Tool, ChatID: scope.Chat, Fallback: scope.Fallback,
		ExactCommand: scope.Command != events.Hash{}, Call: grant.Call, CreatedAt: grant.CreatedAt.Time(),
		Role: grant.Grantee.Role, Agent: grant.Grantee.Agent, Sandbox: scope.IsSandbox(),
	}
	var err error
	if shown.AgentName, err = KeyName(ctx, a.View, a.Vault, shown.Agent); err != nil {
		return shown, err
	}
	turnID, key := onceward.SplitCallID(grant.Call)
	place := content.Place{User: scope.User, Stream: events.Turns.Stream(turnID), Call: key}
	if shown.ExactCommand {
		args, err := content.UnlessErased(a.Vault.Open(ctx, place, grant.Args))
		if err != nil {
			return shown, err
		}
		var terminal api.TerminalArgs
		_ = api.Unmarshal(args, &terminal) // arguments of another shape have no command
		var cut bool
		if shown.Command, cut = api.CutUnits(terminal.Args.Command, onceward.MaxMessageUnits); cut {
			shown.Command += "…"
		}
	}
	assessment, err := openAssessment(ctx, a.Vault, place, grant.Assessed)
	switch {
	case shown.Sandbox && assessment != nil:
		shown.Covers, shown.Folder = "work in "+assessment.Sandbox.Folder+", in a sandbox", assessment.Sandbox.Folder
	case shown.Sandbox:
		shown.Covers = "work in a sandbox"
	case assessment != nil:
		shown.Covers, shown.Folder = assessment.Covers, assessment.Folder
	}
	return shown, err
}
