package mcp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
	"github.com/onceward/onceward/internal/toolset"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

const (
	// maxStructuredData is the most data, in bytes, that is repeated in structured content.
	maxStructuredData = 1 << 10
	// excerptTokens is how much of any other output is.
	excerptTokens = 500
)

// The members of a result's _meta.
const (
	callMeta    = "onceward/call"
	chatMeta    = "onceward/chat"
	stateMeta   = "onceward/state"
	outcomeMeta = "onceward/outcome"
)

// envelope is the structured content of a result. Some clients show the model nothing else.
type envelope struct {
	Call       string          `json:"call"`
	State      onceward.State  `json:"state"`
	Repeat     bool            `json:"repeat"`
	Settlement *api.Settlement `json:"settlement"`
	Resolution *api.Resolution `json:"resolution"`
	Guidance   string          `json:"guidance,omitzero"`
	// Output is the end of an output that is not in the data.
	Output string `json:"output,omitzero"`
	// Abridged says that the data was left out.
	Abridged bool `json:"abridged,omitzero"`
}

// resultOf returns a page of a call. A model that asked for the page by number gets only its blocks.
func resultOf(call api.Call, page render.Rendering, numbered bool) (*sdk.CallToolResult, error) {
	result := &sdk.CallToolResult{IsError: page.IsError && page.Page == 1, Meta: sdk.Meta{callMeta: call.ID, stateMeta: call.State}}
	if call.Settlement != nil {
		result.Meta[outcomeMeta] = call.Settlement.Outcome
	}
	for _, b := range page.Blocks {
		result.Content = append(result.Content, block{block: b})
	}
	e := envelopeOf(call, page)
	switch plain := page.Guidance == ""; {
	case numbered:
	case plain && page.Verbatim:
		if page.Structured != nil {
			result.StructuredContent = validUTF8(page.Structured)
		}
	case plain && e.Abridged && !page.IsError: // so that every client shows the blocks
	default:
		encoded, err := api.Marshal(e)
		if err != nil {
			return nil, fmt.Errorf("the result of call %s cannot be written as JSON", call.ID) // the library's words can quote content
		}
		result.StructuredContent = validUTF8(encoded)
	}
	return result, nil
}

func envelopeOf(call api.Call, page render.Rendering) envelope {
	e := envelope{Call: call.ID, State: call.State, Repeat: call.Repeat, Guidance: page.Guidance}
	hasImage := slices.ContainsFunc(page.Blocks, func(b api.Block) bool { return b.Type == api.BlockImage })
	abridge := func(message *api.Text, data *api.JSON) {
		if len(message.String())+len(*data) > maxStructuredData || hasImage || bytes.Contains(*data, []byte(`\u001b`)) {
			*message, *data, e.Abridged = message.Cut(maxStructuredData), nil, true
		}
	}
	if call.Settlement != nil {
		e.Settlement = new(*call.Settlement)
		abridge(&e.Settlement.Message, &e.Settlement.Data)
	}
	if call.Resolution != nil {
		e.Resolution = new(*call.Resolution)
		abridge(&e.Resolution.Message, &e.Resolution.Data)
	}
	if e.Abridged || call.Settlement == nil || call.Resolution == nil && call.Settlement.Outcome == onceward.OutcomeUnknown {
		if e.Output = render.Tail(page.Text, excerptTokens); e.Output != page.Text || hasImage {
			e.Guidance = strings.TrimSpace(fmt.Sprintf("%s For all of its output, use %s with call %q and page 1.", e.Guidance, render.WaitTool, call.ID))
		}
	}
	return e
}

func validUTF8(encoded []byte) api.JSON { return bytes.ToValidUTF8(encoded, []byte("\uFFFD")) }

// block is an sdk.Content of any type. The SDK's own types would round the numbers in it.
type block struct {
	sdk.Content // nil, and there only for the interface's unexported method
	block       api.Block
}

func (b block) MarshalJSON() ([]byte, error) {
	encoded, err := api.Marshal(b.block)
	return validUTF8(encoded), err
}

func refused(refusal *onceward.Refusal) string {
	if refusal.Code == onceward.CodeUnavailable || refusal.Code == onceward.CodeInternal {
		return unconfirmed(refusal)
	}
	return "The request was refused, and changed nothing: " + refusal.Message + "."
}

const unsent = "The call has finished, but the server is too busy to send its result. Repeat this request exactly, which runs nothing again."

func unconfirmed(cause error) string {
	return fmt.Sprintf("The request may or may not have been taken: %v. Repeat it exactly, with the same %s, which cannot run it twice.", cause, toolset.KeyArg)
}

func failure(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}
