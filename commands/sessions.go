package commands

import (
	"cmp"
	"context"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

const (
	maxTokenBytes = 4096
	maxSessionTTL = 10 * 365 * 24 * onceward.Hour
)

// OpenSession signs a user in, under the backend's own token or a new one.
func (b *Broker) OpenSession(ctx context.Context, who Caller, request api.OpenSession) (api.Session, error) {
	if err := cmp.Or(who.May(access.SignIn), checkSession(request)); err != nil {
		return api.Session{}, err
	}
	return b.openSession(ctx, who, "open_session", request)
}

func (b *Broker) openSession(ctx context.Context, who Caller, cause string, request api.OpenSession) (api.Session, error) {
	token := cmp.Or(request.Token, newSessionToken())
	id, hash := b.identify(token)
	if _, isKey := b.view.Key(id); isKey {
		return api.Session{}, onceward.Refuse(onceward.CodeMismatch, "the token is a key; never hand a key to a desktop")
	}
	opened := &events.SessionOpened{Token: hash, User: request.User, Executor: request.Executor == nil || *request.Executor}
	if request.TTL != nil {
		opened.TTL = *request.TTL
	}
	result, err := b.sessions.Execute(ctx, id, command(who, cause, func(s access.Session, _ onceward.Instant) ([]events.Data, error) {
		return s.Open(opened)
	}))
	if err != nil {
		return api.Session{}, err
	}
	return api.Session{ID: id, User: request.User, Token: token, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// EndSession signs a user out. The session's device stays registered, for a new session to take over.
func (b *Broker) EndSession(ctx context.Context, who Caller, id string) error {
	if err := who.May(access.SignOut); err != nil {
		return err
	}
	if !isID(id) {
		return access.ErrNoSession
	}
	_, err := b.sessions.Execute(ctx, id, command(who, "end_session", func(s access.Session, _ onceward.Instant) ([]events.Data, error) {
		return s.End(who)
	}))
	return err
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
