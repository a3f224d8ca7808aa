package httpapi_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/frames"
)

func gatedCalls(n int) []api.Submit {
	return slices.Repeat([]api.Submit{{Tool: "tool", Approval: true}}, n)
}

func TestAnAgentKeyHasBoundsOfItsOwn(t *testing.T) {
	n := startNode(t, httpapi.Config{}, client.WithoutRetries())
	ctx, agent := n.Context(), n.backend(n.keyFor(onceward.RoleAgent, "ada"))
	var ids []string
	for i := range onceward.MaxOpenCallsOfAgent / onceward.MaxOpenCalls {
		turn := must(agent.OpenTurn(ctx, fmt.Sprint("t", i), api.OpenTurn{}))
		ids = append(ids, must(agent.Steps(ctx, turn.ID, gatedCalls(onceward.MaxOpenCalls), 0))[0].ID)
	}
	must(agent.OpenTurn(ctx, "more", api.OpenTurn{}))
	n.refused(409, onceward.CodeLimitReached, errOf(agent.Steps(ctx, "more", gatedCalls(1), 0)))

	other := n.backend(n.keyFor(onceward.RoleAgent, "ada"))
	must(other.OpenTurn(ctx, "other", api.OpenTurn{}))
	must(other.Steps(ctx, "other", gatedCalls(1), 0))

	must(agent.StopCall(ctx, ids[0]))
	must(agent.Steps(ctx, "more", gatedCalls(1), 0))
	assert.Len(t, must(agent.StopUser(ctx, "ada")).Turns, len(ids)+1, "and not the other key's")
	assert.Len(t, must(client.Collect(n.admin.Approvals(ctx, "ada"))), 1)
}

func TestASessionHasBoundsOnItsDevicesAndConnections(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, token := n.Context(), must(n.admin.OpenSession(n.Context(), api.OpenSession{User: "ada"})).Token
	register := func() error {
		device := must(client.NewDevice(n.url, token, uuid.NewString(), client.WithPlainHTTP()))
		defer device.Close()
		return errOf(device.Register(ctx, registration))
	}
	for range onceward.MaxDevicesOfSession {
		require.NoError(t, register())
	}
	n.refused(403, onceward.CodeForbidden, register())

	connect := func() error {
		socket, _, err := websocket.Dial(ctx, n.url+frames.Path, &websocket.DialOptions{
			HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}, Subprotocols: []string{frames.Subprotocol},
		})
		if err == nil {
			t.Cleanup(func() { _ = socket.CloseNow() })
		}
		return err
	}
	for range onceward.MaxConnections {
		require.NoError(t, connect())
	}
	require.ErrorContains(t, connect(), "409")
}

func TestAnAgentKeyHasABoundOnItsWaits(t *testing.T) {
	n := startNode(t, httpapi.Config{}, client.WithoutRetries())
	ctx, agent := n.Context(), n.backend(n.keyFor(onceward.RoleAgent, "ada"))
	const requests = onceward.MaxWaits/onceward.MaxOpenCalls + 1
	answers := make(chan error, requests)
	for i := range requests {
		turn := must(agent.OpenTurn(ctx, fmt.Sprint("t", i), api.OpenTurn{}))
		go func() { answers <- errOf(agent.Steps(ctx, turn.ID, gatedCalls(onceward.MaxOpenCalls), time.Hour)) }()
	}
	n.refused(429, onceward.CodeRateLimited, <-answers)
	must(agent.StopUser(ctx, "ada"))
	for range requests - 1 {
		require.NoError(t, <-answers)
	}
}

