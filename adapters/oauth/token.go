package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"maps"
	"net/http"
	"net/url"

	"github.com/go-oauth2/oauth2/v4"
	oautherrors "github.com/go-oauth2/oauth2/v4/errors"
	"github.com/go-oauth2/oauth2/v4/server"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/commands"
)

var errInvalidTarget = errors.New("invalid_target")

// protocol returns the library's server, narrowed to what OAuth 2.1 allows.
func (x exchange) protocol() *server.Server {
	protocol := server.NewServer(&server.Config{
		TokenType: "Bearer", ForcePKCE: true,
		AllowedResponseTypes:        []oauth2.ResponseType{oauth2.Code},
		AllowedGrantTypes:           []oauth2.GrantType{oauth2.AuthorizationCode, oauth2.Refreshing},
		AllowedCodeChallengeMethods: []oauth2.CodeChallengeMethod{oauth2.CodeChallengeS256},
	}, x)
	protocol.ClientInfoHandler, protocol.InternalErrorHandler = x.authenticateClient, x.explain
	// The library answers 401 for several errors to which the specification gives 400.
	protocol.ResponseErrorHandler = func(_ context.Context, response *oautherrors.Response) {
		if errors.Is(response.Error, oautherrors.ErrInvalidClient) {
			response.SetHeader("WWW-Authenticate", `Basic realm="Onceward"`)
		} else if response.StatusCode == http.StatusUnauthorized {
			response.StatusCode = http.StatusBadRequest
		}
	}
	return protocol
}

func (x exchange) explain(_ context.Context, err error) *oautherrors.Response {
	switch refusal := commands.RefusalOf(err); {
	case errors.Is(err, errInvalidTarget):
		return &oautherrors.Response{Error: err, StatusCode: http.StatusBadRequest, Description: "The only resource is " + x.audience}
	case refusal.Code == onceward.CodeUnavailable:
		return &oautherrors.Response{Error: oautherrors.ErrTemporarilyUnavailable, StatusCode: http.StatusServiceUnavailable}
	default:
		x.config.Log.Error().Err(err).Msg("an OAuth request failed")
		return nil
	}
}

// authenticateClient checks what the requests for tokens and for their revocation have in common.
func (x exchange) authenticateClient(r *http.Request) (id, secret string, err error) {
	if r.ParseForm() != nil || r.URL.RawQuery != "" || checkNoRepeats(r.Form) != nil { // proxies log a query
		return "", "", oautherrors.ErrInvalidRequest
	}
	if x.namesOtherResource(r) {
		return "", "", errInvalidTarget
	}
	id, secret = r.Form.Get("client_id"), r.Form.Get("client_secret")
	if user, password, isBasic := r.BasicAuth(); isBasic {
		id, _ = url.QueryUnescape(user) // one that is malformed names no client
		secret = password
	}
	c, err := x.GetClient(r.Context(), id)
	if err != nil || !c.IsPublic() && subtle.ConstantTimeCompare([]byte(secret), []byte(c.GetSecret())) != 1 {
		return "", "", oautherrors.ErrInvalidClient
	}
	return id, secret, nil
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	protocol := s.exchange(r).protocol()
	// The library would look at a user's password before it refuses that grant.
	if !protocol.CheckGrantType(oauth2.GrantType(r.PostFormValue("grant_type"))) {
		writeError(w, r, protocol, oautherrors.ErrUnsupportedGrantType)
		return
	}
	// OAuth 2.1 lets a client leave out the redirect URI, and the library does not.
	if g, ok := s.signer.readGrant(code, r.Form.Get("code"), s.resource(r)); ok && !r.Form.Has("redirect_uri") {
		r.Form.Set("redirect_uri", g.RedirectURI)
	}
	_ = protocol.HandleTokenRequest(w, r) // it fails only if the client has gone
}

// revoke is RFC 7009: a token that does not work, or is another client's, is no error.
func (s *Server) revoke(w http.ResponseWriter, r *http.Request) {
	ctx, x := r.Context(), s.exchange(r)
	id, _, err := x.authenticateClient(r)
	isOwn := func(token oauth2.TokenInfo, unread error) bool {
		return unread == nil && token.GetClientID() == digest(id)
	}
	switch text := r.Form.Get("token"); {
	case err != nil || text == "":
		err = cmp.Or(err, oautherrors.ErrInvalidRequest)
	case isOwn(x.LoadRefreshToken(ctx, text)):
		err = x.RemoveRefreshToken(ctx, text)
	case isOwn(x.LoadAccessToken(ctx, text)):
		err = x.RemoveAccessToken(ctx, text)
	}
	if err != nil {
		writeError(w, r, x.protocol(), err)
	}
}

func writeError(w http.ResponseWriter, r *http.Request, protocol *server.Server, err error) {
	body, status, header := protocol.GetErrorData(r.Context(), err)
	maps.Copy(w.Header(), header)
	writeJSON(w, status, body)
}
