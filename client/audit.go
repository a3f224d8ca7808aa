package client

import (
	"context"
	"io"
	"strconv"

	"github.com/onceward/onceward/api"
)

// Checkpoint reads a signed checkpoint of the whole log, and the key that verifies it.
func (b *Backend) Checkpoint(ctx context.Context) (api.Checkpoint, error) {
	return send[api.Checkpoint](ctx, b.link, get("/v1/checkpoint", nil))
}

// Export streams the events of a scope with their proofs. It is not repeated if it fails. Close the result.
func (b *Backend) Export(ctx context.Context, scope api.ExportScope) (io.ReadCloser, error) {
	return b.link.stream(ctx, get("/v1/export", where(
		"call", scope.Call, "user", scope.User, "chat", scope.Chat, "since", api.Moment{Time: scope.Since}.String(), "until", api.Moment{Time: scope.Until}.String(),
		"content", strconv.FormatBool(scope.Content), "extends", strconv.FormatInt(scope.Extends, 10),
	)))
}

// Erase asks that a user's content be erased, and returns before it is. Erasure tells when it has been.
func (b *Backend) Erase(ctx context.Context, user string) (api.Erasure, error) {
	return send[api.Erasure](ctx, b.link, post(at("/v1/users/", user, "/erasure"), nil))
}

// Erasure reads a user's latest erasure.
func (b *Backend) Erasure(ctx context.Context, user string) (api.Erasure, error) {
	return send[api.Erasure](ctx, b.link, get(at("/v1/users/", user, "/erasure"), nil))
}
