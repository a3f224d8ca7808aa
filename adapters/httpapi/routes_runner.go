package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
)

// runnerRoutes let the backend run the calls of unbound turns, and those that were handed over.
func (a *API) runnerRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/claim", id: "claimCall", roles: backends, appends: true,
		summary: "Claim a call for the backend to run",
	}, func(r *request, in api.Claim) (api.Claimed, error) {
		return a.broker.Claim(r.ctx, r.caller, r.path("call"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/lease", id: "renewLease", roles: backends, appends: true,
		summary: "Renew the lease of a call that the backend runs", details: "After 410 the runner must stop.",
	}, func(r *request, in api.Renew) (api.Renewed, error) {
		return a.broker.Renew(r.ctx, r.caller, r.path("call"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/complete", id: "completeCall", roles: backends, result: true, appends: true,
		summary: "Report the result of a call that the backend ran",
	}, func(r *request, in api.Report) (api.Reported, error) {
		return a.broker.Complete(r.ctx, r.caller, r.path("call"), in)
	})
}
