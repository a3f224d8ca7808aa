package httpapi_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/internal/frames"
)

func TestADeviceRouteThatGetsNoQuotaAnswersInItsOwnShape(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	n.api.AnswerAt("/api/large", strings.Repeat("x", onceward.MaxBodyBytes))
	n.api.FillSendingQuota()
	socket, _, err := websocket.Dial(t.Context(), n.url+frames.Path, &websocket.DialOptions{
		Subprotocols: []string{frames.Subprotocol}, HTTPHeader: http.Header{"Authorization": {"Bearer " + n.key}},
	})
	require.NoError(t, err)
	defer func() { _ = socket.CloseNow() }()
	require.NoError(t, socket.Write(t.Context(), websocket.MessageBinary, frames.Frame{Kind: frames.Request, ID: 1, Line: "GET /api/large"}.Append(nil)))
	_, message, err := socket.Reader(t.Context())
	require.NoError(t, err)
	refusal := must(frames.Read(message))
	require.EqualValues(t, http.StatusServiceUnavailable, refusal.Status)
	require.Contains(t, string(refusal.Body), `"error":"too many large answers`)
}
