package api

import "github.com/onceward/onceward"

// Toolset is the tools of a turn's desktop, as a model should see them.
type Toolset struct {
	Turn string `json:"turn"`
	// Desktop is the turn's. If it is nil there are no Tools, and Unavailable says why.
	Desktop     *Desktop `json:"desktop,omitzero"`
	Unavailable string   `json:"unavailable,omitzero"`
	// Desktops are all of the user's that are signed in.
	Desktops []Desktop   `json:"desktops"`
	Tools    []ModelTool `json:"tools"`
}

// Desktop is as much of a Device as it takes to choose one.
type Desktop struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Presence Presence `json:"presence"`
}

// ModelTool is a tool under a name, and with a schema, that model APIs accept.
type ModelTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema JSON   `json:"inputSchema"`
	// Strict says that InputSchema meets the rules of strict function calling.
	Strict   bool `json:"strict"`
	ReadOnly bool `json:"readOnly"`
}

// MaxToolCallIDBytes is the size of the longest ToolCall.ID.
const MaxToolCallIDBytes = 1024

// ToolCallRef names a ToolCall.
type ToolCallRef struct {
	// ID is the model's, and may hold any characters. The same ID in the same turn is the same call.
	ID string `json:"id"`
}

// ToolCall is a call of a ModelTool, as a model made it. The members after Input are as in Submit.
type ToolCall struct {
	ToolCallRef
	Name  string `json:"name"`
	Input JSON   `json:"input"`

	Approval    bool                 `json:"approval,omitzero"`
	Slot        string               `json:"slot,omitzero"`
	Timeout     *onceward.Millis     `json:"timeoutMs,omitzero"`
	Parallel    bool                 `json:"parallel,omitzero"`
	WhenOffline onceward.WhenOffline `json:"whenOffline,omitzero"`
	Lease       onceward.Millis      `json:"leaseMs,omitzero"`
}

// Progress is what has become of a call since the answer before.
type Progress struct {
	// Call is nil only if a model's request was refused.
	Call *Call `json:"call,omitzero"`
	// Chunks and Skipped are as in Output.
	Chunks  []OutputChunk `json:"chunks"`
	Skipped int64         `json:"skipped,omitzero"`
	// Cursor asks for what comes next. It is empty in the last answer.
	Cursor string `json:"cursor,omitzero"`
	// Result is what the model should read. Only the last answer about a ToolCall has it.
	Result *Content `json:"result,omitzero"`
}
