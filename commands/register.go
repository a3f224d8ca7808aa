package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

// Register announces a desktop under the caller's session, or updates it.
func (b *Broker) Register(ctx context.Context, who Caller, request api.Register) (api.Registered, error) {
	if who.Role != onceward.RoleSession {
		return api.Registered{}, errNoCredential
	}
	if err := checkRegistration(request); err != nil {
		return api.Registered{}, err
	}
	answer := api.Registered{
		ProtocolVersion: api.ProtocolVersion,
		Lease:           b.timing.Lease, LeaseRenew: max(1, b.timing.Lease/3), Reconcile: min(max(1, b.timing.Pickup*2/3), longestReconcile),
	}
	if session, _ := b.view.Session(who.ID); !session.Executor {
		return answer, nil
	}
	registered := registration(who, request)
	profile, err := b.sealProfile(ctx, registered, request)
	if err != nil {
		return api.Registered{}, err
	}
	if _, err := b.devices.Execute(ctx, request.DeviceID, command(who, "register", func(d device.Device, _ onceward.Instant) ([]events.Data, error) {
		return d.Register(registered)
	}, profile...)); err != nil {
		return api.Registered{}, err
	}
	b.store.Presence.Touch(request.DeviceID, b.Now())
	answer.Enabled = true
	return answer, nil
}

func registration(who Caller, request api.Register) *events.DeviceRegistered {
	registered := &events.DeviceRegistered{
		User: who.User, Session: who.ID, Capabilities: request.Capabilities,
		Approvals: cmp.Or(request.Approvals, onceward.ApprovalsAny),
	}
	if request.Tools != nil {
		registered.Tools = make([]events.Tool, len(request.Tools))
	}
	for i, tool := range request.Tools {
		registered.Tools[i] = events.Tool{Name: tool.Name, Approval: tool.Approval}
	}
	return registered
}

// sealProfile points registered at the whole request as content. It reuses the
// stored profile if that is the same, so that a reconnecting desktop writes nothing.
func (b *Broker) sealProfile(ctx context.Context, registered *events.DeviceRegistered, request api.Register) ([]store.Payload, error) {
	profile, err := api.Marshal(request)
	if err != nil {
		return nil, err
	}
	if len(profile) > onceward.MaxArgsBytes {
		return nil, onceward.Refuse(onceward.CodeTooLarge, "the tool list has %d bytes; the limit is 1 MiB", len(profile))
	}
	place := devicePlace(request.DeviceID, registered.User)
	if known, _ := b.view.Device(request.DeviceID); known.User == registered.User {
		stored, err := b.vault.Open(ctx, place, known.Profile)
		if err != nil && !errors.Is(err, content.ErrErased) {
			return nil, err
		}
		if bytes.Equal(stored, profile) {
			registered.Profile = known.Profile
			return nil, nil
		}
	}
	ref, payload := b.vault.Seal(place, profile)
	registered.Profile = ref
	return []store.Payload{payload}, nil
}

func devicePlace(id, user string) content.Place {
	return content.Place{User: user, Stream: events.Devices.Stream(id)}
}

func checkRegistration(request api.Register) error {
	if a := request.Approvals; a != "" && a != onceward.ApprovalsAny && a != onceward.ApprovalsLocal {
		return onceward.Refuse(onceward.CodeInvalid, "approvals must be any or local")
	}
	return cmp.Or(
		checkDeviceID(request.DeviceID),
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
		if err := cmp.Or(onceward.ToolNames.Check(tool.Name), api.CheckNesting("inputSchema", tool.InputSchema)); err != nil {
			return err
		}
		if named[tool.Name] {
			return onceward.Refuse(onceward.CodeInvalid, "the tool %s is listed twice", tool.Name)
		}
		named[tool.Name] = true
	}
	return nil
}

func checkDeviceID(id string) error {
	const hyphenated = 36
	if len(id) != hyphenated || uuid.Validate(id) != nil {
		return onceward.Refuse(onceward.CodeInvalid, "deviceId must be a UUID")
	}
	return nil
}

// checkUnits bounds a length in UTF-16 units. least applies to ASCII, or is 1.
func checkUnits(name, text string, least, most int) error {
	if _, tooLong := api.CutUnits(text, most); tooLong || len(text) < least {
		return onceward.Refuse(onceward.CodeInvalid, "%s must be %d to %d characters", name, least, most)
	}
	return nil
}
