package client

import (
	"context"

	"github.com/onceward/onceward/api"
)

// Device is one desktop's client of the device protocol. It is safe for concurrent use.
type Device struct {
	link *link
	id   string
}

// NewDevice returns a client for the device with the given id, a UUID, signed
// in with a session token. It connects when it is first used.
func NewDevice(server, token, deviceID string, options ...Option) (*Device, error) {
	l, err := newLink(server, token, options)
	if err != nil {
		return nil, err
	}
	return &Device{l, deviceID}, nil
}

// Pair trades a pairing code for a session token. A code works once.
func Pair(ctx context.Context, server, code string, options ...Option) (token string, err error) {
	l, err := newLink(server, "", options)
	if err != nil {
		return "", err
	}
	defer l.close()
	paired, err := send[api.Paired](ctx, l, post("/api/desktop/pair", api.Pair{Code: code}).unrepeatable())
	return paired.Token, err
}

// ID returns the device's id.
func (d *Device) ID() string { return d.id }

// Close releases the client's connections. Close its doorbells first.
func (d *Device) Close() { d.link.close() }

// Register announces the device or updates it. It fills in the DeviceID.
func (d *Device) Register(ctx context.Context, device api.Register) (api.Registered, error) {
	device.DeviceID = d.id
	return send[api.Registered](ctx, d.link, post("/api/desktop/devices", device))
}

// Inbox returns what the device has to do.
func (d *Device) Inbox(ctx context.Context) (api.Inbox, error) {
	return send[api.Inbox](ctx, d.link, get("/api/desktop/inbox", where("deviceId", d.id)))
}

// Claim takes the sole right to run a call. It mints the execution token if the
// claim has none; a desktop with a journal mints its own and writes it down first.
func (d *Device) Claim(ctx context.Context, callID string, claim api.Claim) (api.Claimed, error) {
	body := api.DeviceClaim{DeviceCall: d.call(callID), Claim: withToken(claim)}
	return send[api.Claimed](ctx, d.link, post("/api/desktop/tool/claim", body))
}

// Renew extends the lease on a call. After status 410 the device must stop the action.
func (d *Device) Renew(ctx context.Context, callID, executionToken string) (api.Renewed, error) {
	body := api.DeviceRenew{DeviceCall: d.call(callID), Renew: api.Renew{ExecutionToken: executionToken}}
	return send[api.Renewed](ctx, d.link, post("/api/desktop/tool/lease", body))
}

// Complete reports the result of a call.
func (d *Device) Complete(ctx context.Context, callID string, report api.Report) (api.Reported, error) {
	body := api.DeviceReport{DeviceCall: d.call(callID), Report: report}
	return send[api.Reported](ctx, d.link, post("/api/desktop/tool/complete", body))
}

// UndecidedCall returns all that an approval of the call would cover.
func (d *Device) UndecidedCall(ctx context.Context, callID string) (api.UndecidedCall, error) {
	return send[api.UndecidedCall](ctx, d.link, get("/api/desktop/tool/call", where("deviceId", d.id, "toolCallId", callID)))
}

// Ask says what a call would do here. With an execution token it gives the call back, to be approved.
func (d *Device) Ask(ctx context.Context, callID string, ask api.Ask) (api.Asked, error) {
	return send[api.Asked](ctx, d.link, post("/api/desktop/tool/ask", api.DeviceAsk{DeviceCall: d.call(callID), Ask: ask}))
}

// Permit gives the user's answers to 1 to 50 calls, and returns those that stand.
func (d *Device) Permit(ctx context.Context, decisions ...api.Permission) (api.Permitted, error) {
	return send[api.Permitted](ctx, d.link, post("/api/copilot/tool-permission", api.Permissions{Decisions: decisions}))
}

// Activity lists the user's open turns in a workspace that are bound to a device.
func (d *Device) Activity(ctx context.Context, workspaceID string) (api.Activity, error) {
	return send[api.Activity](ctx, d.link, get("/api/desktop/activity", where("workspaceId", workspaceID)))
}

func (d *Device) call(id string) api.DeviceCall {
	return api.DeviceCall{DeviceID: d.id, ToolCallID: id}
}
