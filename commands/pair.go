package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
)

// CreatePairing makes a short code that a desktop can trade, once, for a session.
func (c *Credentials) CreatePairing(ctx context.Context, who access.Caller, request api.CreatePairing) (api.Pairing, error) {
	if err := cmp.Or(who.May(access.SignIn), onceward.CheckOpaque("user", request.User)); err != nil {
		return api.Pairing{}, err
	}
	letters := rand.Text()
	code := letters[:5] + "-" + letters[5:10] // 50 bits
	result, err := c.Pairings.Execute(ctx, c.pairingID(code), command(who, "create_pairing", func(p access.Pairing, _ onceward.Instant) ([]events.Data, error) {
		return p.Create(request.User)
	}))
	if err != nil {
		return api.Pairing{}, err
	}
	return api.Pairing{Code: code, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// Pair trades a code for a session. It needs no credential, so its caller must limit guesses.
func (c *Credentials) Pair(ctx context.Context, request api.Pair) (api.Paired, error) {
	result, err := c.Pairings.Execute(ctx, c.pairingID(request.Code), command(access.Server(), "pair", access.Pairing.Redeem))
	if err != nil {
		return api.Paired{}, err
	}
	session, err := c.openSession(ctx, access.Server(), "pair", api.OpenSession{User: result.State.User})
	return api.Paired{Token: session.Token}, err
}

// pairingID reads a code as people type it: in either case, with or without its
// hyphen, and with the digits that a code never has for the letters they resemble.
func (c *Credentials) pairingID(code string) string {
	typed := strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(strings.TrimSpace(code)))
	hash := c.Vault.Hash("pairing " + typed)
	return hex.EncodeToString(hash[:auth.IDBytes])
}
