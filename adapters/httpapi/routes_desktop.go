package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
)

var deviceParameter = parameter{name: "deviceId", required: true, meaning: "The device, which must be registered under this session."}

// desktopRoutes are the device protocol.
func (a *API) desktopRoutes() {
	a.enrolmentRoutes()
	a.inboxRoutes()
	a.toolRoutes()
}

// asDevice makes the caller the session's device.
func (r *request) asDevice(id string) error {
	device, err := r.api.broker.AsDevice(r.caller, id)
	if err == nil {
		r.caller = device
	}
	return err
}

func (a *API) enrolmentRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/pair", id: "desktopPair",
		summary: "Trade a pairing code for a session",
	}, func(r *request, in api.Pair) (paired api.Paired, err error) {
		err = a.guess(r.http, func() error {
			paired, err = a.broker.Pair(r.ctx, in)
			return err
		})
		return paired, err
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/devices", id: "desktopRegister", roles: sessions,
		summary: "Register a desktop, or update it", details: "409 means that the id is revoked or another user's.",
	}, func(r *request, in api.Register) (api.Registered, error) {
		return a.broker.Register(r.ctx, r.caller, in)
	})
}

func (a *API) inboxRoutes() {
	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/inbox", id: "desktopInbox", roles: sessions, query: []parameter{deviceParameter},
		summary: "Read what the device has to do",
	}, func(r *request, _ none) (api.Inbox, error) {
		if err := r.asDevice(r.query.Get("deviceId")); err != nil {
			return api.Inbox{}, err
		}
		return a.broker.Inbox(r.ctx, r.caller)
	})

	stream(a, route{
		method: http.MethodGet, path: "/api/desktop/inbox/stream", id: "desktopDoorbell", roles: sessions, query: []parameter{deviceParameter},
		summary: "Listen for changes to the inbox", streams: eventStreamType,
	}, a.doorbell)

	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/tool/call", id: "desktopUndecidedCall", roles: sessions,
		query:   []parameter{deviceParameter, {name: "toolCallId", required: true, meaning: "The call's id."}},
		summary: "Read all that an approval would cover",
	}, func(r *request, _ none) (api.UndecidedCall, error) {
		if err := r.asDevice(r.query.Get("deviceId")); err != nil {
			return api.UndecidedCall{}, err
		}
		return a.broker.UndecidedCall(r.ctx, r.caller, r.query.Get("toolCallId"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/copilot/tool-permission", id: "desktopPermit", roles: sessions,
		summary: "Give the user's answers to 1 to 50 calls",
	}, func(r *request, in api.Permissions) (api.Permitted, error) {
		return a.broker.Permit(r.ctx, r.caller, in)
	})

	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/activity", id: "desktopActivity", roles: sessions,
		query:   []parameter{{name: "workspaceId", meaning: "Lists only this workspace's."}},
		summary: "List the user's open turns that are bound to a device",
	}, func(r *request, _ none) (api.Activity, error) {
		return a.broker.Activity(r.ctx, r.caller, r.query.Get("workspaceId"))
	})
}

func (a *API) toolRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/claim", id: "desktopClaim", roles: sessions, cost: costsIfRefused, appends: true,
		summary: "Claim a call",
	}, func(r *request, in api.DeviceClaim) (api.Claimed, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Claimed{}, err
		}
		return a.broker.Claim(r.ctx, r.caller, in.ToolCallID, in.Claim)
	})

	// Not even a refused renewal is limited: 429 in place of 410 would leave the action running.
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/lease", id: "desktopRenew", roles: sessions, cost: costsNothing, appends: true,
		summary: "Renew a lease", details: "After 410 the desktop must stop the action.",
	}, func(r *request, in api.DeviceRenew) (api.Renewed, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Renewed{}, err
		}
		return a.broker.Renew(r.ctx, r.caller, in.ToolCallID, in.Renew)
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/complete", id: "desktopComplete", roles: sessions, cost: costsIfRefused, result: true, appends: true,
		summary: "Report a result",
	}, func(r *request, in api.DeviceReport) (api.Reported, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Reported{}, err
		}
		return a.broker.Complete(r.ctx, r.caller, in.ToolCallID, in.Report)
	})
}
