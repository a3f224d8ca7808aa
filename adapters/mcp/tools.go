package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/device"
)

// The tools and arguments that are Onceward's own.
const (
	waitTool   = "wait_for_call"
	stopTool   = "stop_call"
	keyArg     = "idempotencyKey"
	desktopArg = "desktopId"

	handleSchema = `{"type":"object","required":["call"],"properties":{"call":{"type":"string","description":"The id of the call, from an earlier answer."}}}`
	waitSchema   = `{"type":"object","required":["call"],"properties":{"call":{"type":"string"},"page":{"type":["integer","null"]}}}`
	keySchema    = `{"type":"string","minLength":1,"maxLength":256,"description":"A new, unique string for each action that you mean to run. ` +
		`The same key and arguments within an hour return the first call, and run nothing."}`
)

// readDesktops passes visit each desktop in turn, and returns them without their tool lists, which can take 1 MiB each.
func (a agent) readDesktops(ctx context.Context, ids []string, visit func(api.Device, []api.Tool)) (desktops []api.Device, err error) {
	for _, id := range ids {
		d, err := a.Devices.Device(ctx, a.who, id)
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

func (a agent) listTools(ctx context.Context) ([]*sdk.Tool, error) {
	offered := map[string]api.Tool{}
	offeredBy := map[string][]api.Device{}
	desktops, err := a.readDesktops(ctx, a.Devices.SignedIn(a.who), func(d api.Device, tools []api.Tool) {
		for _, tool := range tools {
			name := nameOf(tool)
			if offeredBy[name] = append(offeredBy[name], d); len(offeredBy[name]) == 1 {
				offered[name] = tool
			}
		}
	})
	if err != nil {
		return nil, a.refusalOf(err)
	}
	tools := []*sdk.Tool{{
		Name: waitTool, InputSchema: api.JSON(waitSchema), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Wait for a call that has not finished, or read again how one ended and what was learnt since. It never runs anything.",
	}, {
		Name: stopTool, InputSchema: api.JSON(handleSchema), Annotations: &sdk.ToolAnnotations{IdempotentHint: true},
		Description: "Stop a call that has not finished. What it has already done stays done.",
	}}
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		tool, choice := offered[name], offeredBy[name]
		if len(desktops) == 1 {
			choice = nil
		}
		if tool.Unavailable != "" && len(offeredBy[name]) == 1 {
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

// choose returns the desktop that was named, or the only one that is signed in. It never guesses.
func (a agent) choose(ctx context.Context, named string) (api.Device, error) {
	switch ids := a.Devices.SignedIn(a.who); {
	case len(ids) == 0:
		return api.Device{}, onceward.Refuse(onceward.CodeNotFound, "the user has no desktop that is signed in; tell them to connect the desktop app")
	case named == "" && len(ids) == 1:
		return a.Devices.Device(ctx, a.who, ids[0])
	case slices.Contains(ids, named):
		return a.Devices.Device(ctx, a.who, named)
	default:
		desktops, err := a.readDesktops(ctx, ids, func(api.Device, []api.Tool) {})
		return api.Device{}, cmp.Or(err, onceward.Refuse(onceward.CodeInvalid, "set %s to one of %s; ask the user if it is not clear which", desktopArg, describe(desktops)))
	}
}

func toolOf(desktop api.Device, name string) (api.Tool, error) {
	for _, tool := range desktop.Tools {
		if nameOf(tool) == name {
			return tool, nil
		}
	}
	return api.Tool{}, onceward.Refuse(onceward.CodeNotFound, "the desktop has no tool %.200q; list the tools again", name)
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
