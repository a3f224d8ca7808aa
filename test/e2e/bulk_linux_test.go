package e2e_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/frames"
	"github.com/onceward/onceward/test/e2e"
)

// bulk moves more of the largest bodies and answers at once than the server has room for, in each way that it takes them.
func (l limited) bulk() {
	call := l.reportAtOnce()
	l.readAtOnce(call)
	l.neverRead(call)
	l.neverFinishSending()
}

// reportAtOnce returns one of the calls that it gave the largest result.
func (l limited) reportAtOnce() (id string) {
	largest, oversize := objectOf(onceward.MaxBodyBytes-1024), objectOf(onceward.MaxBodyBytes)
	var reports errgroup.Group
	calls := l.submit(l.open(""), 16, "")
	for i, call := range calls {
		claimed, err := l.server.Admin.Claim(l.Context(), call.ID, api.Claim{})
		require.NoError(l, err)
		complete := func(data api.JSON) error {
			report := api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: data}
			_, err := l.server.Admin.Complete(l.Context(), call.ID, report)
			return err
		}
		if i == 0 {
			l.refused(complete(oversize), onceward.CodeTooLarge, "10 MiB")
		}
		reports.Go(func() error { return complete(largest) })
	}
	require.NoError(l, reports.Wait())
	return calls[0].ID
}

// readAtOnce has every reader get the result, perhaps after repeating its request.
func (l limited) readAtOnce(call string) {
	backend, err := client.NewBackend(l.server.URL, l.server.Key, client.WithRetryFor(e2e.Timeout))
	require.NoError(l, err)
	defer backend.Close()
	var reads errgroup.Group
	for range 48 {
		reads.Go(func() error { _, err := backend.Call(l.Context(), call, 0); return err })
	}
	require.NoError(l, reads.Wait())
}

// neverRead asks for the call on many connections, and returns once each has its first frame.
func (l limited) neverRead(call string) {
	var requests []byte
	for id := range uint32(6) {
		requests = frames.Frame{Kind: frames.Request, ID: id, Line: "GET /v1/calls/" + call}.Append(requests)
	}
	var begun errgroup.Group
	for range 24 {
		socket, _, err := websocket.Dial(l.Context(), l.server.URL+frames.Path, &websocket.DialOptions{
			HTTPHeader: http.Header{"Authorization": {"Bearer " + l.server.Key}}, Subprotocols: []string{frames.Subprotocol},
		})
		require.NoError(l, err)
		l.Cleanup(func() { _ = socket.CloseNow() })
		require.NoError(l, socket.Write(l.Context(), websocket.MessageBinary, requests))
		begun.Go(func() error { _, _, err := socket.Reader(l.Context()); return err })
	}
	require.NoError(l, begun.Wait())
}

// neverFinishSending sends all but the last byte of many requests to MCP, until one is refused.
func (l limited) neverFinishSending() {
	const requests = 100
	body, statuses := objectOf(2*onceward.MaxArgsBytes-1), make(chan int, requests)
	for range requests {
		// A key each, since the node reads only a few bodies of one key at a time.
		key, err := l.server.Admin.CreateKey(l.Context(), api.CreateKey{Role: onceward.RoleAgent, User: l.user})
		require.NoError(l, err)
		conn, err := net.Dial("tcp", strings.TrimPrefix(l.server.URL, "http://"))
		require.NoError(l, err)
		l.Cleanup(func() { _ = conn.Close() })
		go func() {
			_, _ = fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: onceward\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", key.Secret, len(body)+1, body)
			if answer, err := http.ReadResponse(bufio.NewReader(conn), nil); err == nil {
				statuses <- answer.StatusCode
			}
		}()
	}
	require.Equal(l, http.StatusServiceUnavailable, <-statuses)
}
