//go:build linux

package desktop

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func TestACancelledCallOfAServerOnHTTPKeepsItsSlotUntilItIsOver(t *testing.T) {
	for _, ending := range []string{"it answers", "it dies"} {
		t.Run(ending, func(t *testing.T) {
			w := newWorld(t, time.Minute)
			began, finish := make(chan struct{}), make(chan struct{})
			defer close(finish)
			server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
			server.AddTool(&mcp.Tool{Name: "deaf", InputSchema: api.JSON(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				close(began)
				<-finish
				return &mcp.CallToolResult{}, nil
			})
			web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
			t.Cleanup(web.Close)
			w.policy(fmt.Sprintf("tools.web__deaf = \"allow\"\nmcp.web.url = %q", web.URL))
			w.start()

			first, second := w.submit(api.Submit{Tool: "web__deaf", Slot: "s"}), shell(effect)
			<-began
			second.Slot = "s"
			waiting := w.submit(second)
			_, err := w.backend.StopCall(w.ctx, first.ID)
			require.NoError(t, err)
			require.Equal(t, onceward.FoundInterrupted, w.resolved(first).Finding)
			w.run(shell("true")) // a hand-off would have come before this
			turn, err := w.backend.Turn(w.ctx, first.Turn)
			require.NoError(t, err)
			assert.Equal(t, []string{first.ID}, turn.Unconfirmed)
			waiting, err = w.backend.Call(w.ctx, waiting.ID, 0)
			require.NoError(t, err)
			require.Equal(t, onceward.Queued, waiting.State)

			if ending == "it answers" {
				finish <- struct{}{}
			} else {
				require.NoError(t, web.Listener.Close())
				web.CloseClientConnections()
			}
			assert.Equal(t, onceward.Succeeded, w.settled(waiting).Outcome)
		})
	}
}
