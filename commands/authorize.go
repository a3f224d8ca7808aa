package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
)

// Authorize makes the agent key that a person has consented to give an OAuth client. It has no
// secret: the client's access tokens name it. An id works once; a second use revokes the key.
func (c *Credentials) Authorize(ctx context.Context, person access.Caller, id, name string) error {
	if err := person.MayConnectAgents(); err != nil {
		return err
	}
	signIn, found := c.View.SignIn(person.ID)
	if !found {
		return auth.ErrNoCredential
	}
	name, _ = api.CutUnits(name, maxKeyNameUnits)
	result, err := c.putKey(ctx, person, id, &events.KeyCreated{Role: onceward.RoleAgent, User: person.User, Session: signIn.Session}, name)
	if err == nil && len(result.Events) == 0 {
		return cmp.Or(c.revokeKey(ctx, access.Server(), id), access.ErrReplayed)
	}
	return err
}

// RefreshAuthorization uses up an agent's refresh token of that generation. A second
// use, unless it falls within access.RefreshGrace, revokes the agent's key.
func (c *Credentials) RefreshAuthorization(ctx context.Context, agent access.Caller, generation int) error {
	_, err := c.Authorizations.Execute(ctx, agent.ID, command(agent, "refresh", func(a access.Authorization, now onceward.Instant) ([]events.Data, error) {
		return a.Refresh(agent.User, generation, now)
	}))
	if errors.Is(err, access.ErrReplayed) {
		return cmp.Or(c.revokeKey(ctx, access.Server(), agent.ID), err)
	}
	return err
}

// EndAuthorization revokes an agent's key at its own client's request.
func (c *Credentials) EndAuthorization(ctx context.Context, agent access.Caller) error {
	return c.revokeKey(ctx, agent, agent.ID)
}
