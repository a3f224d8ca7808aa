package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// runnerRoutes let the backend run the calls of unbound turns, and those that were handed over.
func (a *API) runnerRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/claim", id: "claimCall", action: access.Run,
		summary: "Claim a call for the backend to run",
	}, func(r *request, in api.Claim) (api.Claimed, error) {
		return a.commands.Calls.Claim(r.ctx, r.caller, r.path("call"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/lease", id: "renewLease", action: access.Run,
		summary: "Renew the lease of a call that the backend runs", details: "After 410 the runner must stop.",
	}, func(r *request, in api.Renew) (api.Renewed, error) {
		return a.commands.Calls.Renew(r.ctx, r.caller, r.path("call"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/complete", id: "completeCall", action: access.Run, result: true,
		summary: "Report the result of a call that the backend ran",
	}, func(r *request, in api.Report) (api.Reported, error) {
		return a.commands.Calls.Complete(r.ctx, r.caller, r.path("call"), in)
	})
}
