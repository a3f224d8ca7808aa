package localmcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// result is a tool's result as the server spelled it.
type result struct {
	Content           api.JSON `json:"content,omitzero"`
	StructuredContent api.JSON `json:"structuredContent,omitzero"`
	IsError           bool     `json:"isError,omitzero"`
}

func (l *life) call(ctx context.Context, server, name string, call tool.Call) tool.Result {
	params := &mcp.CallToolParams{Name: name, Arguments: call.Args, Meta: mcp.Meta{"onceward/timeLeftMs": call.TimeLeft.Milliseconds()}}
	if call.Traceparent != "" {
		params.Meta["traceparent"] = call.Traceparent
	}
	seen := &exchange{}
	_, err := l.session.CallTool(context.WithValue(ctx, exchangeKey{}, seen), params)
	sent, reply := seen.close()
	var data result
	switch {
	case !sent:
		return tool.Refuse(fmt.Errorf("the local MCP server %q could not be reached: %w", server, err))
	case reply == nil:
		// Even a cancelled call is unknown: the protocol has no word from the server that it stopped.
		return tool.Result{Ending: tool.Unknown, Message: fmt.Sprintf("The local MCP server %q took the call and did not answer: %v.", server, cmp.Or(context.Cause(ctx), err))}
	case errors.Is(reply.Error, errTooLarge):
		return tool.Result{Ending: tool.Unknown, Message: fmt.Sprintf("The local MCP server %q answered, but %v and was not read.", server, errTooLarge)}
	case reply.Error != nil || api.Unmarshal(reply.Result, &data) != nil:
		return tool.Result{Ending: tool.Failed, Message: fmt.Sprintf("The local MCP server %q answered with an error: %v.", server, cmp.Or(reply.Error, err))}
	case data.IsError:
		return tool.Result{Ending: tool.Failed, Message: data.text(), Data: data}
	default:
		return tool.Result{Data: data}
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

// exchange is what the wire saw of one call. The SDK tells neither whether a
// request left, nor the reply's exact numbers, which it rounds.
type exchange struct {
	mu     sync.Mutex
	forget []func()
	sent   bool
	reply  *jsonrpc.Response
}

type exchangeKey struct{}

func (e *exchange) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

func (e *exchange) close() (sent bool, reply *jsonrpc.Response) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, forget := range e.forget {
		forget()
	}
	return e.sent, e.reply
}

// tapped is a transport that fills in the exchange found in a request's context.
type tapped struct{ mcp.Transport }

func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &tap{Connection: connection}, err
}

type tap struct {
	mcp.Connection
	awaited sync.Map // of jsonrpc.ID to *exchange
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	seen, _ := ctx.Value(exchangeKey{}).(*exchange)
	request, _ := message.(*jsonrpc.Request)
	if seen == nil || request == nil || !request.IsCall() {
		return t.Connection.Write(ctx, message)
	}
	t.awaited.Store(request.ID, seen)
	seen.update(func() { seen.reply, seen.forget = nil, append(seen.forget, func() { t.awaited.Delete(request.ID) }) })
	// A server that has stopped reading would block the write beyond any Stop.
	written := make(chan error, 1)
	go func() { written <- t.Connection.Write(ctx, message) }()
	select {
	case err := <-written:
		seen.update(func() { seen.sent = seen.sent || err == nil })
		return err
	case <-ctx.Done():
		seen.update(func() { seen.sent = true }) // or it may be yet
		return ctx.Err()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if reply, ok := message.(*jsonrpc.Response); ok {
		awaited, _ := t.awaited.Load(reply.ID)
		if seen, ok := awaited.(*exchange); ok {
			seen.update(func() { seen.reply = reply })
		}
	}
	return message, err
}
