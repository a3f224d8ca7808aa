package oauth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

// purpose is what a signed text is for. Each has a key of its own, so that none can pass for another.
type purpose string

const (
	clientID     purpose = "client id"
	code         purpose = "code"
	accessToken  purpose = "access token"
	refreshToken purpose = "refresh token"
)

// How long each works. A refresh token is replaced at each use, so its life is how long a client may stay away.
const (
	codeLife    = 5 * time.Minute
	accessLife  = time.Hour
	refreshLife = 90 * 24 * time.Hour
)

// grant is what a code or a token says. Its Subject is the id of the agent key.
type grant struct {
	jwt.RegisteredClaims
	// Client is the digest of the id of the client that it was issued to.
	Client string `json:"client"`
	// Generation is a refresh token's place in its line.
	Generation int `json:"generation,omitempty"`

	// The rest is set only in a code. SignIn is that of the person who consented.
	SignIn      events.Stream `json:"signIn,omitempty"`
	Name        string        `json:"name,omitempty"`
	Challenge   string        `json:"challenge,omitempty"`
	RedirectURI string        `json:"redirectUri,omitempty"`
}

func (g grant) key() events.Stream { return events.Keys.Stream(g.Subject) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

// signer signs with keys that all nodes share, and tells the time by the store's clock.
type signer struct {
	secret content.Secret
	clock  store.Clock
}

func (s signer) key(p purpose) []byte {
	key := s.secret.Derive("oauth " + string(p))
	return key[:]
}

func (s signer) sign(p purpose, claims jwt.Claims) string {
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.key(p)) // the claims are plain structs
	return signed
}

func (s signer) read(p purpose, text string, into jwt.Claims, checks ...jwt.ParserOption) bool {
	checks = append(checks, jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithStrictDecoding(), jwt.WithTimeFunc(s.clock.Now().Time))
	_, err := jwt.ParseWithClaims(text, into, func(*jwt.Token) (any, error) { return s.key(p), nil }, checks...)
	return err == nil
}

func (s signer) signGrant(p purpose, g grant, audience string, life time.Duration) string {
	g.ID, g.Audience, g.ExpiresAt = rand.Text()[:8], jwt.ClaimStrings{audience}, jwt.NewNumericDate(s.clock.Now().Time().Add(life))
	return s.sign(p, g)
}

// readGrant refuses a text that is forged, expired, or for another purpose or audience.
func (s signer) readGrant(p purpose, text, audience string) (g grant, ok bool) {
	ok = s.read(p, text, &g, jwt.WithAudience(audience), jwt.WithExpirationRequired())
	return g, ok
}

// secretOf returns the secret of a registered client.
func (s signer) secretOf(id string) string {
	secret := s.secret.Derive("oauth client secret " + id)
	return base64.RawURLEncoding.EncodeToString(secret[:])
}
