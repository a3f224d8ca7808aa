package commands

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

const maxKeyNameUnits = 128

// Credentials are the use cases that make and end keys, sessions, pairing codes and sign-ins.
type Credentials struct {
	Keys     eventlog.Repository[access.Key]
	Sessions eventlog.Repository[access.Session]
	Pairings eventlog.Repository[access.Pairing]
	SignIns  eventlog.Repository[access.SignIn]
	// Authorizations have the ids of their agent keys.
	Authorizations eventlog.Repository[access.Authorization]
	Turns          *Turns
	// CatchUp returns once the view holds all that any node has acknowledged.
	CatchUp func(context.Context) error
	View    *live.View
	Vault   *content.Vault
}

// CreateKey makes a key: for a backend, only an agent key. Only this answer holds its secret.
func (c *Credentials) CreateKey(ctx context.Context, who access.Caller, request api.CreateKey) (api.Key, error) {
	if err := cmp.Or(who.May(access.MakeKeys), checkOptional("user", request.User), checkUnits("name", request.Name, 0, maxKeyNameUnits)); err != nil {
		return api.Key{}, err
	}
	if who.Role != onceward.RoleAdmin && request.Role != onceward.RoleAgent {
		return api.Key{}, onceward.Refuse(onceward.CodeForbidden, "the role %s may make only agent keys", who.Role)
	}
	return c.addKey(ctx, who, request, auth.NewKey())
}

// AdoptAdminKey makes secret an admin key, unless it is a key already or was revoked.
func (c *Credentials) AdoptAdminKey(ctx context.Context, secret string) error {
	_, err := c.addKey(ctx, access.Server(), api.CreateKey{Role: onceward.RoleAdmin}, secret)
	return err
}

func (c *Credentials) addKey(ctx context.Context, who access.Caller, request api.CreateKey, secret string) (api.Key, error) {
	id, hash := auth.Identify(c.Vault, secret)
	result, err := c.putKey(ctx, who, id, &events.KeyCreated{Secret: hash, Role: request.Role, User: request.User}, request.Name)
	if err != nil {
		return api.Key{}, err
	}
	key := queries.ShowKey(id, result.State)
	key.Name, key.Secret = request.Name, secret
	return key, nil
}

func (c *Credentials) putKey(ctx context.Context, who access.Caller, id string, created *events.KeyCreated, name string) (eventlog.Result[access.Key], error) {
	var payloads []store.Payload
	if name != "" {
		ref, payload := c.Vault.Seal(content.OfKey(id, created.User), []byte(name))
		created.Name, payloads = ref, []store.Payload{payload}
	}
	return c.Keys.Execute(ctx, id, command(who, "create_key", func(k access.Key, _ onceward.Instant) ([]events.Data, error) {
		return k.Create(created)
	}, payloads...))
}

// RevokeKey bars a key for good, and stops the turns that it owns. A key cannot
// revoke itself, so that one admin key always remains. A backend can revoke only agent keys, and a user only their own.
func (c *Credentials) RevokeKey(ctx context.Context, who access.Caller, id string) error {
	key, _ := c.View.Key(id)
	switch err := who.May(access.ManageKeys); {
	case err != nil:
		return err
	case !auth.IsID(id), !key.IsManagedBy(who.Principal):
		return access.ErrNoKey
	case id == who.ID:
		return onceward.Refuse(onceward.CodeForbidden, "a key cannot revoke itself; create another admin key, and revoke with that")
	}
	return c.revokeKey(ctx, who, id)
}

func (c *Credentials) revokeKey(ctx context.Context, who access.Caller, id string) error {
	if _, err := c.recordRevocation(ctx, who, id, "revoke_key"); err != nil {
		return err
	}
	// Deadlines stops any that a crash, or a race with their opening, leaves.
	owned := c.Turns.stoppable("", func(t *events.TurnOpened) bool { return t.Owner == id })
	return c.Turns.executeOnEach(ctx, who, owned, stopRevoked())
}

func (c *Credentials) recordRevocation(ctx context.Context, who access.Caller, id, cause string) ([]events.Data, error) {
	return eventsOf(c.Keys.Execute(ctx, id, command(who, cause, func(k access.Key, _ onceward.Instant) ([]events.Data, error) {
		return k.Revoke()
	})))
}
