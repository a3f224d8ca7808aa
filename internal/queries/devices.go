package queries

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// ProfileBytes is the limit for Devices.Profiles.
const ProfileBytes = 2 * onceward.MaxToolBytes

// Devices reads desktop installs.
type Devices struct {
	Streams  Loader[device.Device]
	Presence *Presence
	View     *live.View
	Vault    *content.Vault
	Clock    store.Clock
	// Profiles spares each call of a model the decoding of its desktop's tools.
	Profiles *content.Cache[api.Register]
}

// List lists a user's devices, or all that who may know of if user is empty.
func (q *Devices) List(ctx context.Context, who access.Caller, user string, paging api.Paging) (api.Page[api.Device], error) {
	user, reachable := userFor(who, user)
	if err := who.May(access.Read); err != nil || !reachable {
		return api.Page[api.Device]{}, err
	}
	weigh := func(d device.Device) int { return d.Profile.Size }
	return weighedPageOf(q.View.ListDevices(user), paging, weigh, func(id string, d device.Device) (api.Device, error) { return q.show(ctx, id, d) })
}

// Device returns a device that is not revoked.
func (q *Devices) Device(ctx context.Context, who access.Caller, id string) (api.Device, error) {
	if err := who.May(access.Read); err != nil {
		return api.Device{}, err
	}
	d, found := q.View.Device(id)
	if !found || !who.Reaches(d.User) {
		return api.Device{}, device.ErrNoDevice
	}
	return q.show(ctx, id, d)
}

// SignedIn returns the ids of all the devices that who may know of and whose session is live. It reads no profile.
func (q *Devices) SignedIn(who access.Caller) (ids []string) {
	for _, d := range q.View.ListDevices(who.User) {
		if q.isSignedIn(d.Value) {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

// Load returns the state of any device. It falls back on the stream, since the view forgets one that is revoked.
func (q *Devices) Load(ctx context.Context, id string) (device.Device, error) {
	if d, found := q.View.Device(id); found {
		return d, nil
	}
	return q.Streams.Load(ctx, id)
}

func (q *Devices) show(ctx context.Context, id string, d device.Device) (api.Device, error) {
	profile, err := q.profileOf(ctx, id, d)
	presence, lastSeen := q.presenceOf(ctx, id, d)
	return api.Device{
		ID: id, User: d.User, SessionID: d.Session, Capabilities: d.Capabilities, Approvals: d.Approvals,
		Name: profile.Name, AppVersion: profile.AppVersion, Platform: profile.Platform, Tools: slices.Clone(profile.Tools),
		Presence: presence, LastSeenAt: lastSeen.Time(), SignedIn: q.isSignedIn(d),
	}, err
}

func (q *Devices) isSignedIn(d device.Device) bool {
	session, _ := q.View.Session(d.Session)
	return session.IsLive(q.Clock.Now()) && session.User == d.User
}

// presenceOf calls a device that is signed out offline, however lately it was heard: it can make no more requests.
func (q *Devices) presenceOf(ctx context.Context, id string, d device.Device) (api.Presence, onceward.Instant) {
	presence, lastSeen := q.Presence.of(ctx, id)
	if !q.isSignedIn(d) {
		presence = api.Offline
	}
	return presence, lastSeen
}

// profileOf returns a device's registration or, if that was erased, what its event says.
func (q *Devices) profileOf(ctx context.Context, id string, d device.Device) (profile api.Register, err error) {
	profile, err = q.Profiles.Load(d.Profile, func() (decoded api.Register, err error) {
		stored, err := q.Vault.Open(ctx, content.OfDevice(id, d.User), d.Profile)
		if err == nil {
			err = api.Unmarshal(stored, &decoded)
		}
		return decoded, err
	})
	if errors.Is(err, content.ErrErased) {
		profile.Name = "Computer " + id[:8]
		for _, tool := range d.Tools {
			profile.Tools = append(profile.Tools, api.Tool{Name: tool.Name, Approval: tool.Approval, PerCall: tool.PerCall, ReadOnly: tool.ReadOnly, Sandbox: tool.Sandbox})
		}
		return profile, nil
	}
	return profile, err
}

// Presences returns how each of a user's devices stands. It reads no profile.
func (q *Devices) Presences(ctx context.Context, who access.Caller, user string) (hints []api.PresenceHint) {
	if !who.Reaches(user) {
		return nil
	}
	for _, d := range q.View.ListDevices(user) {
		presence, _ := q.presenceOf(ctx, d.ID, d.Value)
		hints = append(hints, api.PresenceHint{DeviceID: d.ID, Presence: presence, SignedIn: q.isSignedIn(d.Value)})
	}
	return hints
}

// ToolsVersion changes whenever the tools of the devices in SignedIn may have. It reads no store.
func (q *Devices) ToolsVersion(who access.Caller) string {
	var version strings.Builder
	for _, id := range q.SignedIn(who) {
		d, _ := q.View.Device(id)
		fmt.Fprintln(&version, id, d.Profile)
	}
	return version.String()
}

// OfSession returns the id of a device that is registered under a session of user, if who may know of one.
func (q *Devices) OfSession(who access.Caller, user, session string) (id string, found bool) {
	if session == "" || !who.Reaches(user) {
		return "", false
	}
	for _, d := range q.View.ListDevices(user) {
		if d.Value.Session == session {
			return d.ID, true
		}
	}
	return "", false
}
