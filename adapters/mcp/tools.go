package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// watchEvery is how often a client that listens has its tools looked at, which reads only memory.
const watchEvery = time.Second

// toolList is the result of tools/list. Its Tools hide the SDK's, which would add hints that a tool did not give.
type toolList struct {
	*sdk.ListToolsResult
	Tools []listedTool `json:"tools"`
}

type listedTool struct {
	Name        string   `json:"name"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	InputSchema api.JSON `json:"inputSchema"`
	Annotations api.JSON `json:"annotations,omitempty"`
}

func (a *agent) listTools(ctx context.Context) (sdk.Result, error) {
	a.noteListed(a.session())
	tools, err := a.tools.List(ctx)
	if err != nil {
		return nil, a.refusalOf(err)
	}
	list := &toolList{ListToolsResult: &sdk.ListToolsResult{Cacheable: sdk.Cacheable{CacheScope: "private"}}}
	for _, tool := range tools {
		list.Tools = append(list.Tools, listedTool{tool.Name, tool.Title, tool.Description, validUTF8(tool.InputSchema), tool.Annotations})
	}
	return list, nil
}

func (a *agent) clientOf(session string) events.Hash {
	return a.Hash(fmt.Sprintf("mcp client %q%q", a.who.ID, session))
}

// noteListed remembers the tools as they are now, so that a client that begins to listen later hears of a change in between.
func (a *agent) noteListed(session string) {
	a.listed.Add(a.clientOf(session), a.Devices.ToolsVersion(a.who))
}

// watchTools calls changed whenever the client's list may be out of date, as it may be if this node has not seen the client.
// It keeps the stream alive, and returns when ctx ends, the node drains or the credential ends.
func (a *agent) watchTools(ctx context.Context, changed func()) error {
	seen, known := a.listed.Get(a.clientOf(a.session()))
	return a.ticket.Park(ctx, 1, func() error {
		if a.request.Method == http.MethodGet {
			a.stream.begin()
		}
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-a.Draining:
				return nil
			case <-ticker.C:
			}
			if a.Auth.Recheck(a.who) != nil {
				return nil //nolint:nilerr // The stream has begun, and the next request is told why it ended.
			}
			if version := a.Devices.ToolsVersion(a.who); version != seen || !known {
				seen, known = version, true
				changed()
			}
			a.stream.keepAlive()
		}
	})
}

// serveChanges serves the stream that clients from before subscriptions/listen open with GET.
func (a *agent) serveChanges() error {
	a.stream.Header().Set("Content-Type", eventStreamType)
	a.stream.Header().Set("Cache-Control", "no-cache, no-transform")
	err := a.watchTools(a.request.Context(), func() {
		_, _ = fmt.Fprintf(a.stream, "event: message\ndata: {\"jsonrpc\":\"2.0\",\"method\":%q}\n\n", methodToolsChanged) // if it fails, the request ends
	})
	if errors.Is(err, admission.ErrTooManyWaits) { // any other came after the stream
		return err
	}
	return nil
}
