package queries

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/live"
)

// Access reads keys and remembered answers.
type Access struct {
	View  *live.View
	Vault *content.Vault
}

// Keys lists the keys that are not revoked.
func (a *Access) Keys(_ context.Context, who access.Caller, paging api.Paging) (api.Page[api.Key], error) {
	if err := who.May(access.Administer); err != nil {
		return api.Page[api.Key]{}, err
	}
	return pageOf(a.View.ListKeys(), paging, func(id string, key access.Key) (api.Key, error) { return ShowKey(id, key), nil })
}

// ShowKey returns a key without its secret.
func ShowKey(id string, key access.Key) api.Key {
	return api.Key{ID: id, Role: key.Role, User: key.User, CreatedAt: key.CreatedAt.Time()}
}

// Grants lists a user's remembered answers, or all that who may know of if user is empty.
func (a *Access) Grants(ctx context.Context, who access.Caller, user string, paging api.Paging) (api.Page[api.Grant], error) {
	user, reachable := userFor(who, user)
	if err := who.May(access.ReviewGrants); err != nil || !reachable {
		return api.Page[api.Grant]{}, err
	}
	return pageOf(a.View.ListGrants(user), paging, func(id string, grant access.Grant) (api.Grant, error) {
		scope := grant.Scope
		shown := api.Grant{
			ID: id, User: scope.User, DeviceID: scope.Device, Tool: scope.Tool, ChatID: scope.Chat, Fallback: scope.Fallback,
			ExactCommand: scope.Command != events.Hash{}, Call: grant.Call, CreatedAt: grant.CreatedAt.Time(),
			Role: grant.Grantee.Role, Agent: grant.Grantee.Agent,
		}
		turnID, key := onceward.SplitCallID(grant.Call)
		assessment, err := openAssessment(ctx, a.Vault, content.Place{User: scope.User, Stream: events.Turns.Stream(turnID), Call: key}, grant.Assessed)
		if assessment != nil {
			shown.Covers = assessment.Covers
		}
		return shown, err
	})
}
