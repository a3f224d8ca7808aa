// Package mcp gives an agent the tools of its user's desktops over the Model
// Context Protocol: as streamable HTTP, and through a relay to that over stdio.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/store"
)

const (
	// DefaultInline keeps an answer within the 60 s after which many clients give up.
	DefaultInline = 45 * time.Second
	// writeTimeout is how long a client may take over an answer, after the wait for it.
	writeTimeout    = 2 * time.Minute
	maxRequestBytes = 2 * onceward.MaxArgsBytes
	// resultCopies is how many times over a result is in memory while its answer is built. It is sent twice, and once of those escaped.
	resultCopies = 16

	instructions = "These tools act on the user's own computer, and each call runs at most once. " +
		"Give every new action a new idempotencyKey. If an answer is lost, repeat the call with the same key and arguments. " +
		"Never repeat an action whose outcome is unknown without first looking at what it changed."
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

// Config is what a Handler is made from.
type Config struct {
	Commands *commands.Calls
	Calls    *queries.Calls
	Devices  *queries.Devices
	Auth     *auth.Authenticator
	// Gate, unless nil, takes access tokens as well as the keys that Auth takes.
	Gate Gate
	// Hash is keyed, and the same on every node.
	Hash  func(string) events.Hash
	Clock store.Clock
	// RestoredAt is when the store was last restored from a backup, or 0.
	RestoredAt onceward.Instant
	Quota      quota.Pool
	Admission  *admission.Controller
	// Draining is closed when the node begins to shut down.
	Draining <-chan struct{}
	// Inline is how long a tool waits before it answers with a handle. 0 means DefaultInline.
	Inline  time.Duration
	Version string
	Log     zerolog.Logger
}

// Handler serves MCP to agent keys. It keeps no sessions, so any node can take any request.
type Handler struct {
	config    Config
	transport http.Handler
}

// agent is one request of one agent.
type agent struct {
	Config
	who    access.Caller
	share  *quota.Share
	ticket *admission.Ticket
	// request ends when the client has gone.
	request context.Context
}

type serverKey struct{}

// NewHandler returns the handler of /mcp.
func NewHandler(config Config) *Handler {
	config.Gate = cmp.Or[Gate](config.Gate, keysOnly{config.Auth})
	config.Inline = cmp.Or(config.Inline, DefaultInline)
	serverOf := func(r *http.Request) *sdk.Server { return r.Context().Value(serverKey{}).(*sdk.Server) }
	return &Handler{config, sdk.NewStreamableHTTPHandler(serverOf, &sdk.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxRequestBytes,
		// It would refuse a proxy on the same machine, and guards only servers that need no key.
		DisableLocalhostProtection: true,
	})}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	share := h.config.Quota.Open(resultCopies)
	defer share.Close()
	h.authenticate(share.Writer(w), r, share)
}

func (h *Handler) authenticate(w http.ResponseWriter, r *http.Request, share *quota.Share) {
	a := agent{Config: h.config, request: r.Context(), share: share}
	var err error
	switch a.who, err = a.Gate.Authenticate(r); {
	case onceward.CodeOf(err) == onceward.CodeUnauthenticated:
		w.Header().Set("WWW-Authenticate", a.Gate.Challenge(r))
		http.Error(w, "send a valid agent key as Authorization: Bearer KEY", http.StatusUnauthorized)
	case err != nil:
		http.Error(w, a.refusalOf(err).Message, http.StatusServiceUnavailable)
	case a.who.Role != onceward.RoleAgent:
		http.Error(w, "MCP takes an agent key; make one with `onceward keys create --role agent --user USER`", http.StatusForbidden)
	default:
		h.serve(w, r, a)
	}
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, a agent) {
	var err error
	if a.ticket, err = a.Admission.Admit(r.Context(), a.who.Principal, admission.Ordinary, 0); err != nil {
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusTooManyRequests)
		return
	}
	defer a.ticket.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	if onceward.CodeOf(err) == onceward.CodeUnavailable { // which the SDK would call a bad request
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	} else if err != nil {
		http.Error(w, "the request body did not arrive whole", http.StatusBadRequest)
		return
	}
	r = r.WithContext(context.WithValue(r.Context(), serverKey{}, newServer(a.Version, a.listTools, a.callTool)))
	r.Body = io.NopCloser(bytes.NewReader(body))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(a.Inline + writeTimeout)) // if it fails, so does the write
	w.Header().Set("X-Accel-Buffering", "no")                                                   // or nginx would hold progress back until the result
	h.transport.ServeHTTP(w, r)
}

// newServer returns a server whose tools are whatever list says at the time. A
// call goes to call whether or not its tool is listed, so that a repeat is
// answered even after its desktop has gone.
func newServer(version string, list func(context.Context) ([]*sdk.Tool, error), call sdk.ToolHandler) *sdk.Server {
	server := sdk.NewServer(implementation(version), &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			switch request := request.(type) {
			case *sdk.ListToolsRequest:
				tools, err := list(ctx)
				if err != nil {
					return nil, err
				}
				return &sdk.ListToolsResult{Tools: tools, Cacheable: sdk.Cacheable{CacheScope: "private"}}, nil
			case *sdk.CallToolRequest:
				// The raw AddTool, because the typed one rounds big integers.
				server.AddTool(&sdk.Tool{Name: request.Params.Name, InputSchema: map[string]string{"type": "object"}}, call)
			}
			return next(ctx, method, request)
		}
	})
	return server
}

func implementation(version string) *sdk.Implementation {
	return &sdk.Implementation{Name: "onceward", Version: cmp.Or(version, "unknown")}
}

func (a agent) refusalOf(err error) *onceward.Refusal {
	refusal := commands.RefusalOf(err)
	if refusal.Code == onceward.CodeInternal {
		a.Log.Error().Err(err).Msg("an MCP request failed")
	}
	return refusal
}
