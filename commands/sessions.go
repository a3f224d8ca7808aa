package commands

import (
	"cmp"
	"context"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
)

const (
	maxTokenBytes = 4096
	maxSessionTTL = 10 * 365 * 24 * onceward.Hour
)

// OpenSession signs a user in, under the backend's own token or a new one.
func (c *Credentials) OpenSession(ctx context.Context, who access.Caller, request api.OpenSession) (api.Session, error) {
	if err := cmp.Or(who.May(access.SignUsersIn), checkSession(request)); err != nil {
		return api.Session{}, err
	}
	return c.openSession(ctx, who, "open_session", request)
}

func (c *Credentials) openSession(ctx context.Context, who access.Caller, cause string, request api.OpenSession) (api.Session, error) {
	token := cmp.Or(request.Token, auth.NewSessionToken())
	id, hash := auth.Identify(c.Vault, token)
	if _, isKey := c.View.Key(id); isKey {
		return api.Session{}, onceward.Refuse(onceward.CodeMismatch, "the token is a key; never hand a key to a desktop")
	}
	if _, revoked := c.View.RevokedSession(id); revoked { // its own stream may not say so yet
		return api.Session{}, access.ErrRevokedToken
	}
	opened := &events.SessionOpened{Token: hash, User: request.User, Executor: request.Executor == nil || *request.Executor}
	if request.TTL != nil {
		opened.TTL = *request.TTL
	}
	result, err := c.Sessions.Execute(ctx, id, command(who, cause, func(s access.Session, _ onceward.Instant) ([]events.Data, error) {
		return s.Open(opened)
	}))
	if err != nil {
		return api.Session{}, err
	}
	return api.Session{ID: id, User: request.User, Token: token, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// EndSession signs a user out. The session's device stays registered, for a new session to take over.
func (c *Credentials) EndSession(ctx context.Context, who access.Caller, id string) error {
	if err := who.May(access.SignOut); err != nil {
		return err
	}
	if !auth.IsID(id) {
		return access.ErrNoSession
	}
	_, err := c.Sessions.Execute(ctx, id, command(who, "end_session", func(s access.Session, _ onceward.Instant) ([]events.Data, error) {
		return s.End(who.Principal)
	}))
	return err
}

// revokeSession writes to a session's own stream that the revocation of a device has barred it.
func (c *Credentials) revokeSession(ctx context.Context, id string) ([]events.Data, error) {
	device, pending := c.View.RevokedSession(id)
	if !pending {
		return nil, nil
	}
	return eventsOf(c.Sessions.Execute(ctx, id, command(access.Server(), "revoke_device", func(s access.Session, _ onceward.Instant) ([]events.Data, error) {
		return s.Revoke(device)
	})))
}

func checkSession(request api.OpenSession) error {
	switch {
	case len(request.Token) > maxTokenBytes || strings.ContainsFunc(request.Token, func(c rune) bool { return c <= ' ' || c > '~' }):
		return onceward.Refuse(onceward.CodeInvalid, "token must be at most %d printable ASCII characters, without spaces", maxTokenBytes)
	case request.TTL != nil && (*request.TTL < 1 || *request.TTL > maxSessionTTL):
		return onceward.Refuse(onceward.CodeInvalid, "ttlMs must be from 1 ms to 10 years")
	default:
		return onceward.CheckOpaque("user", request.User)
	}
}
