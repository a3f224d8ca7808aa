// Package toolset is the tools of a user's desktops as a model sees them: under names and schemas
// that model APIs accept, with Onceward's own arguments added. It also turns a model's request back into a submit.
package toolset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/internal/queries"
)

// unavailableNote follows the description of a tool that cannot run, and is followed by why.
const unavailableNote = " Unavailable just now: "

// Set is the tools of one user, as a caller may know of them.
type Set struct {
	Devices *queries.Devices
	// Who must have the user as its User, whatever its role.
	Who access.Caller
	// Keyed adds KeyArg to each tool that may change something.
	Keyed bool
}

// List returns the tools that wait for a call and stop it, and then those of the desktops that are signed in, by name.
func (s Set) List(ctx context.Context) ([]api.Tool, error) {
	offered, offeredBy := map[string]api.Tool{}, map[string][]api.Device{}
	desktops, err := s.readDesktops(ctx, s.Devices.SignedIn(s.Who), func(d api.Device, tools []api.Tool) {
		for _, tool := range tools {
			name := NameOf(tool.Name)
			if offeredBy[name] = append(offeredBy[name], d); len(offeredBy[name]) == 1 {
				offered[name] = tool
			}
		}
	})
	if err != nil {
		return nil, err
	}
	tools := handleTools()
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		tool, choice := offered[name], offeredBy[name]
		if tool.Unavailable != "" && len(choice) == 1 {
			tool.Description += unavailableNote + tool.Unavailable
		}
		if len(desktops) == 1 {
			choice = nil
		}
		tools = append(tools, api.Tool{
			Name: name, Title: tool.Title, Description: tool.Description, ReadOnly: tool.ReadOnly, Annotations: annotationsOf(tool),
			InputSchema: schemaOf(tool.InputSchema).with(ownProperties(s.Keyed && needsKey(tool), choice)),
		})
	}
	return tools, nil
}

// readDesktops passes visit each desktop in turn, and returns them without their tool lists, which can take 1 MiB each.
func (s Set) readDesktops(ctx context.Context, ids []string, visit func(api.Device, []api.Tool)) (desktops []api.Device, err error) {
	for _, id := range ids {
		d, err := s.Devices.Device(ctx, s.Who, id)
		if errors.Is(err, device.ErrNoDevice) { // it was revoked just now
			continue
		} else if err != nil {
			return nil, err
		}
		brief := api.Device{ID: d.ID, Name: d.Name, Presence: d.Presence}
		visit(brief, d.Tools)
		desktops = append(desktops, brief)
	}
	return desktops, nil
}

// choose returns the desktop that was named, or the only one that is signed in. It never guesses.
func (s Set) choose(ctx context.Context, named string) (api.Device, error) {
	switch ids := s.Devices.SignedIn(s.Who); {
	case len(ids) == 0:
		return api.Device{}, onceward.Refuse(onceward.CodeNotFound, "the user has no desktop that is signed in; tell them to connect the desktop app")
	case named == "" && len(ids) == 1:
		return s.Devices.Device(ctx, s.Who, ids[0])
	case slices.Contains(ids, named):
		return s.Devices.Device(ctx, s.Who, named)
	default:
		return api.Device{}, s.askForDesktop(ctx)
	}
}

func (s Set) askForDesktop(ctx context.Context) error {
	desktops, err := s.readDesktops(ctx, s.Devices.SignedIn(s.Who), func(api.Device, []api.Tool) {})
	return cmp.Or(err, onceward.Refuse(onceward.CodeInvalid, "set %s to one of %s; ask the user if it is not clear which", desktopArg, describe(desktops)))
}

func describe(desktops []api.Device) string {
	names := make([]string, len(desktops))
	for i, d := range desktops {
		names[i] = fmt.Sprintf("%s (%q, %s)", d.ID, d.Name, d.Presence)
	}
	return strings.Join(names, ", ")
}

// annotations are the hints that MCP defines. A client may refuse the whole list for one of the wrong type.
type annotations struct {
	Title       string `json:"title,omitzero"`
	ReadOnly    *bool  `json:"readOnlyHint,omitzero"`
	Destructive *bool  `json:"destructiveHint,omitzero"`
	Idempotent  *bool  `json:"idempotentHint,omitzero"`
	OpenWorld   *bool  `json:"openWorldHint,omitzero"`
}

func hintsOf(tool api.Tool) (hints annotations) {
	if api.Unmarshal(tool.Annotations, &hints) != nil {
		hints = annotations{}
	}
	if tool.ReadOnly {
		hints.ReadOnly = new(true)
	}
	return hints
}

func annotationsOf(tool api.Tool) api.JSON {
	if hints := hintsOf(tool); hints != (annotations{}) {
		return encode(hints)
	}
	return nil
}

func needsKey(tool api.Tool) bool {
	readOnly := hintsOf(tool).ReadOnly
	return readOnly == nil || !*readOnly
}
