package localmcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/localmcp"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// httpServer has the tools "echo", and "deaf", which signals began and then ignores its cancellation.
func httpServer(t *testing.T, began chan<- struct{}) func(*http.Request) *mcp.Server {
	server, schema := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), json.RawMessage(`{"type":"object"}`)
	server.AddTool(&mcp.Tool{Name: "echo", InputSchema: schema}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: call.Params.Arguments}, nil
	})
	server.AddTool(&mcp.Tool{Name: "deaf", InputSchema: schema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		began <- struct{}{}
		<-t.Context().Done()
		return &mcp.CallToolResult{}, nil
	})
	return func(*http.Request) *mcp.Server { return server }
}

func listen(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestAServerOnLoopbackHTTP(t *testing.T) {
	for name, handler := range map[string]http.Handler{
		"streams":   mcp.NewStreamableHTTPHandler(httpServer(t, nil), nil),
		"stateless": mcp.NewStreamableHTTPHandler(httpServer(t, nil), &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
		"sse":       mcp.NewSSEHandler(httpServer(t, nil), nil),
	} {
		t.Run(name, func(t *testing.T) {
			var revision atomic.Value
			listener := listen(t, func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
				revision.Store(r.Header.Get("Mcp-Protocol-Version"))
				handler.ServeHTTP(w, r)
			})
			server := run(t, policy.Server{URL: listener.URL, Headers: map[string]string{"Authorization": "Bearer ${KEY}"}}, localmcp.Config{Env: []string{"KEY=key"}})
			tools, _ := server.Tools()
			require.Len(t, tools, 2, tools[0].Unavailable)
			assert.Contains(t, dataOf(t, tools[1].Run(t.Context(), tool.Call{Args: api.JSON(`{"n":9007199254740993}`)})), "9007199254740993")
			assert.Equal(t, "2025-11-25", revision.Load())
		})
	}
}

func TestACallOverHTTPIsNotStartedOnlyOnProof(t *testing.T) {
	began := make(chan struct{})
	var status atomic.Int64
	handler := mcp.NewStreamableHTTPHandler(httpServer(t, began), nil)
	listener := listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); status.Load() != 0 && bytes.Contains(body, []byte("tools/call")) {
			w.WriteHeader(int(status.Swap(0)))
		} else {
			handler.ServeHTTP(w, r)
		}
	})
	server, call := run(t, policy.Server{URL: listener.URL + "/?key=private"}, localmcp.Config{}), tool.Call{Args: api.JSON(`{}`)}
	echo, deaf := await(server, "web__echo", true), await(server, "web__deaf", true)

	status.Store(http.StatusForbidden)
	result := echo.Run(t.Context(), call)
	assert.Equal(t, tool.NotStarted, result.Ending)
	assert.NotContains(t, result.Message, "private")
	status.Store(http.StatusInternalServerError)
	assert.Equal(t, tool.Unknown, echo.Run(t.Context(), call).Ending)

	ctx, stop := context.WithCancelCause(t.Context())
	go func() { <-began; stop(tool.OutOfTime{Grace: 50 * time.Millisecond}) }()
	result = deaf.Run(ctx, call)
	assert.Equal(t, tool.Unknown, result.Ending)
	assert.Contains(t, result.Message, "may still be running")

	go func() { <-began; listener.CloseClientConnections() }()
	assert.Equal(t, tool.Unknown, deaf.Run(t.Context(), call).Ending)

	require.NoError(t, listener.Listener.Close())
	assert.Equal(t, tool.NotStarted, echo.Run(t.Context(), call).Ending)
	assert.NotContains(t, await(server, "web__echo", false).Unavailable, "private")
}

func TestARedirectTakesNoHeaderElsewhere(t *testing.T) {
	other := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	listener := listen(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	tools, _ := run(t, policy.Server{URL: listener.URL}, localmcp.Config{}).Tools()
	assert.Contains(t, tools[0].Unavailable, "it points to another address")
}
