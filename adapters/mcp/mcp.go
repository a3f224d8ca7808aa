// Package mcp gives an agent the tools of its user's desktops over the Model
// Context Protocol: as streamable HTTP, and through a relay to that over stdio.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/keylock"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/toolset"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

const (
	// DefaultInline keeps an answer within the 60 s after which many clients give up.
	DefaultInline   = 45 * time.Second
	maxRequestBytes = 2 * onceward.MaxArgsBytes
	// smallRequest is the largest body that is read before its request is admitted, to find its lane.
	smallRequest = 8 << 10
	// resultCopies is how many times over a result is in memory while its answer is built.
	resultCopies = 16
)

// Config is what a Handler is made from.
type Config struct {
	Commands *commands.Calls
	Calls    *queries.Calls
	Devices  *queries.Devices
	Auth     *auth.Authenticator
	// Gate, unless nil, takes access tokens as well as the keys that Auth takes.
	Gate Gate
	Site site.Site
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
	Inline time.Duration
	// DoubtAfter is when a client that gives up in silence may have done so. 0 means DefaultDoubtAfter.
	DoubtAfter time.Duration
	Version    string
	Log        zerolog.Logger
}

// Handler serves MCP to agents. Any node can take any request.
type Handler struct {
	Config
	// submits puts the calls of one agent in order of arrival, and answers holds a call while its answer is being sent.
	submits, answers keylock.Locks[string]
	// deliveries has the latest calls of tools by request, and listed the version of the tools that each client last saw.
	deliveries *lru.Cache[events.Hash, *delivery]
	listed     *lru.Cache[events.Hash, string]
	// sequences has how far each client's requests have come.
	sequences  *lru.Cache[events.Hash, *sequence]
	gapTimeout time.Duration
}

// agent is one request of one agent.
type agent struct {
	*Handler
	who     access.Caller
	tools   toolset.Set
	request *http.Request
	share   *quota.Share
	ticket  *admission.Ticket
	stream  *stream
	// submitted lets the agent's next request go on.
	submitted func()
	// isInLine is set once the request has its place among the agent's submits.
	isInLine  bool
	arrivedAt time.Time
	delivery  *delivery
}

// NewHandler returns the handler of /mcp.
func NewHandler(config Config) *Handler {
	config.Inline, config.DoubtAfter = cmp.Or(config.Inline, DefaultInline), cmp.Or(config.DoubtAfter, DefaultDoubtAfter)
	config.Gate = cmp.Or[Gate](config.Gate, keysOnly{config.Auth})
	return &Handler{
		Config: config, gapTimeout: gapTimeout, deliveries: newCache[events.Hash, *delivery](),
		listed: newCache[events.Hash, string](), sequences: newCache[events.Hash, *sequence](),
	}
}

// maxRemembered bounds each memory of recent requests.
const maxRemembered = 1 << 14

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](maxRemembered) // it fails only on a size under 1
	return cache
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	share := h.Quota.Open(resultCopies)
	defer share.Close()
	h.authenticate(share.Writer(w), r, share)
}

func (h *Handler) authenticate(w http.ResponseWriter, r *http.Request, share *quota.Share) {
	if !h.allowsOrigin(r) {
		http.Error(w, "pages of this origin may not use MCP; the operator names those that may with --allow-origin", http.StatusForbidden)
		return
	}
	switch who, err := h.Gate.Authenticate(r); {
	case onceward.CodeOf(err) == onceward.CodeUnauthenticated:
		w.Header().Set("WWW-Authenticate", h.Gate.Challenge(r))
		http.Error(w, "send a valid agent key as Authorization: Bearer KEY", http.StatusUnauthorized)
	case err != nil:
		http.Error(w, h.refusalOf(err).Message, http.StatusServiceUnavailable)
	case who.Role != onceward.RoleAgent:
		http.Error(w, "MCP takes an agent key; make one with `onceward keys create --role agent --user USER`", http.StatusForbidden)
	default:
		a := &agent{
			Handler: h, who: who, tools: toolset.Set{Devices: h.Devices, Who: who, Keyed: true},
			request: r, share: share, submitted: func() {}, arrivedAt: time.Now(),
		}
		defer func() { a.submitted() }()
		if err := a.admit(w); err != nil {
			refuse(w, h.refusalOf(err))
		}
	}
}

// admit serves a request once it has its turn. A Stop has a lane of its own, so that it passes the calls that it may be about to stop.
func (a *agent) admit(w http.ResponseWriter) error {
	body, err := readBody(a.request.Body, smallRequest+1)
	if err != nil {
		return err
	}
	sent, lane := messageOf(body), admission.Ordinary
	if sent.isStop() || sent.Method == methodCancelled {
		lane = admission.Control
	}
	if a.ticket, err = a.Admission.Admit(a.request.Context(), a.who.Principal, lane, 0); err != nil {
		return err
	}
	defer a.ticket.Close()
	if len(body) > smallRequest {
		if sent, body, err = a.readLarge(body); err != nil {
			return err
		}
	}
	if a.ticket.ChargeBody(len(body)); !sent.isSubmit() {
		a.ticket.ChargeAllTime()
	}
	return a.serve(w, sent, body)
}

func (a *agent) serve(w http.ResponseWriter, sent message, body []byte) error {
	ctx := a.request.Context()
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold progress back until the result
	a.stream = &stream{ResponseWriter: w, request: ctx, ticket: a.ticket}
	defer a.stream.close()
	a.delivery = a.track(sent)
	defer a.finishDelivery()
	switch {
	case a.request.Method == http.MethodGet && strings.Contains(a.request.Header.Get("Accept"), eventStreamType):
		return a.serveChanges()
	case sent.Method == methodInitialize:
		session := newSession(sent)
		w.Header().Set(sessionHeader, session)
		a.noteListed(session)
		a.sequenceOf(session).begin(sent.ID)
	case sent.Method == methodDiscover:
		a.noteListed(a.session())
	case sent.Method == methodCancelled:
		a.cancel(context.WithoutCancel(ctx), sent.Params.RequestID)
	}
	if err := a.keepOrder(sent); err != nil {
		return err
	}
	server, r := a.newServer(sent), a.request.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxRequestBytes,
		// It would refuse a proxy on the same machine, and guards only servers that need no key.
		DisableLocalhostProtection: true,
	}).ServeHTTP(a.stream, r)
	return nil
}

func (a *agent) session() string { return a.request.Header.Get(sessionHeader) }

func readBody(body io.Reader, limit int64) ([]byte, error) {
	read, err := io.ReadAll(io.LimitReader(body, limit))
	if err != nil && onceward.CodeOf(err) == "" {
		err = onceward.Refuse(onceward.CodeInvalid, "the request body did not arrive whole")
	}
	return read, err
}

// refuse answers a request that did not reach the protocol.
func refuse(w http.ResponseWriter, refusal *onceward.Refusal) {
	if refusal.Code == onceward.CodeInvalid {
		http.Error(w, refusal.Message, http.StatusBadRequest)
		return
	}
	status := http.StatusServiceUnavailable
	if refusal.Code == onceward.CodeRateLimited {
		status = http.StatusTooManyRequests
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, refusal.Message, status)
}

func (h *Handler) refusalOf(err error) *onceward.Refusal {
	refusal := commands.RefusalOf(err)
	if refusal.Code == onceward.CodeInternal {
		h.Log.Error().Err(err).Msg("an MCP request failed")
	}
	return refusal
}
