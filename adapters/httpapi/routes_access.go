package httpapi

import (
	"net/http"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func (a *API) accessRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/sessions", id: "openSession", roles: backends,
		summary: "Sign a user in",
	}, func(r *request, in api.OpenSession) (api.Session, error) {
		return a.broker.OpenSession(r.ctx, r.caller, in)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/sessions/{session}", id: "endSession", roles: deciders,
		summary: "Sign a session out",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.broker.EndSession(r.ctx, r.caller, r.path("session"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/pairings", id: "createPairing", roles: backends,
		summary: "Make a code that a desktop can trade, once, for a session",
	}, func(r *request, in api.CreatePairing) (api.Pairing, error) {
		return a.broker.CreatePairing(r.ctx, r.caller, in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/sign-ins", id: "createSignIn",
		roles:   []onceward.Role{onceward.RoleAdmin, onceward.RoleBackend, onceward.RoleAgent, onceward.RoleAuditor},
		summary: "Make a code that signs one browser in to the console as this key", details: "The browser opens /sign-in?code=CODE.",
	}, func(r *request, _ none) (api.Pairing, error) {
		return a.broker.CreateSignIn(r.ctx, r.caller)
	})

	list(a, route{
		path: "/v1/devices", id: "listDevices", roles: everyone, query: []parameter{userParameter},
		summary: "List devices, with their presence and tools",
	}, func(r *request, paging api.Paging) (api.Page[api.Device], error) {
		return a.broker.Devices(r.ctx, r.caller, r.query.Get("user"), paging)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/devices/{device}", id: "revokeDevice", roles: deciders,
		summary: "Revoke a device for good, and end its turns",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.broker.RevokeDevice(r.ctx, r.caller, r.path("device"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/keys", id: "createKey", roles: admins,
		summary: "Make a key",
	}, func(r *request, in api.CreateKey) (api.Key, error) {
		return a.broker.CreateKey(r.ctx, r.caller, in)
	})

	list(a, route{
		path: "/v1/keys", id: "listKeys", roles: admins,
		summary: "List the keys that are in force",
	}, func(r *request, paging api.Paging) (api.Page[api.Key], error) {
		return a.broker.Keys(r.ctx, r.caller, paging)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/keys/{key}", id: "revokeKey", roles: admins,
		summary: "Revoke a key", details: "A key cannot revoke itself.",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.broker.RevokeKey(r.ctx, r.caller, r.path("key"))
	})
}
