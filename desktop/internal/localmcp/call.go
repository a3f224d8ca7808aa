package localmcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/wake"
)

// call runs a tool. It returns once the server has answered, or its peer has abandoned the call.
// taken is false, and nothing was sent, if the server is being stopped.
func (i *instance) call(ctx context.Context, name string, call tool.Call) (_ tool.Result, taken bool) {
	release, ok := i.enforce(process.LimitOf(ctx, call.Lease))
	if !ok {
		return tool.Result{}, false
	}
	defer release()
	i.calls.Add(1)
	defer i.calls.Add(-1)

	params := &mcp.CallToolParams{Name: name, Arguments: call.Args, Meta: mcp.Meta{"onceward/timeLeftMs": call.TimeLeft.Milliseconds()}}
	if call.Traceparent != "" {
		params.Meta["traceparent"] = call.Traceparent
	}
	seen := newExchange()
	seen.token, seen.progress = progressToken(rand.Text()), call.Stderr
	params.Meta["progressToken"] = string(seen.token)
	// When ctx ends, this sends the cancellation and returns at once.
	_, err := i.session.CallTool(seen.within(ctx), params)

	var unanswered tool.Result
	if grace := tool.Grace(ctx); !i.awaitReply(seen, grace) {
		unanswered = i.abandon(ctx, seen, grace/2, i.hungUp)
		unanswered.Message = fmt.Sprintf("The local MCP server %q took the call and did not answer: %s", i.name, unanswered.Message)
	}
	if unanswered.Leftovers == nil {
		defer seen.close()
	}
	switch sent, reply := seen.state(); {
	case !sent:
		wake.Up(i.relist) // which finds out whether the session is lost
		return tool.Refuse(fmt.Errorf("the local MCP server %q could not be reached: %w", i.name, withoutURL(err))), true
	case reply == nil:
		return unanswered, true
	default:
		result := i.resultOf(reply)
		if result.Ending == tool.Failed && errors.Is(err, ctx.Err()) && err != nil {
			result.Ending = tool.CutShort // the error is its answer to the cancellation
		}
		return result, true
	}
}

// awaitReply reports whether the exchange was over within the timeout.
func (i *instance) awaitReply(seen *exchange, timeout time.Duration) bool {
	for expired := time.After(timeout); seen.isOpen(); {
		select {
		case <-seen.replied:
		case <-i.hungUp:
			return !seen.isOpen()
		case <-expired:
			return !seen.isOpen()
		}
	}
	return true
}

// result is a tool's result as the server spelled it.
type result struct {
	Content           api.JSON `json:"content,omitzero"`
	StructuredContent api.JSON `json:"structuredContent,omitzero"`
	IsError           bool     `json:"isError,omitzero"`
}

func (i *instance) resultOf(reply *jsonrpc.Response) tool.Result {
	ended := func(ending tool.Ending, format string, args ...any) tool.Result {
		return tool.Result{Ending: ending, Message: fmt.Sprintf("The local MCP server %q ", i.name) + fmt.Sprintf(format, args...)}
	}
	var body *struct {
		result
		Type *string `json:"resultType"`
	}
	_, isServers := errors.AsType[*jsonrpc.Error](reply.Error)
	switch {
	case reply.Error != nil && !isServers: // the SDK stands in for a stream that broke
		return ended(tool.Unknown, "took the call, and closed the connection without an answer.")
	case errors.Is(reply.Error, errTooLarge):
		return ended(tool.Unknown, "answered, but %v and was not read.", errTooLarge)
	case reply.Error != nil:
		return ended(tool.Failed, "answered with an error: %v.", reply.Error)
	case api.Unmarshal(reply.Result, &body) != nil || body == nil:
		return ended(tool.Unknown, "answered with something that is not a tool's result.")
	case body.Type != nil && *body.Type == "input_required":
		return ended(tool.Failed, "did not complete the call: it asked for more input, which the desktop cannot give.")
	case body.Type != nil && *body.Type != "complete":
		return ended(tool.Unknown, "answered with a result of the type %.64q, which is not a complete one.", *body.Type)
	case body.IsError:
		return tool.Result{Ending: tool.Failed, Message: body.text(), Data: body.result}
	default:
		return tool.Result{Data: body.result}
	}
}

func (r result) text() string {
	var blocks []struct {
		Text string `json:"text"`
	}
	_ = api.Unmarshal(r.Content, &blocks) // the data holds it in any case
	var text strings.Builder
	for _, block := range blocks {
		text.WriteString(block.Text + "\n")
	}
	return strings.TrimSpace(text.String())
}
