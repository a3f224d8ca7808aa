package commands

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Devices are the use cases of desktop installs.
type Devices struct {
	Streams  eventlog.Repository[device.Device]
	Turns    *Turns
	View     *live.View
	Vault    *content.Vault
	Presence store.Presence
	Clock    store.Clock
	// OfflineAfter is how long a device may be silent before calls for it fail at once.
	OfflineAfter onceward.Millis
}

// Revoke bars a device id for good, and ends the turns that are bound to it. The
// live view bars the tokens that the device holds as of the same event.
func (d *Devices) Revoke(ctx context.Context, who access.Caller, id string) error {
	if err := who.May(access.SignOut); err != nil {
		return err
	}
	if device.CheckID(id) != nil {
		return device.ErrNoDevice
	}
	result, err := d.Streams.Execute(ctx, id, command(who, "revoke_device", func(known device.Device, _ onceward.Instant) ([]events.Data, error) {
		if !who.Reaches(known.User) {
			return nil, device.ErrNoDevice
		}
		return known.Revoke()
	}))
	if err != nil {
		return err
	}
	// Deadlines ends any that a crash, or a race with their opening, leaves.
	bound := d.Turns.stoppable(result.State.User, func(t *events.TurnOpened) bool { return t.Device == id })
	return d.Turns.executeOnEach(ctx, who, bound, ending(onceward.DeviceRevoked))
}
