package console

import (
	"net/url"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
)

type devicesPage struct {
	Devices            []api.Device
	User, Next         string
	MayPair, MayRevoke bool
}

func (c *Console) devices(v visit) (page, error) {
	user := strings.TrimSpace(v.FormValue("user"))
	devices, err := c.config.Queries.Devices.List(v.Context(), v.who, user, v.paging())
	return page{template: "devices", Title: "Devices", Body: devicesPage{
		Devices: devices.Items, User: user, Next: v.next(devices.NextCursor),
		MayPair: v.May(access.SignIn), MayRevoke: v.May(access.SignOut),
	}}, err
}

type pairingPage struct {
	api.Pairing
	User, Server string
}

func (c *Console) pair(v visit) (page, error) {
	user := strings.TrimSpace(v.PostFormValue("user"))
	pairing, err := c.config.Commands.Credentials.CreatePairing(v.Context(), v.who, api.CreatePairing{User: user})
	server := url.URL{Scheme: "http", Host: v.Host}
	if isHTTPS(v.Request) {
		server.Scheme = "https"
	}
	return page{template: "pairing", Title: "Pair a device", Body: pairingPage{pairing, user, server.String()}, Still: true}, err
}

func (c *Console) revoke(v visit) (string, error) {
	return "Revoked. The device's turns have ended.", c.config.Commands.Devices.Revoke(v.Context(), v.who, v.PathValue("id"))
}

// directory finds devices by id for one page, reading each user's once.
type directory struct {
	devices *queries.Devices
	visit   visit
	ofUser  map[string][]api.Device
}

func (c *Console) directory(v visit) *directory {
	return &directory{devices: c.config.Queries.Devices, visit: v, ofUser: map[string][]api.Device{}}
}

// find returns a device. Of one that was revoked it knows only the id.
func (d *directory) find(user, id string) (api.Device, error) {
	if _, read := d.ofUser[user]; !read && id != "" {
		devices, err := d.devices.List(d.visit.Context(), d.visit.who, user, api.Paging{Limit: api.MaxPageSize})
		if err != nil {
			return api.Device{}, err
		}
		d.ofUser[user] = devices.Items
	}
	for _, device := range d.ofUser[user] {
		if device.ID == id {
			return device, nil
		}
	}
	return api.Device{ID: id}, nil
}
