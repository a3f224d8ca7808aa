package toolset

import "github.com/onceward/onceward/api"

// ForModel returns the tools of one device, and those that wait for a call and stop it. They
// have none of Onceward's arguments: the caller, and not the model, gives the key and the terms.
func ForModel(tools []api.Tool) (offered []api.ModelTool) {
	if len(tools) == 0 {
		return nil
	}
	offer := func(name string, tool api.Tool) {
		if tool.Unavailable != "" {
			tool.Description += unavailableNote + tool.Unavailable
		}
		schema, strict := Strict(schemaOf(tool.InputSchema).with(nil))
		offered = append(offered, api.ModelTool{Name: name, Description: tool.Description, InputSchema: schema, Strict: strict, ReadOnly: tool.ReadOnly})
	}
	for _, tool := range tools {
		offer(NameOf(tool.Name), tool)
	}
	for _, tool := range handleTools() {
		offer(tool.Name, tool)
	}
	return offered
}

// FromModel returns the device's own name and arguments for a call of a tool that ForModel listed.
func FromModel(tools []api.Tool, name string, input api.JSON) (toolName string, args api.JSON, err error) {
	tool, err := toolNamed(tools, name)
	if err != nil {
		return "", nil, err
	}
	schema := schemaOf(tool.InputSchema).with(nil)
	if _, strict := Strict(schema); strict {
		input = WithoutAddedNulls(schema, input)
	}
	return tool.Name, input, nil
}
