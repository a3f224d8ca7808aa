package commands

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// CreateKey makes a key. Only this answer holds its secret.
func (b *Broker) CreateKey(ctx context.Context, who Caller, request api.CreateKey) (api.Key, error) {
	if err := cmp.Or(who.May(access.Administer), checkOptional("user", request.User)); err != nil {
		return api.Key{}, err
	}
	return b.addKey(ctx, who, request, NewKey())
}

// AdoptAdminKey makes secret an admin key, unless it is a key already or was revoked.
func (b *Broker) AdoptAdminKey(ctx context.Context, secret string) error {
	_, err := b.addKey(ctx, access.Server(), api.CreateKey{Role: onceward.RoleAdmin}, secret)
	return err
}

func (b *Broker) addKey(ctx context.Context, who Caller, request api.CreateKey, secret string) (api.Key, error) {
	id, hash := b.identify(secret)
	result, err := b.keys.Execute(ctx, id, command(who, "create_key", func(k access.Key, _ onceward.Instant) ([]events.Data, error) {
		return k.Create(&events.KeyCreated{Secret: hash, Role: request.Role, User: request.User})
	}))
	if err != nil {
		return api.Key{}, err
	}
	key := showKey(id, result.State)
	key.Secret = secret
	return key, nil
}

// Keys lists the keys that are not revoked.
func (b *Broker) Keys(_ context.Context, who Caller, paging api.Paging) (api.Page[api.Key], error) {
	if err := who.May(access.Administer); err != nil {
		return api.Page[api.Key]{}, err
	}
	return pageOf(b.view.ListKeys(), paging, func(id string, key access.Key) (api.Key, error) { return showKey(id, key), nil })
}

// RevokeKey bars a key for good. A key cannot revoke itself, so that one admin key always remains.
func (b *Broker) RevokeKey(ctx context.Context, who Caller, id string) error {
	switch err := who.May(access.Administer); {
	case err != nil:
		return err
	case !isID(id):
		return access.ErrNoKey
	case id == who.ID:
		return onceward.Refuse(onceward.CodeForbidden, "a key cannot revoke itself; create another admin key, and revoke with that")
	}
	_, err := b.keys.Execute(ctx, id, command(who, "revoke_key", func(k access.Key, _ onceward.Instant) ([]events.Data, error) {
		return k.Revoke()
	}))
	return err
}

func showKey(id string, key access.Key) api.Key {
	return api.Key{ID: id, Role: key.Role, User: key.User, CreatedAt: key.CreatedAt.Time()}
}

func checkOptional(name, id string) error {
	if id == "" {
		return nil
	}
	return onceward.CheckOpaque(name, id)
}
