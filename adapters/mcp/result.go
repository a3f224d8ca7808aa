package mcp

import (
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// answer is the structured content of a result.
type answer struct {
	Call       string          `json:"call"`
	State      onceward.State  `json:"state"`
	Repeat     bool            `json:"repeat"`
	Settlement *api.Settlement `json:"settlement"`
	Resolution *api.Resolution `json:"resolution"`
}

// resultOf has two blocks of text: what happened in words, and the answer as
// JSON. In text, numbers keep their digits whatever the client's parser does.
func resultOf(call api.Call) (*sdk.CallToolResult, error) {
	encoded, err := api.Marshal(answer{call.ID, call.State, call.Repeat, call.Settlement, call.Resolution})
	if err != nil {
		return nil, fmt.Errorf("the result of call %s cannot be written as JSON", call.ID) // the library's words can quote content
	}
	text := strings.ToValidUTF8(string(encoded), "\uFFFD")
	worked := call.Settlement == nil || call.Settlement.Outcome == onceward.Succeeded || isLateSuccess(call.Resolution)
	return &sdk.CallToolResult{
		Content:           []sdk.Content{&sdk.TextContent{Text: tell(call)}, &sdk.TextContent{Text: text}},
		StructuredContent: api.JSON(text), IsError: !worked,
	}, nil
}

func isLateSuccess(r *api.Resolution) bool {
	return r != nil && r.Finding == onceward.FoundFinished && r.Status == onceward.StatusSuccess
}

func refused(refusal *onceward.Refusal) *sdk.CallToolResult {
	text := "The request was refused, and changed nothing: " + refusal.Message + "."
	if refusal.Code == onceward.CodeUnavailable || refusal.Code == onceward.CodeInternal {
		text = unconfirmed(refusal)
	}
	return failure(text)
}

func unsent() *sdk.CallToolResult {
	return failure("The call has finished, but the server is too busy to send its result. Repeat this request exactly, which runs nothing again.")
}

func unconfirmed(cause error) string {
	return fmt.Sprintf("The request may or may not have been taken: %v. Repeat it exactly, with the same %s, which cannot run it twice.", cause, keyArg)
}

func failure(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func tell(call api.Call) string {
	var parts []string
	say := func(sentences ...string) {
		for _, sentence := range sentences {
			if sentence != "" {
				parts = append(parts, sentence)
			}
		}
	}
	if call.Repeat {
		say(fmt.Sprintf("This is a repeat of the call submitted at %s, and nothing was run again. To run it anew, use a new %s.",
			call.SubmittedAt.Format("15:04:05 UTC"), keyArg))
	}
	settled, resolved := call.Settlement, call.Resolution
	switch {
	case settled == nil:
		say(fmt.Sprintf("The call has not finished: it %s. Do not submit it again. Use %s with call %q to keep waiting, or %s to stop it.",
			standing(call), waitTool, call.ID, stopTool))
	case resolved != nil:
		say(fmt.Sprintf("The call was first settled as %s (%s). The desktop has since reported that %s", settled.Outcome, settled.Reason, found(resolved)),
			resolved.Message.String())
	case settled.Outcome == onceward.Succeeded:
		say("The call succeeded.", settled.Message.String())
	case settled.Outcome == onceward.Failed:
		say("The call ran and failed.", settled.Message.String())
	case settled.Outcome == onceward.NotStarted:
		say("Nothing ran.", settled.Message.String())
	default:
		say(unknownEffect, settled.Message.String(),
			fmt.Sprintf("The desktop may yet report: %s with call %q shows that.", waitTool, call.ID))
	}
	if settled != nil && settled.Erased || resolved != nil && resolved.Erased {
		say("Its output has been erased.")
	}
	return strings.Join(parts, " ")
}

func found(r *api.Resolution) string {
	switch {
	case r.Finding == onceward.FoundNeverStarted:
		return "it never started, so nothing ran."
	case isLateSuccess(r):
		return "it finished and succeeded. Do not run it again."
	case r.Finding == onceward.FoundFinished:
		return "it ran, and did not succeed."
	default:
		return "it started and was cut short. Look at what it changed before repeating it."
	}
}

// standing completes "the call ..." for one that is open.
func standing(call api.Call) string {
	switch call.State {
	case onceward.AwaitingApproval:
		return "is waiting for the user to approve it"
	case onceward.Running:
		return "is running on the desktop"
	default:
		return "is waiting for the desktop to pick it up"
	}
}
