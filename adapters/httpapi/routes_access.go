package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (a *API) accessRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/sessions", id: "openSession", action: access.SignUsersIn,
		summary: "Sign a user in",
	}, func(r *request, in api.OpenSession) (api.Session, error) {
		return a.commands.Credentials.OpenSession(r.ctx, r.caller, in)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/sessions/{session}", id: "endSession", action: access.SignOut,
		summary: "Sign a session out",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.commands.Credentials.EndSession(r.ctx, r.caller, r.path("session"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/pairings", id: "createPairing", action: access.SignUsersIn,
		summary: "Make a code that a desktop can trade, once, for a session",
	}, func(r *request, in api.CreatePairing) (api.Pairing, error) {
		return a.commands.Credentials.CreatePairing(r.ctx, r.caller, in)
	})

	list(a, route{
		path: "/v1/devices", id: "listDevices", action: access.Read, query: []parameter{userParameter},
		summary: "List devices, with their presence and tools",
	}, func(r *request, paging api.Paging) (api.Page[api.Device], error) {
		return a.queries.Devices.List(r.ctx, r.caller, r.query.Get("user"), paging)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/devices/{device}", id: "revokeDevice", action: access.SignOut,
		summary: "Revoke a device for good, and end its turns", details: "Every session token that registered it is barred too.",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.commands.Devices.Revoke(r.ctx, r.caller, r.path("device"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/keys", id: "createKey", action: access.MakeKeys,
		summary: "Make a key", details: "A backend can make only agent keys.",
	}, func(r *request, in api.CreateKey) (api.Key, error) {
		return a.commands.Credentials.CreateKey(r.ctx, r.caller, in)
	})

	list(a, route{
		path: "/v1/keys", id: "listKeys", action: access.ManageKeys,
		summary: "List the keys that are in force", details: "A backend gets the agent keys. A session gets its user's agent keys.",
	}, func(r *request, paging api.Paging) (api.Page[api.Key], error) {
		return a.queries.Access.Keys(r.ctx, r.caller, paging)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/keys/{key}", id: "revokeKey", action: access.ManageKeys,
		summary: "Revoke a key", details: "An agent key's turns are stopped. A key cannot revoke itself. A backend can revoke only agent keys. A session can revoke its user's agent keys.",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.commands.Credentials.RevokeKey(r.ctx, r.caller, r.path("key"))
	})
}
