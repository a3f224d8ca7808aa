// Package oauth lets an MCP client connect by OAuth 2.1, with no key pasted.
//
// A person's consent makes an agent key that has no secret, and the client's
// tokens name that key. So it is listed, revoked and limited like any other, and
// a refreshed token is the same agent. Client ids, codes and tokens are signed
// and not stored; the log holds only the key and which refresh token is next.
// Any node can therefore serve any step.
package oauth

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/internal/store"
)

// AuthorizePath is the consent page, which the console serves.
const AuthorizePath = "/oauth/authorize"

const (
	tokenPath            = "/oauth/token"
	registerPath         = "/oauth/register"
	revokePath           = "/oauth/revoke"
	resourcePath         = "/mcp"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	resourceMetadataPath = "/.well-known/oauth-protected-resource"

	// scope is the only one: a token has the agent role, whatever its client asked for.
	scope = "agent"
	// maxBodyBytes bounds a request, and a client's metadata document.
	maxBodyBytes = 16 << 10
)

// Config is what a Server is made from.
type Config struct {
	Credentials *commands.Credentials
	Auth        *auth.Authenticator
	Secret      content.Secret
	Clock       store.Clock
	Site        site.Site
	// Transport fetches clients' metadata documents. Nil means one that reaches only public addresses.
	Transport http.RoundTripper
	Log       zerolog.Logger
}

// Server is the authorization server of /mcp.
type Server struct {
	config    Config
	signer    signer
	documents *http.Client
}

// New returns the authorization server of a broker.
func New(config Config) *Server {
	return &Server{config: config, signer: signer{config.Secret, config.Clock}, documents: newDocumentClient(config.Transport)}
}

// Routes returns the handlers to mount, by path. They leave out AuthorizePath.
func (s *Server) Routes() map[string]http.Handler {
	return map[string]http.Handler{
		resourceMetadataPath:                only(http.MethodGet, s.describeResource),
		resourceMetadataPath + resourcePath: only(http.MethodGet, s.describeResource),
		serverMetadataPath:                  only(http.MethodGet, s.describeServer),
		registerPath:                        only(http.MethodPost, s.register),
		tokenPath:                           only(http.MethodPost, s.token),
		revokePath:                          only(http.MethodPost, s.revoke),
	}
}

func only(method string, handler http.HandlerFunc) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(method+" /", http.MaxBytesHandler(handler, maxBodyBytes))
	return mux
}

// Authenticate returns who sends a request to /mcp, with an access token or a key.
// Nothing else takes an access token.
func (s *Server) Authenticate(r *http.Request) (access.Caller, error) {
	secret := auth.Bearer(r.Header)
	if token, ok := s.signer.readGrant(accessToken, secret, s.resource(r)); ok {
		return s.config.Auth.Resume(r.Context(), token.key())
	}
	return s.config.Auth.Authenticate(r.Context(), secret)
}

// Challenge returns the WWW-Authenticate header of a request that Authenticate refuses.
func (s *Server) Challenge(r *http.Request) string {
	challenge := `Bearer resource_metadata="` + s.config.Site.URL(r) + resourceMetadataPath + resourcePath + `", scope="` + scope + `"`
	if auth.Bearer(r.Header) != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// resource is the audience of every code and token.
func (s *Server) resource(r *http.Request) string { return s.config.Site.URL(r) + resourcePath }

// namesOtherResource reports whether a request whose form is parsed asks for a token that is not for /mcp here.
func (s *Server) namesOtherResource(r *http.Request) bool {
	return slices.ContainsFunc(r.Form["resource"], func(named string) bool {
		return named != "" && !strings.EqualFold(strings.TrimSuffix(named, "/"), s.resource(r))
	})
}

func (s *Server) describeResource(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource: s.resource(r), ResourceName: "Onceward", AuthorizationServers: []string{s.config.Site.URL(r)},
		ScopesSupported: []string{scope}, BearerMethodsSupported: []string{"header"},
	})
}

func (s *Server) describeServer(w http.ResponseWriter, r *http.Request) {
	issuer := s.config.Site.URL(r)
	writeJSON(w, http.StatusOK, struct {
		oauthex.AuthServerMeta
		// JWKSURI hides the SDK's member, which would be sent empty. Only this server reads its tokens.
		JWKSURI string `json:"jwks_uri,omitempty"`
	}{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer: issuer, AuthorizationEndpoint: issuer + AuthorizePath, TokenEndpoint: issuer + tokenPath,
		RegistrationEndpoint: issuer + registerPath, RevocationEndpoint: issuer + revokePath,
		ScopesSupported: []string{scope}, ResponseTypesSupported: []string{"code"}, ResponseModesSupported: []string{"query"},
		GrantTypesSupported: grantTypes(), CodeChallengeMethodsSupported: []string{"S256"},
		TokenEndpointAuthMethodsSupported: authMethods(), RevocationEndpointAuthMethodsSupported: authMethods(),
		ClientIDMetadataDocumentSupported: true, AuthorizationResponseIssParameterSupported: true,
	}})
}

func grantTypes() []string { return []string{"authorization_code", "refresh_token"} }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}
