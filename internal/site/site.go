// Package site says where browsers reach a server, and which other web pages may call it.
package site

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// preflightSeconds is how long a browser may remember that an origin is allowed.
const preflightSeconds = 600

// Site is the operator's word on that. The zero Site goes by each request, and allows no other origin.
type Site struct {
	publicURL string
	origins   []string
}

// New checks a public URL, which may be empty, and the origins to allow.
func New(publicURL string, origins []string) (s Site, err error) {
	if publicURL != "" {
		if s.publicURL, err = parseOrigin(publicURL); err != nil {
			return Site{}, fmt.Errorf("--public-url: %w", err)
		}
	}
	for _, text := range origins {
		origin, err := parseOrigin(text)
		if err != nil {
			return Site{}, fmt.Errorf("--allow-origin: %w", err)
		}
		s.origins = append(s.origins, origin)
	}
	return s, nil
}

// parseOrigin returns an origin as a browser spells it: in lower case, and without a default port.
func parseOrigin(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(u.Host, "*") ||
		strings.TrimSuffix(u.String(), "/") != u.Scheme+"://"+u.Host {
		return "", fmt.Errorf("want a scheme and a host with no path or wildcard, such as https://app.example.com, not %q", text)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort), nil
}

// PublicURL returns the URL that the operator set, with no final slash, or "".
func (s Site) PublicURL() string { return s.publicURL }

// URL returns the public URL, or else the origin that r was sent to. It trusts
// a proxy's header, since whoever forges that only misleads themselves.
func (s Site) URL(r *http.Request) string {
	switch {
	case s.publicURL != "":
		return s.publicURL
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}

// Allows reports whether the operator has named an origin.
func (s Site) Allows(origin string) bool { return slices.Contains(s.origins, origin) }

// WithCORS lets pages of the named origins call next with a bearer token. It never allows cookies.
func (s Site) WithCORS(next http.Handler) http.Handler {
	if len(s.origins) == 0 {
		return next
	}
	return cors.New(cors.Options{
		AllowOriginFunc: s.Allows,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowedHeaders:  []string{"*"},
		ExposedHeaders:  []string{"Retry-After", "WWW-Authenticate", "Content-Disposition", "Mcp-Session-Id"},
		MaxAge:          preflightSeconds,
	}).Handler(next)
}

// LocalURL returns the URL that reaches a TCP listener from its own computer.
func LocalURL(listener net.Listener, secure bool) string {
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	host := address.Addr().Unmap()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	scheme := "http://"
	if secure {
		scheme = "https://"
	}
	return scheme + netip.AddrPortFrom(host, address.Port()).String()
}
