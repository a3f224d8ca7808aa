package toolset

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
)

const (
	waitSchema = `{"type":"object","additionalProperties":false,"required":["call"],"properties":{"call":{"type":"string"},` +
		`"from":{"type":["integer","null"],"description":"Skips the live output that an earlier answer gave."},` +
		`"page":{"type":["integer","null"],"description":"A page of long output."},` +
		`"waitMs":{"type":["integer","null"],"description":"The longest wait. Lower it if this tool times out."}}}`
	stopSchema = `{"type":"object","additionalProperties":false,"required":["call"],"properties":{"call":{"type":"string"}}}`
)

func handleTools() []api.Tool {
	return []api.Tool{{
		Name: render.WaitTool, Title: "Wait for a call", InputSchema: api.JSON(waitSchema), ReadOnly: true, Annotations: api.JSON(`{"readOnlyHint":true}`),
		Description: "Wait for a call by its id, read what it has printed, or read again how it ended. It never runs anything.",
	}, {
		Name: render.StopTool, Title: "Stop a call", InputSchema: api.JSON(stopSchema), Annotations: api.JSON(`{"idempotentHint":true}`),
		Description: "Stop a call by its id, and whatever it left running. What it has already done stays done.",
	}}
}

// IsHandleTool reports whether a tool is one of Onceward's own, which take a Handle.
func IsHandleTool(name string) bool { return name == render.WaitTool || name == render.StopTool }

// Handle is the arguments of render.WaitTool and render.StopTool.
type Handle struct {
	Call string `json:"call"`
	// From is a position in the call's live output.
	From int64 `json:"from"`
	// Page is 0 unless the model asked for one.
	Page int `json:"page"`
	// Wait is nil unless the model limited it.
	Wait *onceward.Millis `json:"waitMs"`
}

// HandleOf reads a Handle, or says what shape it must have.
func HandleOf(args api.JSON) (h Handle, err error) {
	if api.Unmarshal(args, &h) != nil || h.Call == "" || h.From < 0 || h.Page < 0 || h.Wait != nil && *h.Wait < 0 {
		return h, onceward.Refuse(onceward.CodeInvalid, `send {"call": string, "from"?: integer, "page"?: integer, "waitMs"?: integer}, `+
			"with the id of a call from an earlier answer, and no negative number")
	}
	return h, nil
}
