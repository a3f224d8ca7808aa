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

// CreatePairing makes a code that a desktop can trade, once, for a session.
func (c *Credentials) CreatePairing(ctx context.Context, who access.Caller, request api.CreatePairing) (api.Pairing, error) {
	if err := cmp.Or(who.May(access.SignUsersIn), onceward.CheckOpaque("user", request.User)); err != nil {
		return api.Pairing{}, err
	}
	letters := rand.Text()
	code := letters[:4] + "-" + letters[4:8] + "-" + letters[8:12] + "-" + letters[12:16]
	result, err := c.Pairings.Execute(ctx, c.pairingID(code), command(who, "create_pairing", func(p access.Pairing, _ onceward.Instant) ([]events.Data, error) {
		return p.Create(request.User)
	}))
	if err != nil {
		return api.Pairing{}, err
	}
	return api.Pairing{Code: code, ExpiresAt: result.State.ExpiresAt.Time()}, nil
}

// Pair trades a code for a session. It needs no credential.
//
// Wrong codes are not rate limited: behind a proxy all clients have one address, so any
// limit would let one of them lock out the rest. Instead a code has 80 bits. With 1,000
// codes always open, 100,000 guesses a second hit one about once in 400 million years.
func (c *Credentials) Pair(ctx context.Context, request api.Pair) (api.Paired, error) {
	if err := c.CatchUp(ctx); err != nil {
		return api.Paired{}, err
	}
	id := c.pairingID(request.Code)
	if !c.View.CanPair(id) { // which also spares the store a read for each guess
		return api.Paired{}, access.ErrNoPairing
	}
	result, err := c.Pairings.Execute(ctx, id, command(access.Server(), "pair", access.Pairing.Redeem))
	if err != nil {
		return api.Paired{}, err
	}
	session, err := c.openSession(ctx, access.Server(), "pair", api.OpenSession{User: result.State.User})
	return api.Paired{Token: session.Token}, err
}

// pairingID reads a code as people type it: in either case, with or without its
// hyphens, and with the digits that a code never has for the letters they resemble.
func (c *Credentials) pairingID(code string) string {
	typed := strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(strings.TrimSpace(code)))
	hash := c.Vault.Hash("pairing " + typed)
	return hex.EncodeToString(hash[:auth.IDBytes])
}
