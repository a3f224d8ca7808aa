package localmcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// listedTool is a tool as its server spelled it. The SDK's own type would round a schema's numbers, and add hints.
type listedTool struct {
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	InputSchema api.JSON `json:"inputSchema"`
	Annotations api.JSON `json:"annotations"`
}

type toolPage struct {
	Tools      []listedTool `json:"tools"`
	NextCursor string       `json:"nextCursor"`
}

// listTools returns the server's tools, as far as a device can have them. A server without the method has none.
func (i *instance) listTools(ctx context.Context) (all []listedTool, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for cursor := ""; len(all) <= onceward.MaxTools; {
		page, err := i.listPage(ctx, cursor)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
			break
		} else if err != nil {
			return nil, fmt.Errorf("it did not list its tools: %w", withoutURL(err))
		}
		if all = append(all, page.Tools...); page.NextCursor == "" || page.NextCursor == cursor {
			break
		}
		cursor = page.NextCursor
	}
	return all, nil
}

func (i *instance) listPage(ctx context.Context, cursor string) (page toolPage, err error) {
	seen := newExchange()
	defer seen.close()
	decoded, err := i.session.ListTools(seen.within(ctx), &mcp.ListToolsParams{Cursor: cursor})
	var spelled []byte
	if _, reply := seen.state(); reply != nil && reply.Error == nil {
		spelled, err = reply.Result, nil
	} else if err == nil { // the SDK had it in its cache
		spelled, err = json.Marshal(decoded)
	}
	if err == nil {
		err = api.Unmarshal(spelled, &page)
	}
	return page, err
}

var notInToolName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// offeredName returns SERVER__TOOL. If a call could not name that, it returns a stable likeness of it.
func offeredName(server, listed string) string {
	if name := server + Separator + listed; listed != "" && onceward.ToolNames.Check(name) == nil {
		return name
	}
	digest := sha256.Sum256([]byte(listed))
	return fmt.Sprintf("%s%s%.64s_%x", server, Separator, notInToolName.ReplaceAllString(listed, "_"), digest[:4])
}

// objectOrNil leaves out a value that should be an object and is not, such as null.
func objectOrNil(value api.JSON) api.JSON {
	if !bytes.HasPrefix(value, []byte("{")) {
		return nil
	}
	return value
}
