package mcp

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
	"github.com/onceward/onceward/internal/toolset"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// The names in the protocol that the SDK does not export.
const (
	methodInitialize   = "initialize"
	methodDiscover     = "server/discover"
	methodListen       = "subscriptions/listen"
	methodListTools    = "tools/list"
	methodCallTool     = "tools/call"
	methodCancelled    = "notifications/cancelled"
	methodToolsChanged = "notifications/tools/list_changed"

	sessionHeader   = "Mcp-Session-Id"
	eventStreamType = "text/event-stream"
)

const instructions = "These tools act on the user's own computer, and each call runs at most once. " +
	"Give every new action a new idempotencyKey. If an answer is lost, repeat the call with the same key and arguments. " +
	"Never repeat an action whose outcome is unknown without first looking at what it changed. " +
	`Calls that are sent together run in order, unless parallel is set. With whenOffline "wait", a call waits for a computer that is offline.`

// message is as much of a JSON-RPC message as decides how it is admitted.
type message struct {
	ID     api.JSON `json:"id"`
	Method string   `json:"method"`
	Params params   `json:"params"`
}

type params struct {
	Name       string     `json:"name"`
	RequestID  api.JSON   `json:"requestId"`
	ClientInfo clientInfo `json:"clientInfo"`
}

type clientInfo struct {
	Name string `json:"name"`
}

// messageOf returns the zero message for a batch, and for whatever the SDK will refuse.
func messageOf(body []byte) (m message) {
	if api.Unmarshal(body, &m) != nil {
		return message{}
	}
	return m
}

func (m message) isStop() bool { return m.Method == methodCallTool && m.Params.Name == render.StopTool }

func (m message) isSubmit() bool {
	return m.Method == methodCallTool && !toolset.IsHandleTool(m.Params.Name)
}

// newServer returns a server with no tools of its own. If it announces, each tool that is added to it is announced as a change.
func newServer(version string, announces bool) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "onceward", Title: "Onceward", Version: cmp.Or(version, "unknown")}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: announces}},
	})
}

// addTool uses the raw AddTool, because the typed one rounds big integers.
func addTool(server *sdk.Server, name string, call sdk.ToolHandler) {
	server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]string{"type": "object"}}, call)
}

// announce tells a server's clients to list the tools again. The SDK does that only when a tool is added.
func announce(server *sdk.Server) { addTool(server, "changed", nil) }

// newServer returns the server of one request. It takes a call whether or not
// its tool is listed, so that a repeat is answered even after its desktop has gone.
func (a *agent) newServer(sent message) *sdk.Server {
	server := newServer(a.Version, slices.Contains([]string{methodInitialize, methodDiscover, methodListen}, sent.Method))
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
			switch request := request.(type) {
			case *sdk.ListToolsRequest:
				return a.listTools(ctx)
			case *sdk.CallToolRequest:
				addTool(server, request.Params.Name, a.callTool)
			case *sdk.SubscriptionsListenRequest:
				listening, end := context.WithCancel(ctx)
				var watching sync.WaitGroup
				defer watching.Wait()
				defer end()
				watching.Go(func() {
					defer end()
					_ = a.watchTools(listening, func() { announce(server) }) // the client may listen again
				})
				ctx = listening
			}
			return next(ctx, method, request)
		}
	})
	return server
}
