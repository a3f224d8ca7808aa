package console

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/onceward/onceward"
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
		MayPair: v.May(access.SignUsersIn), MayRevoke: v.May(access.SignOut),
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
	return "Revoked. The device is signed out, and its turns have ended.", c.config.Commands.Devices.Revoke(v.Context(), v.who, v.PathValue("id"))
}

// directory finds devices by id for one page, reading each once.
type directory struct {
	devices *queries.Devices
	visit   visit
	read    map[string]api.Device
}

func (c *Console) directory(v visit) *directory {
	return &directory{devices: c.config.Queries.Devices, visit: v, read: map[string]api.Device{}}
}

// find returns a device without its tools. Of one that was revoked it knows only the id.
func (d *directory) find(id string) (api.Device, error) {
	if _, read := d.read[id]; !read {
		found, err := d.devices.Device(d.visit.Context(), d.visit.who, id)
		if err != nil && onceward.CodeOf(err) != onceward.CodeNotFound {
			return api.Device{}, err
		}
		found.ID, found.Tools = id, nil
		d.read[id] = found
	}
	return d.read[id], nil
}

// isHTTPS trusts a proxy's header, since whoever forges it only misleads themselves.
func isHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}
