package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
)

func (a *API) callRoutes() {
	waits := []parameter{waitParameter, whileParameter}

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/calls", id: "submitCall", roles: submitters, query: waits, appends: true,
		summary: "Submit a call", details: "The same key again is the same call, so this is safe to repeat.",
	}, func(r *request, in api.Submit) (api.Call, error) {
		wait, err := r.wait()
		if err != nil {
			return api.Call{}, err
		}
		return a.broker.Submit(r.ctx, r.caller, r.path("turn"), in, wait)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/steps", id: "submitSteps", roles: submitters, query: waits, appends: true,
		summary: "Submit several calls in order, all or none", details: "A wait ends when all are settled, or one is handed over.",
	}, func(r *request, in api.Steps) (api.Page[api.Call], error) {
		wait, err := r.wait()
		if err != nil {
			return api.Page[api.Call]{}, err
		}
		calls, err := a.broker.Steps(r.ctx, r.caller, r.path("turn"), in, wait)
		return api.Page[api.Call]{Items: calls}, err
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}", id: "getCall", roles: everyone, query: waits,
		summary: "Read a call, or wait for it",
	}, func(r *request, _ none) (api.Call, error) {
		wait, err := r.wait()
		if err != nil {
			return api.Call{}, err
		}
		return a.broker.Call(r.ctx, r.caller, r.path("call"), wait)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/stop", id: "stopCall", roles: stoppers,
		summary: "Stop one call, leaving its turn open",
	}, func(r *request, _ none) (api.Call, error) {
		return a.broker.StopCall(r.ctx, r.caller, r.path("call"))
	})
}
