// Package httpapi serves the backend API and the device protocol over HTTP, and
// over the multiplexed connection, from one table of routes that also yields the
// OpenAPI document. It decodes, authenticates, limits and encodes; every
// decision is made in package commands or queries.
package httpapi

import (
	"cmp"
	"context"
	"fmt"
	stdlog "log"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/projections"
)

// DefaultRateLimit is the usual value of Config.RateLimit.
const DefaultRateLimit = 600

// Config is what an API is made from.
type Config struct {
	Commands commands.Set
	Queries  queries.Set
	Auth     *auth.Authenticator
	// Feed serves the stream of events, and the check of readiness.
	Feed *eventlog.Feed
	// Writable fails while the store refuses writes.
	Writable func(context.Context) error
	// Quota bounds the memory of large answers.
	Quota quota.Pool
	// Admission bounds what one agent key or session may ask of the node.
	Admission *admission.Controller
	// OnDrain is called when a shutdown begins, to end the waits of queries.
	OnDrain func()
	Log     zerolog.Logger
	// Site gives links their address, and names the origins that may call the API from a browser.
	Site site.Site
	// RateLimit is how many requests one user's sessions may make in a burst,
	// and again each minute. 0 means no limit.
	RateLimit int
	// ClientTimeout is how long a client may take to send a request or to accept an
	// answer, beyond the time allowed for its size. 0 means 30 s.
	ClientTimeout time.Duration
	// Publishers and Metrics are served unless they are nil.
	Publishers Publishers
	Metrics    http.Handler
	// Tracer, unless nil, gives a span to each request that has a traceparent.
	Tracer trace.Tracer
	// Projections, unless nil, adds the routes of the list of calls and of the projections.
	Projections *projections.Set
	// Exporter, unless nil, adds the routes of checkpoints and exports.
	Exporter *export.Exporter
}

// API is the http.Handler of a node.
type API struct {
	commands      commands.Set
	queries       queries.Set
	auth          *auth.Authenticator
	feed          *eventlog.Feed
	writable      func(context.Context) error
	onDrain       func()
	log           zerolog.Logger
	clientTimeout time.Duration
	tracer        trace.Tracer
	public        site.Site
	// withCORS is site, open to the origins that the operator names.
	withCORS http.Handler

	table []*route
	// routes serves the table, and is all that a multiplexed connection reaches. site adds what is mounted.
	routes, site *http.ServeMux

	origins   *http.CrossOriginProtection
	requests  *limiter
	uploads   *semaphore.Weighted
	files     *semaphore.Weighted
	quota     quota.Pool
	admission *admission.Controller

	// draining ends at Drain, and aborted when Shutdown runs out of time.
	draining, aborted context.Context
	drain, abort      context.CancelFunc
	drainLock         sync.Mutex // orders each new connection before or after Drain
	connections       sync.WaitGroup
}

var errShuttingDown = onceward.Refuse(onceward.CodeUnavailable, "the server is shutting down; repeat the request")

// New returns the API of a broker.
func New(config Config) *API {
	a := &API{
		commands:      config.Commands,
		queries:       config.Queries,
		auth:          config.Auth,
		feed:          config.Feed,
		writable:      config.Writable,
		onDrain:       config.OnDrain,
		log:           config.Log,
		clientTimeout: cmp.Or(config.ClientTimeout, 30*time.Second),
		tracer:        config.Tracer,
		public:        config.Site,
		routes:        http.NewServeMux(),
		site:          http.NewServeMux(),
		origins:       http.NewCrossOriginProtection(),
		requests:      newLimiter(config.RateLimit, fmt.Sprintf("this user is over the limit of %d requests a minute", config.RateLimit)),
		uploads:       semaphore.NewWeighted(uploadQuota),
		files:         semaphore.NewWeighted(maxLargeFiles),
		quota:         config.Quota,
		admission:     config.Admission,
	}
	a.draining, a.drain = context.WithCancel(context.Background())
	a.aborted, a.abort = context.WithCancel(context.Background())

	a.withCORS = config.Site.WithCORS(a.site)
	a.routes.HandleFunc("/", a.noRoute)
	a.site.HandleFunc("/v1/", a.noRoute)
	a.site.HandleFunc("/api/", a.noRoute)
	a.healthRoutes()
	a.metricsRoutes(config.Metrics)
	a.eventRoutes()
	a.publisherRoutes(config.Publishers)
	a.openAPIRoutes()
	a.connectionRoutes()
	a.accessRoutes()
	a.signInRoutes()
	a.turnRoutes()
	a.callRoutes()
	a.outputRoutes()
	a.agentRoutes()
	a.approvalRoutes()
	a.runnerRoutes()
	a.fileRoutes()
	a.slotRoutes()
	a.historyRoutes()
	a.erasureRoutes()
	if config.Exporter != nil {
		a.exportRoutes(config.Exporter)
	}
	a.viewRoutes(config.Projections)
	a.desktopRoutes()
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isOpenToOtherOrigins(r.URL.Path) {
		a.withCORS.ServeHTTP(w, r)
	} else {
		a.site.ServeHTTP(w, r)
	}
}

// isOpenToOtherOrigins leaves out the console, whose pages are for its own origin alone.
func isOpenToOtherOrigins(path string) bool {
	return strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/api/") || path == "/mcp" || path == "/openapi.json" ||
		strings.HasPrefix(path, "/.well-known/oauth-") || strings.HasPrefix(path, "/oauth/") && path != "/oauth/authorize"
}

// Server returns an HTTP server for the API that bounds slow and idle clients.
// It has no WriteTimeout, which would end long polls and streams; each write
// has a deadline instead. Shutting it down drains the API.
func (a *API) Server() *http.Server {
	server := &http.Server{
		Handler:        a,
		ReadTimeout:    a.clientTimeout,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       stdlog.New(a.log.With().Str(zerolog.LevelFieldName, "warn").Logger(), "", 0),
	}
	server.RegisterOnShutdown(a.Drain)
	return server
}

// Drain begins a shutdown: waits answer with things as they stand, doorbells
// rotate, /readyz fails, and multiplexed connections close once they are idle.
func (a *API) Drain() {
	a.drainLock.Lock()
	defer a.drainLock.Unlock()
	a.onDrain()
	a.drain()
}

// Shutdown drains the API and waits for its multiplexed connections, which
// http.Server.Shutdown does not know of. If ctx ends first, it drops them.
func (a *API) Shutdown(ctx context.Context) error {
	a.Drain()
	stop := context.AfterFunc(ctx, a.abort)
	a.connections.Wait()
	if !stop() {
		return ctx.Err()
	}
	return nil
}

// admitConnection counts one more multiplexed connection, unless the API is draining.
func (a *API) admitConnection() bool {
	a.drainLock.Lock()
	defer a.drainLock.Unlock()
	if a.draining.Err() != nil {
		return false
	}
	a.connections.Add(1)
	return true
}
