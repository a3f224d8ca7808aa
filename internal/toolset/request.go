package toolset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/device"
)

// KeyArg is the argument that makes a request safe to repeat.
const KeyArg = "idempotencyKey"

// Onceward's other arguments.
const (
	desktopArg  = "desktopId"
	slotArg     = "slot"
	timeoutArg  = "timeoutMs"
	offlineArg  = "whenOffline"
	parallelArg = "parallel"
	// ownPrefix goes before the name of one of them if the tool has a property of that name too.
	ownPrefix = "onceward_"
)

var ownArgs = []string{KeyArg, desktopArg, slotArg, timeoutArg, offlineArg, parallelArg}

// property is one of Onceward's arguments in a schema.
type property struct {
	name     string
	schema   api.JSON
	required bool
}

// ownProperties are repeated in every tool, so their descriptions are short.
func ownProperties(keyed bool, choice []api.Device) []property {
	properties := []property{
		{name: slotArg, schema: api.JSON(`{"type":["string","null"],"description":"Calls naming one slot take turns."}`)},
		{name: timeoutArg, schema: api.JSON(`{"type":["integer","null"],"description":"Default 1 h."}`)},
		{name: offlineArg, schema: api.JSON(`{"type":["string","null"],"enum":["wait",null]}`)},
		{name: parallelArg, schema: api.JSON(`{"type":["boolean","null"],"description":"Do not wait for earlier calls."}`)},
	}
	if keyed {
		properties = append(properties, property{KeyArg, api.JSON(`{"type":"string","description":"New for each action. The same key and arguments never run twice."}`), true})
	}
	if choice != nil {
		ids := make([]string, len(choice))
		for i, d := range choice {
			ids[i] = d.ID
		}
		schema := fmt.Appendf(nil, `{"type":"string","enum":%s,"description":%s}`, encode(ids), encode("The computer to run on: "+describe(choice)+"."))
		properties = append(properties, property{desktopArg, schema, true})
	}
	return properties
}

// Request is a model's call of a desktop's tool, as far as it can be read without that desktop, which may have gone.
type Request struct {
	Name string
	// Key is empty unless the model gave one.
	Key string
	// Desktop is empty unless the model named one of the user's.
	Desktop string

	args    api.JSON
	members map[string]api.JSON
	// desktopMember is the argument that named Desktop.
	desktopMember string
}

// Read takes a model's arguments apart.
func (s Set) Read(ctx context.Context, name string, args api.JSON) (Request, error) {
	if err := api.CheckArgs(args); err != nil {
		return Request{}, err
	}
	r := Request{Name: name, args: args}
	_ = api.Unmarshal(args, &r.members)                      // it is an object
	_ = api.Unmarshal(r.members[r.spelling(KeyArg)], &r.Key) // Resolve refuses a key of another type
	var id string
	if member := r.spelling(desktopArg); api.Unmarshal(r.members[member], &id) == nil && device.CheckID(id) == nil {
		d, err := s.Devices.Load(ctx, id)
		if err != nil {
			return Request{}, err
		}
		if d.User == s.Who.User {
			r.Desktop, r.desktopMember = id, member
		}
	}
	return r, nil
}

func (r Request) spelling(own string) string {
	if r.members[ownPrefix+own] != nil {
		return ownPrefix + own
	}
	return own
}

func isOwn(name string) bool { return slices.Contains(ownArgs, strings.TrimPrefix(name, ownPrefix)) }

// Action is the same for all requests that differ only in arguments that are named like Onceward's.
func (r Request) Action() string {
	return strconv.Quote(r.Name) + api.Canonical(api.WithoutMembers(r.args, func(name string, _ api.JSON) bool { return isOwn(name) }))
}

// Terms is all of the request that Action and Desktop leave out.
func (r Request) Terms() string {
	return api.Canonical(api.WithoutMembers(r.args, func(name string, value api.JSON) bool {
		return !isOwn(name) || name == r.desktopMember || string(value) == "null"
	}))
}

// Resolved is a Request as a desktop can take it.
type Resolved struct {
	Desktop string
	// ReadOnly is the desktop's word that the tool changes nothing.
	ReadOnly bool
	// Submit has no Key yet.
	Submit api.Submit
}

// Resolve finds a request's desktop and tool, and takes Onceward's arguments out of the tool's.
func (s Set) Resolve(ctx context.Context, r Request) (Resolved, error) {
	desktop, err := s.choose(ctx, r.Desktop)
	if err != nil {
		return Resolved{}, err
	}
	tool, err := toolNamed(desktop.Tools, r.Name)
	if err != nil {
		return Resolved{}, err
	}
	own := map[string]api.JSON{}
	declared := schemaOf(tool.InputSchema).properties
	submit := api.Submit{Tool: tool.Name, Args: api.WithoutMembers(r.args, func(name string, value api.JSON) bool {
		isOurs := isOwn(name) && declared[name] == nil
		if isOurs && string(value) != "null" {
			own[strings.TrimPrefix(name, ownPrefix)] = value
		}
		return isOurs
	})}
	if own[desktopArg] != nil && r.Desktop == "" {
		return Resolved{}, s.askForDesktop(ctx)
	}
	err = cmp.Or(
		decode(own, KeyArg, "a string", new(string)),
		decode(own, slotArg, "a string", &submit.Slot),
		decode(own, timeoutArg, "a whole number of milliseconds", &submit.Timeout),
		decode(own, offlineArg, `"wait"`, &submit.WhenOffline),
		decode(own, parallelArg, "true or false", &submit.Parallel),
	)
	if err == nil && (r.Key != "" || s.Keyed && needsKey(tool)) {
		err = onceward.CheckOpaque(KeyArg, r.Key)
	}
	return Resolved{Desktop: desktop.ID, ReadOnly: tool.ReadOnly, Submit: submit}, err
}

func decode[T any](own map[string]api.JSON, name, shape string, into *T) error {
	if own[name] != nil && api.Unmarshal(own[name], into) != nil {
		return onceward.Refuse(onceward.CodeInvalid, "%s must be %s", name, shape)
	}
	return nil
}
