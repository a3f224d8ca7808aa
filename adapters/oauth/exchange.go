package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/go-oauth2/oauth2/v4"
	oautherrors "github.com/go-oauth2/oauth2/v4/errors"
	"github.com/go-oauth2/oauth2/v4/models"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/auth"
)

// exchange is the library's oauth2.Manager for one request. The library's own
// keeps tokens in a store, and cannot use a code or a refresh token up atomically.
type exchange struct {
	*Server
	audience string
	// consent is what a code should say of the person's answer.
	consent grant
}

func (s *Server) exchange(r *http.Request) exchange {
	return exchange{Server: s, audience: s.resource(r)}
}

// GetClient returns what authenticates a client. One with a metadata document is public, so that is not fetched.
func (x exchange) GetClient(_ context.Context, id string) (oauth2.ClientInfo, error) {
	switch c, found := x.registeredClient(id); {
	case found && c.HasSecret:
		return &models.Client{ID: id, Secret: x.signer.secretOf(id)}, nil
	case found || documentHost(id) != "":
		return &models.Client{ID: id, Public: true}, nil
	default:
		return nil, oautherrors.ErrInvalidClient
	}
}

// GenerateAuthToken makes a code, which names the key that it will make.
func (x exchange) GenerateAuthToken(_ context.Context, _ oauth2.ResponseType, request *oauth2.TokenGenerateRequest) (oauth2.TokenInfo, error) {
	g := x.consent
	g.Subject, _ = auth.Identify(x.config.Auth.Vault, rand.Text())
	g.Client, g.Challenge, g.RedirectURI = digest(request.ClientID), request.CodeChallenge, request.RedirectURI
	return &models.Token{Code: x.signer.signGrant(code, g, x.audience, codeLife)}, nil
}

// GenerateAccessToken uses a code up. It must still come from a sign-in that stands.
func (x exchange) GenerateAccessToken(ctx context.Context, _ oauth2.GrantType, request *oauth2.TokenGenerateRequest) (oauth2.TokenInfo, error) {
	g, ok := x.signer.readGrant(code, request.Code, x.audience)
	if !ok || g.Client != digest(request.ClientID) || g.RedirectURI != request.RedirectURI || !oauth2.CodeChallengeS256.Validate(g.Challenge, request.CodeVerifier) {
		return nil, oautherrors.ErrInvalidGrant
	}
	person, err := x.config.Auth.Resume(ctx, g.SignIn)
	if err == nil {
		err = x.config.Credentials.Authorize(ctx, person, g.Subject, g.Name)
	}
	return x.tokens(g, 0, err)
}

// RefreshAccessToken uses a refresh token up.
func (x exchange) RefreshAccessToken(ctx context.Context, request *oauth2.TokenGenerateRequest) (oauth2.TokenInfo, error) {
	g, ok := x.signer.readGrant(refreshToken, request.Refresh, x.audience)
	if !ok || g.Client != digest(request.ClientID) {
		return nil, oautherrors.ErrInvalidGrant
	}
	agent, err := x.config.Auth.Resume(ctx, g.key())
	if err == nil {
		err = x.config.Credentials.RefreshAuthorization(ctx, agent, g.Generation)
	}
	return x.tokens(g, g.Generation+1, err)
}

// tokens answers for a code or a refresh token, unless using it up failed.
func (x exchange) tokens(used grant, generation int, failure error) (oauth2.TokenInfo, error) {
	if onceward.CodeOf(failure) == onceward.CodeUnauthenticated {
		return nil, oautherrors.ErrInvalidGrant
	} else if failure != nil {
		return nil, failure
	}
	g := grant{Client: used.Client, Generation: generation}
	g.Subject = used.Subject
	return &models.Token{
		Scope:  scope,
		Access: x.signer.signGrant(accessToken, g, x.audience, accessLife), AccessExpiresIn: accessLife,
		Refresh: x.signer.signGrant(refreshToken, g, x.audience, refreshLife),
	}, nil
}

// LoadAccessToken returns whom a token was issued to: its ClientID is a digest, and its UserID the agent key's id.
func (x exchange) LoadAccessToken(_ context.Context, text string) (oauth2.TokenInfo, error) {
	return x.load(accessToken, text)
}

// LoadRefreshToken is LoadAccessToken for a refresh token, used or not.
func (x exchange) LoadRefreshToken(_ context.Context, text string) (oauth2.TokenInfo, error) {
	return x.load(refreshToken, text)
}

func (x exchange) load(p purpose, text string) (oauth2.TokenInfo, error) {
	g, ok := x.signer.readGrant(p, text, x.audience)
	if !ok {
		return nil, oautherrors.ErrInvalidGrant
	}
	return &models.Token{ClientID: g.Client, UserID: g.Subject}, nil
}

// RemoveAccessToken ends the whole authorization, since no token is stored to be removed alone.
func (x exchange) RemoveAccessToken(ctx context.Context, text string) error {
	return x.remove(ctx, accessToken, text)
}

// RemoveRefreshToken ends the whole authorization.
func (x exchange) RemoveRefreshToken(ctx context.Context, text string) error {
	return x.remove(ctx, refreshToken, text)
}

func (x exchange) remove(ctx context.Context, p purpose, text string) error {
	g, ok := x.signer.readGrant(p, text, x.audience)
	if !ok {
		return nil
	}
	agent, err := x.config.Auth.Resume(ctx, g.key())
	if errors.Is(err, auth.ErrNoCredential) {
		return nil
	} else if err != nil {
		return err
	}
	return x.config.Credentials.EndAuthorization(ctx, agent)
}
