package client

import (
	"context"
	"crypto/rand"
	"iter"

	"github.com/onceward/onceward/api"
)

// Backend is a client of the backend API. It is safe for concurrent use.
type Backend struct {
	link    *link
	submits submits
}

// NewBackend returns a client that presents key to the server at a URL. It
// connects when it is first used.
func NewBackend(server, key string, options ...Option) (*Backend, error) {
	l, err := newLink(server, key, options)
	if err != nil {
		return nil, err
	}
	return &Backend{l, newSubmits()}, nil
}

// Close releases the client's connections. It affects no call.
func (b *Backend) Close() { b.link.close() }

// Ready returns nil if the server and its store can take requests.
func (b *Backend) Ready(ctx context.Context) error { return do(ctx, b.link, get("/readyz", nil)) }

// OpenSession signs a user in. It mints the token if the request has none.
func (b *Backend) OpenSession(ctx context.Context, session api.OpenSession) (api.Session, error) {
	if session.Token == "" {
		session.Token = rand.Text()
	}
	return send[api.Session](ctx, b.link, post("/v1/sessions", session))
}

// EndSession signs a session out.
func (b *Backend) EndSession(ctx context.Context, id string) error {
	return do(ctx, b.link, remove(at("/v1/sessions/", id, "")))
}

// CreatePairing returns a code that a desktop can trade, through [Pair], for a session of user.
func (b *Backend) CreatePairing(ctx context.Context, user string) (api.Pairing, error) {
	return send[api.Pairing](ctx, b.link, post("/v1/pairings", api.CreatePairing{User: user}).unrepeatable())
}

// CreateKey makes a key. Only this answer holds its secret.
func (b *Backend) CreateKey(ctx context.Context, key api.CreateKey) (api.Key, error) {
	return send[api.Key](ctx, b.link, post("/v1/keys", key).unrepeatable())
}

// Keys lists the keys that are in force.
func (b *Backend) Keys(ctx context.Context) iter.Seq2[api.Key, error] {
	return pages[api.Key](ctx, b.link, "/v1/keys", nil)
}

// RevokeKey ends a key.
func (b *Backend) RevokeKey(ctx context.Context, id string) error {
	return do(ctx, b.link, remove(at("/v1/keys/", id, "")))
}

// Devices lists the devices of user, or with "" all that the key may see.
func (b *Backend) Devices(ctx context.Context, user string) iter.Seq2[api.Device, error] {
	return pages[api.Device](ctx, b.link, "/v1/devices", where("user", user))
}

// RevokeDevice bars a device for good, and ends the turns that are bound to it.
func (b *Backend) RevokeDevice(ctx context.Context, id string) error {
	return do(ctx, b.link, remove(at("/v1/devices/", id, "")))
}
