package conversation

import (
	"cmp"
	"fmt"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// NameIn returns the name that an event gives to its key or device, or "" if it gives none.
// A key that has no name is called by its role and the start of its id.
func NameIn(e events.Event, content func(events.Ref) []byte) string {
	switch data := e.Data.(type) {
	case *events.KeyCreated:
		_, id := e.Stream.Split()
		return cmp.Or(string(content(data.Name)), fmt.Sprintf("%s key %.8s", data.Role, id))
	case *events.DeviceRegistered:
		var profile struct {
			Name string `json:"name"`
		}
		_ = api.Unmarshal(content(data.Profile), &profile) // one that is erased has no name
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
