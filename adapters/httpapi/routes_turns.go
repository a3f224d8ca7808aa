package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (a *API) turnRoutes() {
	handle(a, route{
		method: http.MethodPut, path: "/v1/turns/{turn}", id: "openTurn", action: access.Submit,
		summary: "Open a turn", details: "The same request again does nothing; one that differs gets 409.",
	}, func(r *request, in api.OpenTurn) (api.Turn, error) {
		return a.commands.Calls.OpenTurn(r.ctx, r.caller, r.path("turn"), in)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/turns/{turn}", id: "getTurn", action: access.Read,
		summary: "Read a turn",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.queries.Calls.Turn(r.ctx, r.caller, r.path("turn"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/stop", id: "stopTurn", action: access.Stop,
		summary: "Stop a turn", details: "Settles every open call and refuses new ones. It never waits for a device.",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.commands.Calls.StopTurn(r.ctx, r.caller, r.path("turn"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/end", id: "endTurn", action: access.Submit,
		summary: "End a turn that is done",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.commands.Calls.EndTurn(r.ctx, r.caller, r.path("turn"))
	})
}
