package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// The tools and arguments that are Onceward's own.
const (
	waitTool   = "wait_for_call"
	stopTool   = "stop_call"
	keyArg     = "idempotencyKey"
	desktopArg = "desktopId"

	handleSchema = `{"type":"object","required":["call"],"properties":{"call":{"type":"string","description":"The id of the call, from an earlier answer."}}}`
	keySchema    = `{"type":"string","minLength":1,"maxLength":256,"description":"A new, unique string for each action that you mean to run. ` +
		`The same key and arguments within an hour return the first call, and run nothing."}`
)

// desktops returns the user's desktops that are signed in.
func (a agent) desktops(ctx context.Context) ([]api.Device, error) {
	page, err := a.Devices.List(ctx, a.who, a.who.User, api.Paging{Limit: api.MaxPageSize})
	return slices.DeleteFunc(page.Items, func(d api.Device) bool { return !d.SignedIn }), err
}

func (a agent) listTools(ctx context.Context) ([]*sdk.Tool, error) {
	desktops, err := a.desktops(ctx)
	if err != nil {
		return nil, a.refusalOf(err)
	}
	tools := []*sdk.Tool{{
		Name: waitTool, InputSchema: api.JSON(handleSchema), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Wait for a call that has not finished, or read again how one ended and what was learnt since. It never runs anything.",
	}, {
		Name: stopTool, InputSchema: api.JSON(handleSchema), Annotations: &sdk.ToolAnnotations{IdempotentHint: true},
		Description: "Stop a call that has not finished. What it has already done stays done.",
	}}
	offered := map[string]api.Tool{}
	havers := map[string][]api.Device{}
	for _, d := range desktops {
		for _, tool := range d.Tools {
			name := nameOf(tool)
			if havers[name] = append(havers[name], d); len(havers[name]) == 1 {
				offered[name] = tool
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		tool, choice := offered[name], havers[name]
		if len(desktops) == 1 {
			choice = nil
		}
		if tool.Unavailable != "" && len(havers[name]) == 1 {
			tool.Description += " Unavailable just now: " + tool.Unavailable
		}
		tools = append(tools, &sdk.Tool{Name: name, Description: tool.Description, InputSchema: schemaOf(tool).extended(choice)})
	}
	return tools, nil
}

// nameOf returns a tool's name as MCP allows it, and apart from Onceward's own.
func nameOf(tool api.Tool) string {
	if tool.Name == waitTool || tool.Name == stopTool {
		return "desktop_" + tool.Name
	}
	return strings.ReplaceAll(strings.ReplaceAll(tool.Name, "/", "_"), ":", "_")
}

// choose returns the desktop that was named, or the only one, and its tool of that name. It never guesses.
func (a agent) choose(ctx context.Context, id, name string) (api.Device, api.Tool, error) {
	desktops, err := a.desktops(ctx)
	i := slices.IndexFunc(desktops, func(d api.Device) bool { return d.ID == id || id == "" && len(desktops) == 1 })
	switch {
	case err != nil:
	case len(desktops) == 0:
		err = onceward.Refuse(onceward.CodeNotFound, "the user has no desktop that is signed in; tell them to connect the desktop app")
	case i < 0:
		err = onceward.Refuse(onceward.CodeInvalid, "set %s to one of %s; ask the user if it is not clear which", desktopArg, describe(desktops))
	default:
		for _, tool := range desktops[i].Tools {
			if nameOf(tool) == name {
				return desktops[i], tool, nil
			}
		}
		err = onceward.Refuse(onceward.CodeNotFound, "the desktop has no tool %.200q; list the tools again", name)
	}
	return api.Device{}, api.Tool{}, err
}

func describe(desktops []api.Device) string {
	names := make([]string, len(desktops))
	for i, d := range desktops {
		names[i] = fmt.Sprintf("%s (%q, %s)", d.ID, d.Name, d.Presence)
	}
	return strings.Join(names, ", ")
}

// schema is the top level of a tool's JSON Schema. All below it stays as the desktop wrote it.
type schema struct {
	keywords, properties map[string]api.JSON
	required             []string
}

// schemaOf leaves out whatever is malformed, so that one bad schema cannot spoil the list.
func schemaOf(tool api.Tool) (s schema) {
	_ = api.Unmarshal(tool.InputSchema, &s.keywords)
	_ = api.Unmarshal(s.keywords["properties"], &s.properties)
	_ = api.Unmarshal(s.keywords["required"], &s.required)
	return s
}

// extended returns the schema with Onceward's arguments, among them a choice of desktop if there is one.
func (s schema) extended(choice []api.Device) map[string]any {
	properties := map[string]any{keyArg: api.JSON(keySchema)}
	required := append([]string{keyArg}, s.required...)
	for name, property := range s.properties {
		properties[name] = property
	}
	if choice != nil {
		ids := make([]string, len(choice))
		for i, d := range choice {
			ids[i] = d.ID
		}
		properties[desktopArg] = map[string]any{"type": "string", "enum": ids, "description": "The computer to run on: " + describe(choice) + "."}
		required = append(required, desktopArg)
	}
	slices.Sort(required)
	whole := map[string]any{}
	for name, keyword := range s.keywords {
		whole[name] = keyword
	}
	whole["type"], whole["properties"], whole["required"] = "object", properties, slices.Compact(required)
	return whole
}
