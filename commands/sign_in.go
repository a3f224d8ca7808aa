package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
)

// CreateLink makes a code that signs one browser in to the console as the caller.
func (c *Credentials) CreateLink(ctx context.Context, who access.Caller) (api.Pairing, error) {
	code, link, err := c.openSignIn(ctx, who, "create_sign_in", events.SignInOpened{Link: true, TTL: access.LinkTTL})
	return api.Pairing{Code: code, ExpiresAt: link.ExpiresAt.Time()}, err
}

// SignIn signs a browser in to the console as the caller, and returns the token
// for it to keep. If a link proved the caller, that link is used up first.
func (c *Credentials) SignIn(ctx context.Context, who access.Caller) (token string, err error) {
	if kind, id := who.Credential.Split(); kind == events.SignIns {
		if _, err := c.SignIns.Execute(ctx, id, command(who, "sign_in", access.SignIn.Redeem)); err != nil {
			return "", err
		}
	}
	token, _, err = c.openSignIn(ctx, who, "sign_in", events.SignInOpened{TTL: access.SignInTTL})
	return token, err
}

// SignOut ends the sign-in that proved the caller.
func (c *Credentials) SignOut(ctx context.Context, who access.Caller) error {
	kind, id := who.Credential.Split()
	if kind != events.SignIns {
		return auth.ErrNoCredential
	}
	_, err := c.SignIns.Execute(ctx, id, command(who, "sign_out", access.SignIn.End))
	return err
}

func (c *Credentials) openSignIn(ctx context.Context, who access.Caller, cause string, opened events.SignInOpened) (secret string, _ access.SignIn, err error) {
	if err := who.May(access.UseConsole); err != nil {
		return "", access.SignIn{}, err
	}
	secret = auth.NewSignInSecret()
	id, hash := auth.Identify(c.Vault, secret)
	opened.Secret, opened.Key = hash, who.ID
	result, err := c.SignIns.Execute(ctx, id, command(who, cause, func(access.SignIn, onceward.Instant) ([]events.Data, error) {
		return []events.Data{&opened}, nil
	}))
	return secret, result.State, err
}
