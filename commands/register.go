package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// longestReconcile keeps an idle desktop present, since pulls are its only requests.
const longestReconcile = store.InTouchFor - 5*onceward.Second

// Register announces a desktop under the caller's session, or updates it.
func (d *Devices) Register(ctx context.Context, who access.Caller, request api.Register) (api.Registered, error) {
	if err := cmp.Or(who.May(access.ActAsDesktop), checkRegistration(request)); err != nil {
		return api.Registered{}, err
	}
	answer := api.Registered{
		ProtocolVersion: api.ProtocolVersion,
		Lease:           d.Turns.Timing.Lease, LeaseRenew: max(1, d.Turns.Timing.Lease/3), Reconcile: min(max(1, d.Turns.Timing.Pickup*2/3), longestReconcile),
	}
	answer.IdleReconcile = max(answer.Reconcile, min(4*answer.Reconcile, longestReconcile, d.OfflineAfter*2/5))
	if session, _ := d.View.Session(who.ID); !session.Executor {
		return answer, nil
	}
	others := slices.DeleteFunc(d.View.ListDevices(who.User), func(e live.Entry[device.Device]) bool {
		return e.Value.Session != who.ID || e.ID == request.DeviceID
	})
	if len(others) >= onceward.MaxDevicesOfSession {
		// Not 409, on which a desktop would try again under yet another id.
		return api.Registered{}, onceward.Refuse(onceward.CodeForbidden, "a session has at most %d devices; sign in again", onceward.MaxDevicesOfSession)
	}
	registered := registration(who, request)
	profile, err := d.sealProfile(ctx, registered, request)
	if err != nil {
		return api.Registered{}, err
	}
	if _, err := d.Streams.Execute(ctx, request.DeviceID, command(who, "register", func(known device.Device, _ onceward.Instant) ([]events.Data, error) {
		return known.Register(registered)
	}, profile...)); err != nil {
		return api.Registered{}, err
	}
	d.Presence.Touch(request.DeviceID, d.Clock.Now())
	answer.Enabled = true
	return answer, nil
}

func registration(who access.Caller, request api.Register) *events.DeviceRegistered {
	registered := &events.DeviceRegistered{
		User: who.User, Session: who.ID, Capabilities: request.Capabilities,
		Approvals: cmp.Or(request.Approvals, onceward.ApprovalsAny), Ordered: request.Ordered,
	}
	if request.Tools != nil {
		registered.Tools = make([]events.Tool, len(request.Tools))
	}
	for i, tool := range request.Tools {
		registered.Tools[i] = events.Tool{Name: tool.Name, Approval: tool.Approval, PerCall: tool.PerCall, ReadOnly: tool.ReadOnly, Sandbox: tool.Sandbox}
	}
	return registered
}

// sealProfile points registered at the whole request as content. It reuses the
// stored profile if that is the same, so that a reconnecting desktop writes nothing.
func (d *Devices) sealProfile(ctx context.Context, registered *events.DeviceRegistered, request api.Register) ([]store.Payload, error) {
	profile, err := api.Marshal(request)
	if err != nil {
		return nil, err
	}
	if len(profile) > onceward.MaxToolBytes {
		return nil, onceward.Refuse(onceward.CodeTooLarge, "the tool list has %d bytes; the limit is %d MiB", len(profile), onceward.MaxToolBytes>>20)
	}
	place := content.OfDevice(request.DeviceID, registered.User)
	if known, _ := d.View.Device(request.DeviceID); known.User == registered.User && !d.View.IsErasedDevice(request.DeviceID) {
		stored, err := d.Vault.Open(ctx, place, known.Profile)
		if err != nil && !errors.Is(err, content.ErrErased) {
			return nil, err
		}
		if bytes.Equal(stored, profile) {
			registered.Profile = known.Profile
			return nil, nil
		}
	}
	ref, payload := d.Vault.Seal(place, profile)
	registered.Profile = ref
	return []store.Payload{payload}, nil
}

func checkRegistration(request api.Register) error {
	if a := request.Approvals; a != "" && a != onceward.ApprovalsAny && a != onceward.ApprovalsLocal {
		return onceward.Refuse(onceward.CodeInvalid, "approvals must be any or local")
	}
	return cmp.Or(
		device.CheckID(request.DeviceID),
		checkUnits("name", request.Name, 1, 128),
		checkUnits("appVersion", request.AppVersion, 1, 64),
		checkUnits("platform", request.Platform, 1, 64),
		checkTools(request.Tools),
	)
}

func checkTools(tools []api.Tool) error {
	if len(tools) > onceward.MaxTools {
		return onceward.Refuse(onceward.CodeInvalid, "a device has at most %d tools", onceward.MaxTools)
	}
	named := map[string]bool{}
	for _, tool := range tools {
		if err := tool.Check(); err != nil {
			return err
		}
		if named[tool.Name] {
			return onceward.Refuse(onceward.CodeInvalid, "the tool %s is listed twice", tool.Name)
		}
		named[tool.Name] = true
	}
	return nil
}
