package httpapi

import (
	"cmp"
	"math"
	"net/http"
	"reflect"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/render"
)

func (a *API) callRoutes() {
	waits := []parameter{waitParameter, whileParameter}

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/calls", id: "submitCall", action: access.Submit, query: waits,
		summary: "Submit a call", details: "The same key again is the same call, so this is safe to repeat.",
	}, func(r *request, in api.Submit) (api.Call, error) {
		wait, err := r.wait()
		if err != nil {
			return api.Call{}, err
		}
		return a.commands.Calls.Submit(r.ctx, r.caller, r.path("turn"), in, wait)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/steps", id: "submitSteps", action: access.Submit, query: waits,
		summary: "Submit several calls in order, all or none", details: "A wait ends when all are settled, or one is handed over.",
	}, func(r *request, in api.Steps) (api.Page[api.Call], error) {
		wait, err := r.wait()
		if err != nil {
			return api.Page[api.Call]{}, err
		}
		calls, err := a.commands.Calls.Steps(r.ctx, r.caller, r.path("turn"), in, wait)
		return api.Page[api.Call]{Items: calls}, err
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}", id: "getCall", action: access.Read, query: waits,
		summary: "Read a call, or wait for it",
	}, func(r *request, _ none) (api.Call, error) {
		wait, err := r.wait()
		if err != nil {
			return api.Call{}, err
		}
		return a.queries.Calls.Call(r.ctx, r.caller, r.path("call"), wait)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/content", id: "getCallContent", action: access.Read,
		query:   []parameter{waitParameter, {name: "page", of: reflect.TypeFor[int](), meaning: "From 1, which is the default."}},
		summary: "Read a call as a model should: text and images, of about 8,000 tokens a page",
	}, func(r *request, _ none) (api.Content, error) {
		page, badPage := r.number("page")
		wait, badWait := r.wait()
		if err := cmp.Or(badPage, badWait); err != nil {
			return api.Content{}, err
		}
		options := render.Options{Page: int(min(page, math.MaxInt32)), ApprovalURL: api.ApprovalURL(a.public.URL(r.http), r.path("call"))}
		return a.queries.Calls.Content(r.ctx, r.caller, r.path("call"), options, wait)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/stop", id: "stopCall", action: access.Stop,
		summary: "Stop one call, leaving its turn open",
	}, func(r *request, _ none) (api.Call, error) {
		return a.commands.Calls.StopCall(r.ctx, r.caller, r.path("call"), r.share)
	})
}
