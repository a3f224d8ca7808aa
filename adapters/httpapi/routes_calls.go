package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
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
		method: http.MethodPost, path: "/v1/calls/{call}/stop", id: "stopCall", action: access.Stop,
		summary: "Stop one call, leaving its turn open",
	}, func(r *request, _ none) (api.Call, error) {
		return a.commands.Calls.StopCall(r.ctx, r.caller, r.path("call"), r.share)
	})
}
