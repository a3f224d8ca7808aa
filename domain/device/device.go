// Package device holds the rules of a desktop install: whose it is, what it can
// run, and which turns may bind to it.
package device

import (
	"slices"

	"github.com/google/uuid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// ErrNoDevice refuses a device that is absent or someone else's.
var ErrNoDevice = onceward.Refuse(onceward.CodeNotFound, "no such device")

// Device is the state of one device id. The zero Device was never registered.
type Device struct {
	events.DeviceRegistered
	Revoked bool `json:",omitzero"`
}

// Evolve returns the device after one more of its events.
func (Device) Evolve(e events.Event) Device {
	switch data := e.Data.(type) {
	case *events.DeviceRegistered:
		return Device{DeviceRegistered: *data}
	case *events.DeviceRevoked:
		return Device{DeviceRegistered: events.DeviceRegistered{User: data.User}, Revoked: true}
	default:
		return Device{}
	}
}

// Register records what a desktop says of itself, unless that is already known.
// A new session of the same user takes the device over.
func (d Device) Register(r *events.DeviceRegistered) ([]events.Data, error) {
	switch {
	case d.Revoked || d.User != "" && d.User != r.User:
		return nil, onceward.Refuse(onceward.CodeDeviceTaken, "this device id is revoked or in use; register under a new one")
	case d.Session == r.Session && d.Profile == r.Profile: // the profile covers every other field
		return nil, nil
	default:
		return []events.Data{r}, nil
	}
}

// Revoke bars the device id for good.
func (d Device) Revoke() ([]events.Data, error) {
	switch {
	case d.User == "":
		return nil, ErrNoDevice
	case d.Revoked:
		return nil, nil
	default:
		return []events.Data{&events.DeviceRevoked{User: d.User}}, nil
	}
}

func (d Device) tool(name string) (tool events.Tool, listed bool) {
	i := slices.IndexFunc(d.Tools, func(t events.Tool) bool { return t.Name == name })
	if i < 0 {
		return events.Tool{}, false
	}
	return d.Tools[i], true
}

// CheckID refuses an id that is not a UUID in its usual form.
func CheckID(id string) error {
	const hyphenated = 36
	if len(id) != hyphenated || uuid.Validate(id) != nil {
		return onceward.Refuse(onceward.CodeInvalid, "deviceId must be a UUID")
	}
	return nil
}
