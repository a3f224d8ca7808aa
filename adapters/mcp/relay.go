package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Relay serves MCP on a transport, such as stdio, by asking a server's /mcp. It
// connects for each request, so it outlasts any restart of the server.
type Relay struct {
	Server, Key, Version string

	// firstSent has the time at which each of the latest requests was first sent, by its digest.
	firstSent *lru.Cache[[sha256.Size]byte, time.Time]
}

const maxRemembered = 1 << 14

// Run serves until the client leaves or ctx ends.
func (r Relay) Run(ctx context.Context, transport sdk.Transport) error {
	r.firstSent, _ = lru.New[[sha256.Size]byte, time.Time](maxRemembered) // it fails only on a size under 1
	return newServer(r.Version, r.listTools, r.callTool).Run(ctx, transport)
}

func (r Relay) listTools(ctx context.Context) ([]*sdk.Tool, error) {
	session, err := r.connect(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	return list.Tools, nil
}

func (r Relay) callTool(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	session, err := r.connect(ctx, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, progress *sdk.ProgressNotificationClientRequest) {
			_ = request.Session.NotifyProgress(ctx, progress.Params) // it is only a hint
		},
	})
	if err != nil {
		return failure(fmt.Sprintf("The request was not sent: %v.", err)), nil
	}
	defer session.Close()
	params := &sdk.CallToolParams{Name: request.Params.Name, Meta: sdk.Meta{}}
	if len(request.Params.Arguments) > 0 {
		params.Arguments = request.Params.Arguments
	}
	for _, name := range []string{"progressToken", "traceparent"} {
		if value, given := request.Params.Meta[name]; given {
			params.Meta[name] = value
		}
	}
	if args := api.JSON(request.Params.Arguments); api.CheckArgs(args) == nil {
		digest := sha256.Sum256(fmt.Appendf(nil, "%q%s", params.Name, api.Canonical(args)))
		// The wall clock, because the monotonic one can stand still while a laptop sleeps.
		if first, repeated, _ := r.firstSent.PeekOrAdd(digest, time.Now().Round(0)); repeated {
			params.Meta[firstSentMeta] = time.Since(first).Milliseconds()
		}
	}
	result, err := session.CallTool(ctx, params)
	if err != nil {
		return failure(unconfirmed(err)), nil
	}
	return result, nil
}

func (r Relay) connect(ctx context.Context, options *sdk.ClientOptions) (*sdk.ClientSession, error) {
	session, err := sdk.NewClient(implementation(r.Version), options).Connect(ctx, &sdk.StreamableClientTransport{
		Endpoint: strings.TrimRight(r.Server, "/") + "/mcp", DisableStandaloneSSE: true, MaxRetries: -1,
		// A result is sent twice, and once of those escaped.
		MaxEventSize: 8 * onceward.MaxBodyBytes,
		HTTPClient: &http.Client{
			Transport:     bearer(strings.TrimSpace(r.Key)),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to Onceward, which must be running and be given an agent key: %w", err)
	}
	return session, nil
}

// bearer presents a key with each request.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}
