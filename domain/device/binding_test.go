package device_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
)

func TestEachConditionOfBindingIsNeeded(t *testing.T) {
	const now onceward.Instant = 1000
	for want, spoil := range map[string]func(*device.Device, *access.Session){
		"":                   func(*device.Device, *access.Session) {},
		device.UnknownDevice: func(d *device.Device, _ *access.Session) { d.User = "other" },
		device.Revoked:       func(d *device.Device, _ *access.Session) { d.Revoked = true },
		device.NotAnExecutor: func(d *device.Device, _ *access.Session) { d.Capabilities.Executor = 0 },
		device.NoTools:       func(d *device.Device, _ *access.Session) { d.Capabilities.Terminal = false },
		device.OtherSession:  func(d *device.Device, _ *access.Session) { d.Session = "other" },
		device.SignedOut:     func(_ *device.Device, s *access.Session) { s.ExpiresAt = now },
		device.ExecutorOff:   func(_ *device.Device, s *access.Session) { s.Executor = false },
	} {
		d := device.Device{DeviceRegistered: events.DeviceRegistered{User: "u", Session: "s", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true}}}
		session := access.Session{SessionOpened: events.SessionOpened{User: "u", Executor: true}}
		spoil(&d, &session)
		assert.Equal(t, want, d.WhyUnbound("u", "s", session, now))
	}
}
