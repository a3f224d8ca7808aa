package toolset

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
)

// ForModel returns the tools of one device, and those that wait for a call and stop it.
func ForModel(tools []api.Tool) (offered []api.ModelTool) {
	if len(tools) == 0 {
		return nil
	}
	for _, tool := range slices.Concat(tools, []api.Tool{
		{Name: render.WaitTool, ReadOnly: true, Description: "Wait for a call that has not finished, or read a page of its result.",
			InputSchema: api.JSON(`{"type":"object","required":["call"],"properties":{"call":{"type":"string"},"page":{"type":["integer","null"]}}}`)},
		{Name: render.StopTool, Description: "Stop a call that has not finished.",
			InputSchema: api.JSON(`{"type":"object","required":["call"],"properties":{"call":{"type":"string"}}}`)},
	}) {
		if tool.InputSchema == nil {
			tool.InputSchema = api.JSON(`{"type":"object"}`)
		}
		schema, strict := Strict(tool.InputSchema)
		offered = append(offered, api.ModelTool{Name: tool.Name, Description: tool.Description, InputSchema: schema, Strict: strict, ReadOnly: tool.ReadOnly})
	}
	return offered
}

// FromModel returns the device's own name and arguments for a call of a tool that ForModel listed.
func FromModel(tools []api.Tool, name string, input api.JSON) (tool string, args api.JSON, err error) {
	for _, tool := range tools {
		if tool.Name != name {
			continue
		}
		if _, strict := Strict(tool.InputSchema); strict {
			input = WithoutAddedNulls(tool.InputSchema, input)
		}
		return tool.Name, input, nil
	}
	return "", nil, onceward.Refuse(onceward.CodeNotFound, "the desktop has no tool %.200q", name)
}