func TestStopSkipAndRevokeAreNeverRateLimited(t *testing.T) {
	overBoth(t, httpapi.Config{RateLimit: 1}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		person := n.backend(d.session.Token)
		n.refused(429, onceward.CodeRateLimited, errOf(d.Inbox(ctx)))
		for _, answer := range []func(id string) error{
			func(id string) error { return errOf(person.StopCall(ctx, id)) },
			func(id string) error { return errOf(person.Decide(ctx, id, onceward.Skip)) },
			func(id string) error {
				return errOf(d.Permit(ctx, api.Permission{ToolCallID: id, Decision: onceward.Skip}))
			},
			func(string) error { return errOf(person.StopTurn(ctx, d.turn)) },
		} {
			id := d.submit(api.Submit{Approval: true})
			must(d.UndecidedCall(ctx, id))
			require.NoError(n, answer(id))
			assert.NotNil(n, must(n.admin.Call(ctx, id, 0)).Settlement)
		}
		require.NoError(n, person.RevokeDevice(ctx, d.ID()))
	})
}

func TestTurningTheExecutorOffLetsBoundTurnsFinish(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, d := n.Context(), n.desktop("ada")
	id, token := d.running()
	must(n.admin.OpenSession(ctx, api.OpenSession{User: "ada", Token: d.session.Token, Executor: new(false)}))
	must(d.Renew(ctx, id, token))
	must(d.Complete(ctx, id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	assert.Equal(t, onceward.Succeeded, must(n.admin.Call(ctx, id, 0)).Settlement.Outcome)
	d.running()

	assert.False(t, must(d.Register(ctx, registration)).Enabled)
	assert.Equal(t, "executor_off", *must(n.admin.OpenTurn(ctx, "new", api.OpenTurn{User: "ada", DeviceID: d.ID()})).UnboundReason)
}

func TestAnAgentKeyHasABoundOnItsDownloads(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, key := n.Context(), n.keyFor(onceward.RoleAgent, "ada")
	agent := n.backend(key)
	must(agent.OpenTurn(ctx, "t", api.OpenTurn{}))
	id := must(agent.Submit(ctx, "t", api.Submit{Tool: "tool"}, 0)).ID
	token := must(n.admin.Claim(ctx, id, api.Claim{})).ExecutionToken
	// More than a socket's buffers hold, so that a download which is not read stays in flight.
	require.Equal(t, http.StatusOK, n.send(n.key, "PUT /v1/calls/"+id+"/files?kind=file&path=f&executionToken="+token, strings.Repeat("x", 16<<20)).status)
	download := "GET /v1/calls/" + id + "/files/" + must(client.Collect(agent.Files(ctx, id)))[0].ID
	for range onceward.MaxDownloads {
		unread := n.open(key, download, nil)
		defer unread.Body.Close()
		require.Equal(t, http.StatusOK, unread.StatusCode)
	}
	assert.Equal(t, http.StatusTooManyRequests, n.send(key, download, "").status)
	assert.Equal(t, http.StatusOK, n.send(n.key, download, "").status)
	must(agent.Call(ctx, id, 0))
}

func TestAModelsStopPassesItsAgentsOtherRequests(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, key := n.Context(), n.keyFor(onceward.RoleAgent, "ada")
	agent := n.backend(key)
	must(agent.OpenTurn(ctx, "t", api.OpenTurn{}))
	id := must(agent.Steps(ctx, "t", gatedCalls(1), 0))[0].ID

	// Each of these takes one of the key's four workers, and keeps it, since its body never comes.
	for range 4 {
		conn := must(new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(n.url, "http://")))
		defer conn.Close()
		must(fmt.Fprintf(conn, "POST /v1/turns/t/calls HTTP/1.1\r\nHost: node\r\nAuthorization: Bearer %s\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n", key))
		require.Contains(t, must(bufio.NewReader(conn).ReadString('\n')), "100 Continue")
	}
	answer := n.send(key, "POST /v1/turns/t/tool-calls", `{"id":"1","name":"stop_call","input":{"call":"`+id+`"}}`)
	require.Equal(t, http.StatusOK, answer.status, answer.body)
	assert.Equal(t, onceward.Stopped, must(n.admin.Call(ctx, id, 0)).Settlement.Reason)
}
