package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/admission"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// route is one row of the table. To add one, call handle, list or stream from the
// file of its area; the OpenAPI document and the test of roles then cover it.
type route struct {
	method, path string
	// id, summary and details are for the OpenAPI document.
	id, summary, details string
	// action says which roles may use the route. With none, the route needs no credential.
	action access.Action
	query  []parameter
	// streams is the media type of a streamed answer.
	streams  string
	upgrades bool
	// uploads marks a body that is the bytes of a file.
	uploads bool
	// result marks a body whose data is never a reason to refuse it.
	result bool
	cost   cost
	// isStop is set on a route where only the body tells a Stop from other requests.
	isStop func(body []byte) bool

	in, out reflect.Type // nil if there is no body
	api     *API
	run     func(*request) error
}

// parameter is a key of the query.
type parameter struct {
	name, meaning string
	of            reflect.Type // nil means string
	required      bool
}

// cost says when a session's request counts against its user's rate limit. One in the control lane never does.
type cost int

const (
	costsAlways cost = iota
	costsIfRefused
	costsNothing
)

// none is the In of a route that takes no body, and the Out of one that answers {}.
type none struct{}

func bodyType[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

// handle adds a route that takes and answers JSON.
func handle[In, Out any](a *API, rt route, handler func(*request, In) (Out, error)) {
	rt.in, rt.out = bodyType[In](), bodyType[Out]()
	stream(a, rt, func(r *request) error {
		var in In
		if err := bind(r, &in); err != nil {
			return err
		}
		if err := a.auth.Recheck(r.caller); err != nil { // a client can take minutes over its body
			return err
		}
		out, err := handler(r, in)
		if err != nil {
			return err
		}
		return a.answer(r.share, r.ticket, r.w, http.StatusOK, jsonType, &out)
	})
}

// list adds a route that answers one page of a list.
func list[Item any](a *API, rt route, handler func(*request, api.Paging) (api.Page[Item], error)) {
	rt.method, rt.query = http.MethodGet, append(rt.query, cursorParameter, limitParameter)
	handle(a, rt, func(r *request, _ none) (api.Page[Item], error) {
		paging, err := r.paging()
		if err != nil {
			return api.Page[Item]{}, err
		}
		return handler(r, paging)
	})
}

// stream adds a route that writes its own answer, after request.startStream.
func stream(a *API, rt route, handler func(*request) error) {
	rt.api, rt.run = a, handler
	a.table = append(a.table, &rt)
	a.routes.Handle(rt.method+" "+rt.path, &rt)
	a.site.Handle(rt.method+" "+rt.path, &rt)
}

func (rt *route) ofDeviceProtocol() bool { return strings.HasPrefix(rt.path, "/api/") }

// lane keeps Stop, answers and revocations, and a desktop's own work, clear of the caller's other requests.
func (rt *route) lane() admission.Lane {
	switch {
	case rt.action == access.Stop, rt.action == access.Decide, rt.action == access.SignOut, rt.upgrades,
		rt.action == access.ManageKeys && rt.method == http.MethodDelete:
		return admission.Control
	case rt.uploads:
		return admission.Uploads
	case rt.streams == bytesType:
		return admission.Downloads
	case rt.ofDeviceProtocol() && rt.cost != costsAlways:
		return admission.Runner
	default:
		return admission.Ordinary
	}
}

func (rt *route) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r := &request{api: rt.api, route: rt, w: w, http: req, ctx: req.Context()}
	op, multiplexed := w.(*operation)
	if multiplexed {
		r.share, op.route = op.share, rt
	} else {
		r.share = rt.api.quota.Open(resultCopies)
		defer r.share.Close()
	}
	err := r.serve()
	switch {
	case err == nil || errors.Is(err, errReaderGone):
	case !r.streaming:
		rt.api.fail(w, rt, err)
	default:
		if failureOf(err).code == onceward.CodeInternal {
			rt.api.log.Error().Err(err).Str("route", rt.path).Msg("stream failed")
		}
		// A stream that ended cleanly would pass for a whole one.
		if multiplexed {
			op.conn.frames.Close()
			return
		}
		panic(http.ErrAbortHandler)
	}
}

func (r *request) serve() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %s\n%s", describePanic(cause), debug.Stack())
		}
	}()
	if r.route.action != "" {
		if err := r.authenticate(); err != nil {
			return err
		}
		if err := r.admit(); err != nil {
			return err
		}
		defer r.closeTicket()
	}
	if r.route.cost == costsAlways && r.route.lane() != admission.Control {
		if err := r.spend(); err != nil {
			return err
		}
	}
	if err = r.parseQuery(); err == nil {
		err = r.traced()
	}
	if err != nil && r.route.cost == costsIfRefused && failureOf(err).status < http.StatusInternalServerError {
		return cmp.Or(r.spend(), err)
	}
	return err
}

// describePanic quotes only the runtime's own errors, since any other value may hold content.
func describePanic(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}

// noRoute answers a request that matches nothing in the table.
func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := a.routes.Handler(&http.Request{Method: method, URL: r.URL}); strings.HasPrefix(pattern, method) {
			allowed = append(allowed, method)
		}
	}
	rt := &route{path: "/"}
	if strings.HasPrefix(r.URL.Path, "/api/") {
		rt.path = "/api/"
	}
	if allowed == nil {
		a.fail(w, rt, onceward.Refuse(onceward.CodeNotFound, "no such route; /openapi.json lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.fail(w, rt, &failure{status: http.StatusMethodNotAllowed, code: onceward.CodeInvalid, message: "this route takes " + strings.Join(allowed, " or ")})
}
