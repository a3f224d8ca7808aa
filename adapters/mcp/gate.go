package mcp

import (
	"net"
	"net/http"
	"net/url"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/auth"
)

// Gate says who sends a request, and tells a stranger how to get in.
type Gate interface {
	Authenticate(*http.Request) (access.Caller, error)
	// Challenge returns the value of WWW-Authenticate.
	Challenge(*http.Request) string
}

// keysOnly is the Gate of a handler that was given none.
type keysOnly struct{ auth *auth.Authenticator }

func (k keysOnly) Authenticate(r *http.Request) (access.Caller, error) {
	return k.auth.Authenticate(r.Context(), auth.Bearer(r.Header))
}

func (keysOnly) Challenge(*http.Request) string { return "Bearer" }

// allowsOrigin does not take the Host header's word for the server's own name, unless that is
// a loopback one. A page whose name has been pointed at this server would match it.
func (h *Handler) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || origin == h.Site.PublicURL() || h.Site.Allows(origin) {
		return true
	}
	page, err := url.Parse(origin)
	return err == nil && page.Host == r.Host && (page.Hostname() == "localhost" || net.ParseIP(page.Hostname()).IsLoopback())
}
