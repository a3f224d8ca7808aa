package commands

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// CreateSignIn makes a code that signs one browser in to the console as the
// caller's key. It is a pairing whose user is that key, under a hash of its own,
// so that neither kind of code can be redeemed as the other.
func (b *Broker) CreateSignIn(ctx context.Context, who Caller) (api.Pairing, error) {
	if _, isKey := b.view.Key(who.ID); !isKey {
		return api.Pairing{}, onceward.Refuse(onceward.CodeForbidden, "only a key can sign in to the console")
	}
	code := rand.Text()
	result, err := b.pairings.Execute(ctx, b.signInID(code), command(who, "create_sign_in", func(p access.Pairing, _ onceward.Instant) ([]events.Data, error) {
		return p.Create(who.ID)
	}))
	if err != nil {
		return api.Pairing{}, err
	}
	return api.Pairing{Code: code, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// RedeemSignIn uses up a code from CreateSignIn, and returns who made it.
func (b *Broker) RedeemSignIn(ctx context.Context, code string) (Caller, error) {
	result, err := b.pairings.Execute(ctx, b.signInID(code), command(access.Server(), "sign_in", access.Pairing.Redeem))
	if err != nil {
		return Caller{}, err
	}
	return b.AsKey(ctx, result.State.User)
}

// AsKey is Authenticate for someone who proved earlier that they hold the key with this id.
func (b *Broker) AsKey(ctx context.Context, id string) (Caller, error) {
	if b.store.Shared {
		if err := b.feed.Sync(ctx); err != nil {
			return Caller{}, err
		}
	}
	key, found := b.view.Key(id)
	if !found {
		return Caller{}, errNoCredential
	}
	return Caller{Role: key.Role, ID: id, User: key.User}, nil
}

func (b *Broker) signInID(code string) string {
	hash := b.vault.Hash("sign-in " + code)
	return hex.EncodeToString(hash[:idBytes])
}
