// Package client talks to an Onceward server: as a [Backend] that submits calls
// and waits for them, or as a [Device] that runs them.
//
// A request that is safe to repeat is repeated when its reply is lost or the
// server is briefly away. Keys and execution tokens, which make a submit and a
// claim safe to repeat, are minted when the caller gives none. A refusal comes
// back as an [*Error], whose code [onceward.CodeOf] reads.
//
// A client's requests share one multiplexed connection. Where that cannot be
// had, as behind a proxy that refuses upgrades, they go as plain HTTP.
package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// An Option changes how a client reaches its server.
type Option func(*settings)

type settings struct {
	http     *http.Client
	plain    bool
	retryFor time.Duration
}

// WithHTTPClient sends every request through c, as plain HTTP. Its Timeout and
// its policy on redirects are not used: waits and streams are long, and a
// credential never follows a redirect.
func WithHTTPClient(c *http.Client) Option { return func(s *settings) { s.http = c } }

// WithTransport sends every request through t, as plain HTTP.
func WithTransport(t http.RoundTripper) Option { return WithHTTPClient(&http.Client{Transport: t}) }

// WithPlainHTTP makes each operation an HTTP request of its own.
func WithPlainHTTP() Option { return func(s *settings) { s.plain = true } }

// WithRetryFor sets how long a failing request is repeated. The default is 30 s.
func WithRetryFor(d time.Duration) Option { return func(s *settings) { s.retryFor = d } }

// WithoutRetries sends each request once, for a caller that repeats them itself.
func WithoutRetries() Option { return WithRetryFor(0) }

type traceparentKey struct{}

// WithTraceparent returns a context whose requests carry a W3C trace context.
// The runner of a call receives that of its submit.
func WithTraceparent(ctx context.Context, traceparent string) context.Context {
	return context.WithValue(ctx, traceparentKey{}, traceparent)
}

func traceparentOf(ctx context.Context) string {
	traceparent, _ := ctx.Value(traceparentKey{}).(string)
	return traceparent
}

// link is one credential's way to one server.
type link struct {
	server     string // with no slash at its end
	credential string
	http       *http.Client
	ownsHTTP   bool
	retryFor   time.Duration
	dialer     *dialer // nil if only plain HTTP is used
}

func newLink(server, credential string, options []Option) (*link, error) {
	address, err := url.Parse(server)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || address.RawQuery != "" || address.Fragment != "" {
		return nil, fmt.Errorf("the server must be a URL such as http://127.0.0.1:7420, not %q", server)
	}
	s := settings{retryFor: 30 * time.Second}
	for _, option := range options {
		option(&s)
	}
	l := &link{
		server:     strings.TrimRight(address.String(), "/"),
		credential: strings.TrimSpace(credential),
		ownsHTTP:   s.http == nil,
		retryFor:   s.retryFor,
	}
	if l.ownsHTTP {
		s.http = &http.Client{Transport: &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			MaxIdleConnsPerHost:   1024, // every waiting call holds a connection
			IdleConnTimeout:       time.Minute,
			ExpectContinueTimeout: time.Second,
			DisableCompression:    true,
			HTTP2:                 &http.HTTP2Config{SendPingTimeout: pingAfter},
		}}
	}
	l.http = &http.Client{
		Transport:     s.http.Transport,
		Jar:           s.http.Jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if l.ownsHTTP && !s.plain && l.credential != "" {
		l.dialer = &dialer{link: l}
	}
	return l, nil
}

func (l *link) close() {
	if l.dialer != nil {
		l.dialer.close()
	}
	if l.ownsHTTP {
		l.http.CloseIdleConnections()
	}
}
