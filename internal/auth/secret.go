package auth

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
)

// IDBytes is the length of the id of a credential or a grant, before it is written in hex.
const IDBytes = 10

// NewKey returns a random key. Its prefix lets secret scanners find one that leaks.
func NewKey() string { return "owk_" + rand.Text() }

// NewSessionToken returns a random session token.
func NewSessionToken() string { return "ows_" + rand.Text() }

// NewSignInSecret returns a random secret for a browser, or for a link.
func NewSignInSecret() string { return "owc_" + rand.Text() }

// Identify derives a credential's id from its hash, so that the same secret always
// names the same stream, on every node. The hash is keyed, because callers may
// choose secrets, and auditors who read the log must not be able to test guesses.
func Identify(vault *content.Vault, secret string) (id string, hash events.Hash) {
	hash = vault.Hash("credential " + secret)
	return hex.EncodeToString(hash[:IDBytes]), hash
}

// IsID reports whether id could be that of a credential or a grant.
func IsID(id string) bool {
	raw, err := hex.DecodeString(id)
	return err == nil && len(raw) == IDBytes
}

// Bearer returns the secret in a request's Authorization header, or "" if it has none of that scheme.
func Bearer(header http.Header) string {
	if scheme, secret, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}
