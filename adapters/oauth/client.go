package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/onceward/onceward/api"
)

const (
	maxNameUnits = 60
	// maxRedirectBytes bounds a registered client's redirect URIs together, since its id holds them.
	maxRedirectBytes = 2 << 10
	noSecret         = "none"
)

func authMethods() []string { return []string{noSecret, "client_secret_basic", "client_secret_post"} }

// metadata is what a client says of itself, in a registration or in its document. The rest is ignored.
type metadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

// client is an MCP client. That of a registration is the content of its id.
type client struct {
	jwt.RegisteredClaims
	Name         string   `json:"n,omitempty"`
	RedirectURIs []string `json:"r"`
	HasSecret    bool     `json:"s,omitempty"`
}

func clientOf(m metadata) client {
	name, _ := api.CutUnits(strings.TrimSpace(m.Name), maxNameUnits)
	return client{Name: name, RedirectURIs: m.RedirectURIs}
}

// register is dynamic client registration. It stores nothing, so nobody can fill the log through it.
func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	refuse := func(code string, err error) {
		writeJSON(w, http.StatusBadRequest, oauthex.ClientRegistrationError{ErrorCode: code, ErrorDescription: err.Error()})
	}
	var m metadata
	if json.NewDecoder(r.Body).Decode(&m) != nil {
		refuse("invalid_client_metadata", fmt.Errorf("send the client's metadata as a JSON object of at most %d bytes", maxBodyBytes))
		return
	}
	if err := checkRedirects(m.RedirectURIs); err != nil {
		refuse("invalid_redirect_uri", err)
		return
	}
	if m.AuthMethod = cmp.Or(m.AuthMethod, noSecret); !slices.Contains(authMethods(), m.AuthMethod) {
		refuse("invalid_client_metadata", errors.New("token_endpoint_auth_method must be one of "+strings.Join(authMethods(), ", ")))
		return
	}
	c := clientOf(m)
	c.ID, c.HasSecret = rand.Text(), m.AuthMethod != noSecret
	m.ID, m.Name = s.signer.sign(clientID, c), c.Name
	registered := struct {
		metadata
		GrantTypes    []string `json:"grant_types"`
		ResponseTypes []string `json:"response_types"`
		Secret        string   `json:"client_secret,omitempty"`
		// SecretExpiresAt is 0 for never.
		SecretExpiresAt *int `json:"client_secret_expires_at,omitempty"`
	}{metadata: m, GrantTypes: grantTypes(), ResponseTypes: []string{"code"}}
	if c.HasSecret {
		registered.Secret, registered.SecretExpiresAt = s.signer.secretOf(m.ID), new(0)
	}
	writeJSON(w, http.StatusCreated, registered)
}

func (s *Server) registeredClient(id string) (c client, found bool) {
	found = s.signer.read(clientID, id, &c)
	return c, found
}

func checkRedirects(uris []string) error {
	if len(uris) == 0 || len(strings.Join(uris, " ")) > maxRedirectBytes {
		return fmt.Errorf("give one or more redirect_uris, of at most %d bytes in all", maxRedirectBytes)
	}
	for _, uri := range uris {
		if _, err := parseRedirect(uri); err != nil {
			return err
		}
	}
	return nil
}

// parseRedirect takes an https URL, an http one on loopback, or one of an app's own scheme.
func parseRedirect(uri string) (*url.URL, error) {
	browserSchemes := []string{"", "about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript", "vbscript", "view-source", "ws", "wss"}
	u, err := url.Parse(uri)
	switch {
	case err != nil, u.User != nil, u.Opaque != "", strings.ContainsFunc(uri+u.Host, isNotPlain), slices.Contains(browserSchemes, u.Scheme),
		u.Scheme == "https" && u.Hostname() == "", u.Scheme == "http" && !isLoopback(u):
		return nil, errors.New("a redirect URI must be https, http on loopback, or of the app's own scheme, in ASCII and with no user or fragment")
	default:
		return u, nil
	}
}

// isNotPlain is true of what a browser could read otherwise than this server, or a person misread.
func isNotPlain(c rune) bool { return c <= ' ' || c > '~' || c == '#' || c == '\\' }

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

// redirectsTo compares exactly, but for the port of a loopback address, which a native app picks each time.
func (c client) redirectsTo(uri string) bool {
	withoutPort := func(uri string) string {
		u, err := url.Parse(uri)
		if err != nil || u.Scheme != "http" || !isLoopback(u) {
			return uri
		}
		u.Host = u.Hostname()
		return u.String()
	}
	return slices.ContainsFunc(c.RedirectURIs, func(own string) bool { return withoutPort(own) == withoutPort(uri) })
}
