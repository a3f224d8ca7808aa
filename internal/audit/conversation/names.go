package conversation

import (
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// NameIn returns the name that an event gives to its key or device, or "" if it gives none.
func NameIn(data events.Data, content func(events.Ref) []byte) string {
	switch e := data.(type) {
	case *events.KeyCreated:
		if name := content(e.Name); name != nil {
			return string(name)
		}
		return ""
	case *events.DeviceRegistered:
		var profile struct {
			Name string `json:"name"`
		}
		_ = api.Unmarshal(content(e.Profile), &profile) // one that is erased has no name
		return profile.Name
	default:
		return ""
	}
}

// UserIn returns whose content the name in an event is.
func UserIn(data events.Data) string {
	switch e := data.(type) {
	case *events.KeyCreated:
		return e.User
	case *events.DeviceRegistered:
		return e.User
	default:
		return ""
	}
}
