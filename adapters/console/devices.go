package console

import (
	"cmp"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
)

type devicesPage struct {
	Devices                        []api.Device
	User                           string
	Pages                          pages
	MayPair, MayRevoke, HasSignIns bool
}

func (c *Console) devices(v visit) (page, error) {
	user := strings.TrimSpace(v.FormValue("user"))
	devices, err := c.config.Queries.Devices.List(v.Context(), v.who, user, v.paging())
	if err != nil {
		return page{}, err
	}
	body := devicesPage{
		Devices: devices.Items, User: user,
		MayPair: v.May(access.SignUsersIn), MayRevoke: v.May(access.SignOut), HasSignIns: v.May(access.ReviewSignIns),
	}
	body.Pages, err = pagesOf(v, devices)
	return page{template: "devices", Title: "Devices", Body: body}, err
}

type pairingPage struct {
	api.Pairing
	User, Server string
}

func (c *Console) pair(v visit) (page, error) {
	user := strings.TrimSpace(v.PostFormValue("user"))
	pairing, err := c.config.Commands.Credentials.CreatePairing(v.Context(), v.who, api.CreatePairing{User: user})
	return page{template: "pairing", Title: "Pair a device", Body: pairingPage{pairing, user, c.config.Site.URL(v.Request)}, Still: true}, err
}

func (c *Console) revoke(v visit) (string, error) {
	return "Revoked. The device is signed out, and its turns have ended.", c.config.Commands.Devices.Revoke(v.Context(), v.who, v.PathValue("id"))
}

// directory finds devices by id for one page, reading each once.
type directory struct {
	devices *queries.Devices
	history *queries.History
	visit   visit
	read    map[string]api.Device
}

func (c *Console) directory(v visit) *directory {
	return &directory{devices: c.config.Queries.Devices, history: c.config.Queries.History, visit: v, read: map[string]api.Device{}}
}

// find returns a device without its tools. Of one that was revoked it knows only the id and the name.
func (d *directory) find(id string) (api.Device, error) {
	if _, read := d.read[id]; !read {
		found, err := d.devices.Device(d.visit.Context(), d.visit.who, id)
		if err != nil && onceward.CodeOf(err) != onceward.CodeNotFound {
			return api.Device{}, err
		}
		if err != nil && id != "" {
			if found.Name, err = d.history.NameOf(d.visit.Context(), "device:"+id); err != nil {
				return api.Device{}, err
			}
		}
		found.ID, found.Tools = id, nil
		d.read[id] = found
	}
	return d.read[id], nil
}

// nameOf returns what to call a device in a sentence.
func nameOf(d api.Device) string { return cmp.Or(d.Name, "the computer") }
