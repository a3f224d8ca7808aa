// Package render turns a call into what a model reads: a few words on how it stands,
// and its output as text and images, a page at a time. It is pure.
package render

import (
	"cmp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// The tools that an MCP client has for a call's id.
const (
	WaitTool = "wait_for_call"
	StopTool = "stop_call"
)

// Options say how to render a call. The zero value gives the first page.
type Options struct {
	// Page counts from 1.
	Page int
	// HasTools says that the model has WaitTool and StopTool.
	HasTools bool
	// KeyIsFixed says that the tools take no idempotencyKey.
	KeyIsFixed bool
	// Printed is the live output of a call that has no result, from the position From on.
	Printed api.Output
	From    int64
	// ApprovalURL is where the user can answer a call that awaits approval.
	ApprovalURL string
}

// Rendering is a page of a call, with the parts that MCP also sends as structured content.
type Rendering struct {
	api.Content
	// Guidance is the words of the first block, if they say more than that the tool succeeded or failed.
	Guidance string
	// Text is the text of the output on this page.
	Text string
	// Verbatim says that the output is the blocks of a local MCP tool.
	Verbatim bool
	// Structured is that tool's own structured content, if it fits a page.
	Structured api.JSON
}

// Call renders one page of a call. It fails only if there is no such page.
func Call(call api.Call, options Options) (Rendering, error) {
	message, data := reportOf(call)
	out := outputOf(call.Tool, data)
	if out.isEmpty() {
		out = liveOutput(options.Printed)
	}
	switch {
	case out.repeats(message):
		message = ""
	case len(message) > maxMessage:
		out, message = out.after(message), ""
	}
	pages, page := paginate(out.text), cmp.Or(options.Page, 1)
	if page < 1 || page > pages.count() {
		return Rendering{}, onceward.Refuse(onceward.CodeInvalid, "page must be from 1 to %d", pages.count())
	}
	r := Rendering{
		Content: api.Content{Call: call.ID, State: call.State, IsError: isError(call), Page: page, Pages: pages.count()},
		Text:    pages.text(page, out.firstLine, func(page int) string { return options.howToRead(call.ID, page) }),
	}
	if page > 1 {
		r.Blocks = []api.Block{api.TextBlock(r.Text)}
		return r, nil
	}
	words := options.words(call, message)
	if !isPlain(call) {
		r.Guidance = words
	}
	if r.Verbatim = out.verbatim != nil; !r.Verbatim || r.Guidance != "" || message != "" {
		r.Blocks = append(r.Blocks, api.TextBlock(words))
	}
	switch {
	case r.Verbatim && r.Pages == 1:
		r.Blocks = append(r.Blocks, out.verbatim...)
	case r.Text != "":
		r.Blocks = append(append(r.Blocks, api.TextBlock(r.Text)), out.media...)
	default:
		r.Blocks = append(r.Blocks, out.media...)
	}
	if weigh(string(out.structured)) <= pageWeight {
		r.Structured = out.structured
	}
	return r, nil
}

// reportOf returns the last that is known of a call's result.
func reportOf(call api.Call) (message string, data api.JSON) {
	switch {
	case call.Resolution != nil:
		return call.Resolution.Message.String(), call.Resolution.Data
	case call.Settlement != nil:
		return call.Settlement.Message.String(), call.Settlement.Data
	default:
		return "", nil
	}
}

func isError(call api.Call) bool {
	return call.Settlement != nil && call.Settlement.Outcome != onceward.Succeeded && !isLateSuccess(call.Resolution)
}

func isLateSuccess(r *api.Resolution) bool {
	return r != nil && r.Finding == onceward.FoundFinished && r.Status == onceward.StatusSuccess
}

// isPlain reports whether a call has the tool's own result, and there is nothing else to know about it.
func isPlain(call api.Call) bool {
	s := call.Settlement
	return s != nil && s.Reason == "" && !s.Erased && !call.Repeat && !call.LeftRunning &&
		(s.Outcome == onceward.Succeeded || s.Outcome == onceward.Failed)
}
