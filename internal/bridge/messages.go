package bridge

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// version is that of the protocol. Within a version, messages and their keys are only added.
const version = 1

// kind is the type of a message.
type kind string

// The app sends the first four kinds, and the desktop the rest.
const (
	kindStart  kind = "start"
	kindOutput kind = "output"
	kindResult kind = "result"
	kindAnswer kind = "answer"

	kindReady  kind = "ready"
	kindRun    kind = "run"
	kindExtend kind = "extend"
	kindAsk    kind = "ask"
	kindCancel kind = "cancel"
	kindTold   kind = "told"
	kindError  kind = "error"
)

// header begins every message. ID numbers a run or an ask, and is repeated in each message about it.
// It is not the call's id, so that a late answer to one question cannot count for the next about that call.
type header struct {
	Type kind `json:"type"`
	ID   int  `json:"id,omitzero"`
}

type startMessage struct {
	header
	Version int       `json:"version"`
	Tools   []appTool `json:"tools"`
	// Asks says that the app has an approval dialog.
	Asks bool `json:"asks"`
	// StandardTools offers the shell, the file tools and local MCP servers too.
	StandardTools bool `json:"standardTools"`
}

type appTool struct {
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	InputSchema api.JSON `json:"inputSchema"`
	Annotations api.JSON `json:"annotations"`
	ReadOnly    bool     `json:"readOnly"`
}

// reply is an output, a result or an answer.
type reply struct {
	header
	api.Printed
	Outcome  string            `json:"outcome"`
	Message  string            `json:"message"`
	Data     api.JSON          `json:"data"`
	Decision onceward.Decision `json:"decision"`
	Note     string            `json:"note"`
}

// result returns what a result message says. An outcome that is not known claims nothing.
func (r reply) result() tool.Result {
	result := tool.Result{Ending: tool.Unknown, Message: r.Message}
	if len(r.Data) > 0 && string(r.Data) != "null" {
		result.Data = r.Data
	}
	switch r.Outcome {
	case "succeeded":
		result.Ending = tool.Succeeded
	case "failed":
		result.Ending = tool.Failed
	case "not_started":
		result.Ending = tool.NotStarted
	case "cut_short":
		result.Ending = tool.CutShort
	}
	return result
}

type readyMessage struct {
	header
	DeviceID string `json:"deviceId"`
}

type runMessage struct {
	header
	CallID      string          `json:"callId"`
	ChatID      string          `json:"chatId"`
	Tool        string          `json:"tool"`
	Args        api.JSON        `json:"args"`
	TimeLeft    onceward.Millis `json:"timeLeftMs"`
	Traceparent string          `json:"traceparent,omitzero"`
	StopAt      int64           `json:"stopAt"`
}

type extendMessage struct {
	header
	StopAt int64 `json:"stopAt"`
}

type askMessage struct {
	header
	CallID   string            `json:"callId"`
	Tool     string            `json:"tool"`
	Args     api.JSON          `json:"args"`
	Fallback onceward.Fallback `json:"fallback,omitzero"`
	Why      string            `json:"why,omitzero"`
	Covers   string            `json:"covers,omitzero"`
	Folder   string            `json:"folder,omitzero"`
	Change   *api.FileChange   `json:"change,omitzero"`
	Sandbox  api.SandboxOffer  `json:"sandbox,omitzero"`
	Question *api.Question     `json:"question,omitzero"`
	// Text is the whole question, as the terminal would show it.
	Text      string              `json:"text"`
	Decisions []onceward.Decision `json:"decisions"`
}

type toldMessage struct {
	header
	Text string `json:"text"`
}

type cancelMessage struct {
	header
	Reason string `json:"reason,omitzero"`
}

type errorMessage struct {
	header
	Code    string `json:"code"`
	Message string `json:"message"`
}
