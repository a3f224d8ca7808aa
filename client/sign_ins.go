package client

import (
	"context"
	"iter"

	"github.com/onceward/onceward/api"
)

// CreateSignIn returns a link that signs one browser in: to the console as this
// client's key or, if the client has a session's token, to its user's own page.
func (b *Backend) CreateSignIn(ctx context.Context) (api.SignInLink, error) {
	return b.CreateUserSignIn(ctx, "")
}

// CreateUserSignIn returns a link that signs one browser in to a user's own page, for 30 days.
func (b *Backend) CreateUserSignIn(ctx context.Context, user string) (api.SignInLink, error) {
	return send[api.SignInLink](ctx, b.link, post("/v1/sign-ins", api.CreateSignIn{User: user}))
}

// SignIns lists the sign-ins and unused links of user, or with "" all that the key may see, newest first.
func (b *Backend) SignIns(ctx context.Context, user string) iter.Seq2[api.SignIn, error] {
	return pages[api.SignIn](ctx, b.link, "/v1/sign-ins", where("user", user))
}

// EndSignIn signs a browser out, or cancels a link.
func (b *Backend) EndSignIn(ctx context.Context, id string) error {
	return do(ctx, b.link, remove(at("/v1/sign-ins/", id, "")))
}
