package commands

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
)

// CreateSignIn makes a code that signs one browser in to the console as the
// caller's key. It is a pairing whose user is that key, under a hash of its own,
// so that neither kind of code can be redeemed as the other.
func (c *Credentials) CreateSignIn(ctx context.Context, who access.Caller) (api.Pairing, error) {
	if err := who.May(access.UseConsole); err != nil {
		return api.Pairing{}, err
	}
	code := rand.Text()
	result, err := c.Pairings.Execute(ctx, c.signInID(code), command(who, "create_sign_in", func(p access.Pairing, _ onceward.Instant) ([]events.Data, error) {
		return p.Create(who.ID)
	}))
	if err != nil {
		return api.Pairing{}, err
	}
	return api.Pairing{Code: code, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// RedeemSignIn uses up a code from CreateSignIn, and returns who made it.
func (c *Credentials) RedeemSignIn(ctx context.Context, code string) (access.Caller, error) {
	result, err := c.Pairings.Execute(ctx, c.signInID(code), command(access.Server(), "sign_in", access.Pairing.Redeem))
	if err != nil {
		return access.Caller{}, err
	}
	return c.Auth.AsKey(ctx, result.State.User)
}

func (c *Credentials) signInID(code string) string {
	hash := c.Vault.Hash("sign-in " + code)
	return hex.EncodeToString(hash[:auth.IDBytes])
}
