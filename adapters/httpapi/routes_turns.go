package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
)

func (a *API) turnRoutes() {
	handle(a, route{
		method: http.MethodPut, path: "/v1/turns/{turn}", id: "openTurn", roles: submitters, appends: true,
		summary: "Open a turn", details: "The same request again does nothing; one that differs gets 409.",
	}, func(r *request, in api.OpenTurn) (api.Turn, error) {
		return a.broker.OpenTurn(r.ctx, r.caller, r.path("turn"), in)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/turns/{turn}", id: "getTurn", roles: everyone,
		summary: "Read a turn",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.broker.Turn(r.ctx, r.caller, r.path("turn"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/stop", id: "stopTurn", roles: stoppers,
		summary: "Stop a turn", details: "Settles every open call and refuses new ones. It never waits for a device.",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.broker.StopTurn(r.ctx, r.caller, r.path("turn"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/end", id: "endTurn", roles: submitters, appends: true,
		summary: "End a turn that is done",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.broker.EndTurn(r.ctx, r.caller, r.path("turn"))
	})
}
