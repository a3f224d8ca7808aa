// Package console serves the web console: pages drawn on the server from what
// the queries and views answer. It decides nothing. Every read and every
// action goes to them as the signed-in key or user, whose role applies.
package console

import (
	"embed"
	"html/template"
	"io/fs"
	"net/http"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/oauth"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
)

// files holds all that a browser is ever sent.
//
//go:embed templates assets
var files embed.FS

// policy lets a page load this server's own files and nothing else: no inline script or style, and no frame around it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// maxFormBytes bounds a posted form. The largest holds the note of a refusal.
const maxFormBytes = 32 << 10

// ownHeader marks every answer of the console, so that the script can tell one from a proxy's.
const ownHeader = "Onceward-Console"

// Config is what a Console is made from.
type Config struct {
	Commands commands.Set
	Queries  queries.Set
	Auth     *auth.Authenticator
	// Feed tells a page when to be drawn again.
	Feed      *eventlog.Feed
	Clock     store.Clock
	Quota     quota.Pool
	Admission *admission.Controller
	// Draining is closed when the node begins to shut down.
	Draining    <-chan struct{}
	Projections *projections.Set
	OAuth       *oauth.Server
	Site        site.Site
	Log         zerolog.Logger
}

// Console is the http.Handler to mount at "/".
type Console struct {
	config   Config
	calls    calls.View
	activity activity.View

	origins *http.CrossOriginProtection
	pages   map[string]*template.Template
	routes  *http.ServeMux
}

// New returns the console of a broker.
func New(config Config) *Console {
	c := &Console{
		config: config, calls: calls.NewView(config.Projections), activity: activity.NewView(config.Projections),
		origins: http.NewCrossOriginProtection(), routes: http.NewServeMux(),
	}
	c.pages = parsePages(c.config.Clock.Now)

	assets, _ := fs.Sub(files, "assets") // it fails only on a bad name
	c.routes.Handle("GET /assets/{file}", http.StripPrefix("/assets", http.FileServerFS(assets)))
	c.routes.HandleFunc("GET "+signInPath, c.signInByLink)
	c.routes.HandleFunc("POST "+signInPath, c.signInByKey)
	c.action("POST /sign-out", c.signOut)

	c.page("GET /{$}", c.home)
	c.page("GET /approvals", c.approvals)
	c.page("GET /approvals/remembered", c.grants)
	c.page("GET /calls", c.listOfCalls)
	c.page("GET /calls/{id}", c.call)
	c.page("GET "+conversationPath, c.conversation)
	c.page("GET /chats", ownPageOnly(c.chats))
	c.page("GET /chats/{id}", ownPageOnly(c.ownChat))
	c.page("GET /agents", ownPageOnly(c.agents))
	c.page("GET /sign-ins", c.signIns)
	c.page("GET /devices", c.devices)
	c.page("POST /pairings", c.pair)
	c.page("GET /slots", c.slots)
	c.page("GET /slots/{name}", c.oneSlot)
	c.page("GET /projections", c.listProjections)
	c.signedIn("GET /calls/{id}/download", c.download)
	c.signedIn("GET /calls/{id}/files/{file}", c.downloadFile)

	c.action("POST /calls/{id}/decision", c.decide)
	c.action("POST /calls/{id}/stop", c.stop)
	c.action("POST /chats/{id}/stop", c.stopChat)
	c.action("POST /slots/{name}/release", c.release)
	c.action("POST /stop", c.stopEverything)
	c.action("POST /agents/{id}/revoke", c.revokeAgent)
	c.action("POST /sign-ins/{id}/end", c.endSignIn)
	c.action("POST /grants/{id}/withdraw", c.withdraw)
	c.action("POST /devices/{id}/revoke", c.revoke)
	c.action("POST /projections/{name}/rebuild", c.rebuild)

	c.consentRoutes()

	c.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		who, _ := c.identify(r) // only to draw the navigation
		c.refuse(w, visit{Request: r, who: who}, onceward.Refuse(onceward.CodeNotFound, "there is no such page"))
	})
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set(ownHeader, "1")
	header.Set("X-Frame-Options", "DENY")
	// "no-referrer" would blank the Origin of the console's own forms, which the check below needs over plain HTTP.
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if c.origins.Check(r) != nil {
		c.refuse(w, visit{Request: r}, onceward.Refuse(onceward.CodeForbidden, "the console takes no forms from another site"))
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if !c.refusesConsentRequest(w, r) {
		c.routes.ServeHTTP(w, r)
	}
}
