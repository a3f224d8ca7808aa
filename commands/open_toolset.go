package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/toolset"
)

// OpenToolset opens a turn on the user's desktop, and lists its tools for a model. A turn that is open keeps its desktop.
func (c *Calls) OpenToolset(ctx context.Context, who access.Caller, id string, request api.OpenTurn) (api.Toolset, error) {
	request.User, request.ChatID = cmp.Or(request.User, who.User), cmp.Or(request.ChatID, id)
	if err := cmp.Or(who.May(access.Submit), checkOpenTurn(who, id, request)); err != nil {
		return api.Toolset{}, err
	}
	desktops, err := c.Devices.Desktops(ctx, request.User)
	if err != nil {
		return api.Toolset{}, err
	}
	set := api.Toolset{Turn: id, Desktops: desktops}
	opened, err := c.openOnDesktop(ctx, who, request, &set)
	if errors.Is(err, turn.ErrOpenedOtherwise) { // a request that raced this one may have chosen differently
		opened, err = c.openOnDesktop(ctx, who, request, &set)
	}
	switch {
	case err != nil || set.Unavailable != "":
		return set, err
	case !opened.Bound:
		set.Unavailable = fmt.Sprintf("The desktop cannot take calls (%s).", *cmp.Or(opened.UnboundReason, new(device.NoDeviceNamed)))
		return set, nil
	}
	d, err := c.Devices.Device(ctx, who, opened.DeviceID)
	if errors.Is(err, device.ErrNoDevice) {
		set.Unavailable = "The desktop has been revoked."
		return set, nil
	}
	set.Desktop, set.Tools = &api.Desktop{ID: d.ID, Name: d.Name, Presence: d.Presence}, toolset.ForModel(d.Tools)
	return set, err
}

// openOnDesktop opens the turn of set, or else says there why it cannot.
func (c *Calls) openOnDesktop(ctx context.Context, who access.Caller, request api.OpenTurn, set *api.Toolset) (api.Turn, error) {
	if request.DeviceID == "" {
		switch t, err := c.Read.LoadTurn(ctx, who, set.Turn); {
		case err == nil:
			request.DeviceID = t.Opened.AskedDevice
		case !errors.Is(err, turn.ErrNoTurn):
			return api.Turn{}, err
		default:
			if request.DeviceID, set.Unavailable = chooseDesktop(set.Desktops); set.Unavailable != "" {
				return api.Turn{}, nil
			}
		}
	}
	return c.OpenTurn(ctx, who, set.Turn, request)
}

// chooseDesktop never picks one of several that could each run the call.
func chooseDesktop(desktops []api.Desktop) (id, whyNone string) {
	reachable := slices.DeleteFunc(slices.Clone(desktops), func(d api.Desktop) bool { return d.Presence == api.Offline })
	switch {
	case len(desktops) == 0:
		return "", "The user has no desktop that is signed in."
	case len(desktops) == 1:
		return desktops[0].ID, ""
	case len(reachable) == 1:
		return reachable[0].ID, ""
	default:
		return "", "The user has several desktops. Ask which one to use, and give its id as deviceId."
	}
}
