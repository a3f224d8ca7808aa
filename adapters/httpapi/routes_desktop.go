package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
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
	device, err := r.api.auth.AsDevice(r.caller, id)
	if err == nil {
		r.caller = device
	}
	return err
}

func (a *API) enrolmentRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/pair", id: "desktopPair",
		summary: "Trade a pairing code for a session",
	}, func(r *request, in api.Pair) (api.Paired, error) {
		return a.commands.Credentials.Pair(r.ctx, in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/devices", id: "desktopRegister", action: access.ActAsDesktop,
		summary: "Register a desktop, or update it", details: "409 means that the id is revoked or another user's.",
	}, func(r *request, in api.Register) (api.Registered, error) {
		return a.commands.Devices.Register(r.ctx, r.caller, in)
	})
}

func (a *API) inboxRoutes() {
	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/inbox", id: "desktopInbox", action: access.ActAsDesktop, query: []parameter{deviceParameter},
		summary: "Read what the device has to do",
	}, func(r *request, _ none) (api.Inbox, error) {
		if err := r.asDevice(r.query.Get("deviceId")); err != nil {
			return api.Inbox{}, err
		}
		inbox, err := a.queries.Inboxes.Inbox(r.ctx, r.caller)
		a.commands.Calls.NoteCancelsDelivered(r.ctx, r.caller, inbox)
		return inbox, err
	})

	stream(a, route{
		method: http.MethodGet, path: "/api/desktop/inbox/stream", id: "desktopDoorbell", action: access.ActAsDesktop, query: []parameter{deviceParameter},
		summary: "Listen for changes to the inbox", streams: eventStreamType,
	}, a.doorbell)

	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/tool/call", id: "desktopUndecidedCall", action: access.ActAsDesktop, cost: costsIfRefused,
		query:   []parameter{deviceParameter, {name: "toolCallId", required: true, meaning: "The call's id."}},
		summary: "Read all that an approval would cover",
	}, func(r *request, _ none) (api.UndecidedCall, error) {
		if err := r.asDevice(r.query.Get("deviceId")); err != nil {
			return api.UndecidedCall{}, err
		}
		return a.queries.Inboxes.UndecidedCall(r.ctx, r.caller, r.query.Get("toolCallId"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/copilot/tool-permission", id: "desktopPermit", action: access.ActAsDesktop, cost: costsNothing,
		summary: "Give the user's answers to 1 to 50 calls",
	}, func(r *request, in api.Permissions) (api.Permitted, error) {
		return a.commands.Calls.AnswerApprovals(r.ctx, r.caller, in)
	})

	handle(a, route{
		method: http.MethodGet, path: "/api/desktop/activity", id: "desktopActivity", action: access.ActAsDesktop,
		query:   []parameter{{name: "workspaceId", meaning: "Lists only this workspace's."}},
		summary: "List the user's open turns that are bound to a device",
	}, func(r *request, _ none) (api.Activity, error) {
		return a.queries.Devices.Activity(r.ctx, r.caller, r.query.Get("workspaceId"))
	})
}

func (a *API) toolRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/claim", id: "desktopClaim", action: access.ActAsDesktop, cost: costsIfRefused,
		summary: "Claim a call",
	}, func(r *request, in api.DeviceClaim) (api.Claimed, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Claimed{}, err
		}
		return a.commands.Calls.Claim(r.ctx, r.caller, in.ToolCallID, in.Claim)
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/ask", id: "desktopAsk", action: access.ActAsDesktop, cost: costsIfRefused,
		summary: "Say what a call would do, or give it back to be approved",
	}, func(r *request, in api.DeviceAsk) (api.Asked, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Asked{}, err
		}
		return a.commands.Calls.Ask(r.ctx, r.caller, in.ToolCallID, in.Ask)
	})
	// Not even a refused renewal is limited: 429 in place of 410 would leave the action running.
	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/lease", id: "desktopRenew", action: access.ActAsDesktop, cost: costsNothing,
		summary: "Renew a lease", details: "After 410 the desktop must stop the action.",
	}, func(r *request, in api.DeviceRenew) (api.Renewed, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Renewed{}, err
		}
		return a.commands.Calls.Renew(r.ctx, r.caller, in.ToolCallID, in.Renew)
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/complete", id: "desktopComplete", action: access.ActAsDesktop, cost: costsIfRefused, result: true,
		summary: "Report a result",
	}, func(r *request, in api.DeviceReport) (api.Reported, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return api.Reported{}, err
		}
		return a.commands.Calls.Complete(r.ctx, r.caller, in.ToolCallID, in.Report)
	})
}
