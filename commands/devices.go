package commands

import (
	"context"
	"errors"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
)

// Devices lists a user's devices, or all that who may know of if user is empty.
func (b *Broker) Devices(ctx context.Context, who Caller, user string, paging api.Paging) (api.Page[api.Device], error) {
	user, reachable := userFor(who, user)
	if err := who.May(access.Read); err != nil || !reachable {
		return api.Page[api.Device]{}, err
	}
	weigh := func(d device.Device) int { return d.Profile.Size }
	return weighedPageOf(b.view.ListDevices(user), paging, weigh, func(id string, d device.Device) (api.Device, error) { return b.showDevice(ctx, id, d) })
}

// RevokeDevice bars a device id for good, and ends the turns that are bound to it.
func (b *Broker) RevokeDevice(ctx context.Context, who Caller, id string) error {
	if err := who.May(access.SignOut); err != nil {
		return err
	}
	if checkDeviceID(id) != nil {
		return device.ErrNoDevice
	}
	result, err := b.devices.Execute(ctx, id, command(who, "revoke_device", func(d device.Device, _ onceward.Instant) ([]events.Data, error) {
		if !who.Reaches(d.User) {
			return nil, device.ErrNoDevice
		}
		return d.Revoke()
	}))
	if err != nil {
		return err
	}
	// The deadline processor ends any that a crash, or a race with their opening, leaves.
	return b.endTurns(ctx, who, result.State.User, onceward.DeviceRevoked, func(t *events.TurnOpened) bool { return t.Device == id })
}

// loadDevice falls back on the device's stream, since the view forgets one that is revoked.
func (b *Broker) loadDevice(ctx context.Context, id string) (device.Device, error) {
	if d, found := b.view.Device(id); found {
		return d, nil
	}
	return b.devices.Load(ctx, id)
}

// deviceOf returns the device whose rules gate a turn's calls, or the zero Device
// if the turn is unbound. A revoked device has no rules left, and a call that
// slipped past them could still run by hand-over, so its turn is ended first.
func (b *Broker) deviceOf(ctx context.Context, turnID string, opened *events.TurnOpened) (device.Device, error) {
	if opened.Device == "" {
		return device.Device{}, nil
	}
	d, err := b.loadDevice(ctx, opened.Device)
	if err == nil && d.Revoked {
		_, err = b.onTurn(ctx, access.Server(), turnID, ending(onceward.DeviceRevoked))
	}
	return d, err
}

func (b *Broker) showDevice(ctx context.Context, id string, d device.Device) (api.Device, error) {
	profile, err := b.profileOf(ctx, id, d)
	session, _ := b.view.Session(d.Session)
	presence, lastSeen := b.presenceOf(ctx, id)
	return api.Device{
		ID: id, User: d.User, SessionID: d.Session, Capabilities: d.Capabilities, Approvals: d.Approvals,
		Name: profile.Name, AppVersion: profile.AppVersion, Platform: profile.Platform, Tools: profile.Tools,
		Presence: presence, LastSeenAt: lastSeen.Time(), SignedIn: session.IsLive(b.Now()),
	}, err
}

// profileOf returns a device's registration, or an empty one if that was erased.
func (b *Broker) profileOf(ctx context.Context, id string, d device.Device) (profile api.Register, err error) {
	stored, err := b.vault.Open(ctx, devicePlace(id, d.User), d.Profile)
	if errors.Is(err, content.ErrErased) {
		return profile, nil
	} else if err != nil {
		return profile, err
	}
	return profile, api.Unmarshal(stored, &profile)
}
