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
		method: http.MethodPost, path: "/v1/chats/{chat}/stop", id: "stopChat", action: access.Stop,
		query:   []parameter{{name: "user", meaning: "Whose chat it is. An agent key or a session may leave it out."}},
		summary: "Stop every turn of a chat",
	}, func(r *request, _ none) (api.Stopped, error) {
		return a.commands.Calls.StopChat(r.ctx, r.caller, r.query.Get("user"), r.path("chat"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/users/{user}/stop", id: "stopUser", action: access.Stop,
		summary: "Stop every turn of a user",
	}, func(r *request, _ none) (api.Stopped, error) {
		return a.commands.Calls.StopUser(r.ctx, r.caller, r.path("user"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/end", id: "endTurn", action: access.Submit,
		summary: "End a turn that is done",
	}, func(r *request, _ none) (api.Turn, error) {
		return a.commands.Calls.EndTurn(r.ctx, r.caller, r.path("turn"))
	})
}
