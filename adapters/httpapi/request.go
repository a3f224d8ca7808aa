package httpapi

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/quota"
)

const (
	sessionCookie = "better-auth.session_token"
	// maxAnonymousBody is the limit of a body that comes with no credential.
	maxAnonymousBody = 4 << 10
	// maxStopBody is the largest body that is read before its request is admitted, to find whether it is a Stop.
	maxStopBody = 8 << 10
)

// Parameters that several routes have.
var (
	waitParameter = parameter{
		name: "waitMs", of: reflect.TypeFor[onceward.Millis](),
		meaning: "Holds the request until the call is settled or handed over, for this long at most. It never affects the call.",
	}
	whileParameter = parameter{
		name: "while", of: reflect.TypeFor[onceward.State](),
		meaning: "Makes the wait end as soon as the call is in any other state than this.",
	}
	userParameter   = parameter{name: "user", meaning: "Lists only this user's."}
	cursorParameter = parameter{name: "cursor", meaning: "The `nextCursor` of the page before."}
	limitParameter  = parameter{name: "limit", of: reflect.TypeFor[int](), meaning: "The most items in the page, up to 1,000. The default is 100."}
)

// request is what a handler is given.
type request struct {
	ctx    context.Context
	caller access.Caller
	query  url.Values
	share  *quota.Share
	ticket *admission.Ticket

	api       *API
	route     *route
	w         http.ResponseWriter
	http      *http.Request
	body      []byte // set if it was read before the request was admitted
	streaming bool   // the answer has begun
}

// path returns the value of a {name} in the route's path.
func (r *request) path(name string) string { return r.http.PathValue(name) }

// authenticate finds the caller, and refuses one whose role may not take the route's action.
func (r *request) authenticate() error {
	credential, err := r.credential()
	if err != nil {
		return err
	}
	if r.caller, err = r.api.auth.Authenticate(r.ctx, credential); err != nil {
		return err
	}
	if err := r.caller.May(r.route.action); err != nil {
		if r.route.ofDeviceProtocol() {
			return onceward.Refuse(onceward.CodeUnauthenticated, "the device protocol takes a session token, not a key")
		}
		return cmp.Or(r.spend(), err)
	}
	r.caller.Trace = api.ValidTraceparent(r.http.Header.Get("Traceparent"))
	return nil
}

func (r *request) credential() (string, error) {
	if bearer := auth.Bearer(r.http.Header); bearer != "" {
		return bearer, nil
	}
	if !r.route.ofDeviceProtocol() {
		return "", onceward.Refuse(onceward.CodeUnauthenticated, "send a key as Authorization: Bearer KEY")
	}
	for _, name := range []string{"__Secure-" + sessionCookie, sessionCookie} {
		cookie, err := r.http.Cookie(name)
		if err != nil {
			continue
		}
		if r.api.origins.Check(r.http) != nil {
			return "", onceward.Refuse(onceward.CodeForbidden, "a request with the session cookie must not come from another origin")
		}
		return cookie.Value, nil
	}
	return "", onceward.Refuse(onceward.CodeUnauthenticated, "sign in: send a session token as the cookie %s or as a bearer token", sessionCookie)
}

// admit returns once the request may be worked on.
func (r *request) admit() (err error) {
	lane, isAgent := r.route.lane(), r.caller.Role == onceward.RoleAgent
	isStop := r.route.action == access.Stop
	if size := max(r.http.ContentLength, int64(r.bodyInMemory())); r.route.isStop != nil && isAgent && 0 < size && size <= maxStopBody {
		if r.body, err = r.api.readBody(r.w, r.http, maxStopBody); err != nil {
			return err
		}
		if isStop = r.route.isStop(r.body); isStop {
			lane = admission.Control
		}
	}
	if r.ticket, err = r.api.admission.Admit(r.ctx, r.caller.Principal, lane, r.bodyInMemory()); err != nil {
		return err
	}
	if r.route.method == http.MethodGet || isStop && isAgent {
		r.ticket.ChargeAllTime()
	}
	return nil
}

// bodyInMemory returns the size of a body that arrived whole, before the request could be admitted.
func (r *request) bodyInMemory() int {
	if op, multiplexed := r.w.(*operation); multiplexed {
		return len(op.requestBody)
	}
	return 0
}

// closeTicket ends the request's admission. On a connection, that lasts until the answer has been sent.
func (r *request) closeTicket() {
	if op, multiplexed := r.w.(*operation); multiplexed {
		op.ticket = r.ticket
	} else {
		r.ticket.Close()
	}
}

// spend counts the request against its user, if it is a session's.
func (r *request) spend() error {
	if r.caller.Role != onceward.RoleSession {
		return nil
	}
	return r.api.requests.take(r.caller.User)
}

// parseQuery refuses, in the backend API, a parameter that is unknown or repeated: a misspelled filter would list too much.
func (r *request) parseQuery() (err error) {
	if r.http.URL.RawQuery != "" {
		if r.query, err = url.ParseQuery(r.http.URL.RawQuery); err != nil {
			return onceward.Refuse(onceward.CodeInvalid, "the query is not URL-encoded")
		}
	}
	for _, p := range r.route.query {
		if p.required && r.query.Get(p.name) == "" {
			return onceward.Refuse(onceward.CodeInvalid, "the query needs %s", p.name)
		}
	}
	if !strings.HasPrefix(r.route.path, "/v1/") {
		return nil
	}
	for name, values := range r.query {
		if len(values) > 1 || !slices.ContainsFunc(r.route.query, func(p parameter) bool { return p.name == name }) {
			return onceward.Refuse(onceward.CodeInvalid, "the query parameter %.100q is unknown or repeated; see /openapi.json", name)
		}
	}
	return nil
}

// number returns a parameter that is a whole number, or 0 if it is absent.
func (r *request) number(name string) (int64, error) {
	text := r.query.Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, onceward.Refuse(onceward.CodeInvalid, "%s must be a whole number, 0 or more", name)
	}
	return n, nil
}

func (r *request) wait() (queries.Wait, error) {
	ms, err := r.number(waitParameter.name)
	return queries.Wait{For: onceward.Millis(ms), While: onceward.State(r.query.Get(whileParameter.name)), Quota: r.share, Ticket: r.ticket}, err
}

func (r *request) paging() (api.Paging, error) {
	limit, err := r.number(limitParameter.name)
	return api.Paging{Cursor: r.query.Get(cursorParameter.name), Limit: int(min(limit, math.MaxInt32))}, err
}

// bind reads the body into in. No body is the same as {}.
func bind[In any](r *request, in *In) (err error) {
	limit := int64(onceward.MaxBodyBytes)
	if r.route.action == "" {
		limit = maxAnonymousBody
	}
	if r.route.in == nil && r.http.ContentLength == 0 {
		return nil
	}
	body := r.body
	if body == nil {
		body, err = r.api.readBody(r.w, r.http, limit)
	}
	if err != nil || len(body) == 0 {
		return err
	}
	r.ticket.ChargeBody(len(body))
	if r.route.ofDeviceProtocol() {
		return decode(body, in, api.Verbatim, r.route.result)
	}
	return decode(body, in, strict, r.route.result)
}
