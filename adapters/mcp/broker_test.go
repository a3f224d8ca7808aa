package mcp_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

func TestAnAgentHasSlotsBudgetsAndOneStop(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	device, a := s.Device(t, "u", work, api.Tool{Name: "gated", Approval: true}), connect(t, url, agentKey(t, s, "u"))
	first := a.call("work", `{"idempotencyKey":"a","n":1,"slot":"repo","timeoutMs":90000,"whenOffline":"wait","parallel":true}`)
	second := a.call("work", `{"idempotencyKey":"b","n":2,"slot":"repo"}`)
	claimed := must(device.Claim(t.Context(), first.Call, api.Claim{}))
	assert.Equal(t, `{"n":1}`, string(claimed.Args))
	assert.LessOrEqual(t, claimed.TimeLeft, 90*onceward.Second)
	assert.Equal(t, onceward.WaitForDevice, must(s.Admin.Call(t.Context(), first.Call, 0)).WhenOffline)
	assert.Equal(t, onceward.Queued, must(s.Admin.Call(t.Context(), second.Call, 0)).State)
	assert.Contains(t, a.call("work", `{"idempotencyKey":"c","timeoutMs":"1s"}`).words, "timeoutMs must be a whole number of milliseconds")

	gated := a.call("gated", `{"idempotencyKey":"d"}`)
	assert.Contains(t, gated.Guidance, api.ApprovalURL(url, gated.Call))

	assert.Len(t, must(s.Admin.StopChat(t.Context(), "u", claimed.ChatID)).Turns, 3)
}

func TestOnlyKnownOriginsGetIn(t *testing.T) {
	s := servertest.Start(t, func(c *server.Config) { c.AllowedOrigins = []string{"https://app.example.com"} })
	own := strings.TrimPrefix(s.URL, "http://")
	for _, c := range []struct {
		host, origin string
		status       int
	}{
		{own, s.URL, http.StatusUnauthorized},
		{own, "https://app.example.com", http.StatusUnauthorized},
		{own, "http://localhost:1", http.StatusForbidden},
		{own, "null", http.StatusForbidden},
		{"other.example.com", "http://other.example.com", http.StatusForbidden},
	} {
		r := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/mcp", nil))
		r.Host, r.Header = c.host, http.Header{"Origin": {c.origin}}
		response := must(http.DefaultClient.Do(r))
		require.NoError(t, response.Body.Close())
		assert.Equal(t, c.status, response.StatusCode, c.origin)
	}
}

func TestAWaitingCallSendsKeepAlives(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	s.Device(t, "u", api.Tool{Name: "gated", Approval: true})
	response := oldClient{t: t, key: agentKey(t, s, "u")}.post(s.URL, callOf(1, "gated", keyed("a")))
	assert.Equal(t, "no", response.Header.Get("X-Accel-Buffering"))
	const two = ": waiting\n\n: waiting\n\n"
	assert.Equal(t, two, string(must(io.ReadAll(io.LimitReader(response.Body, int64(len(two)))))))
}

func TestAStopPassesAnAgentsOtherRequests(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	s.Device(t, "u", work)
	key := agentKey(t, s, "u")
	a := connect(t, url, key)
	open, who := a.call("work", keyed("a")), must(s.Broker.Auth.Authenticate(t.Context(), key))
	var full *admission.Ticket
	require.Eventually(t, func() bool {
		full, _ = s.Broker.MCPConfig().Admission.Admit(t.Context(), who.Principal, admission.Ordinary, (onceward.MaxRequests-1)<<14)
		return full != nil
	}, time.Minute, time.Millisecond)
	defer full.Close()

	assert.Equal(t, http.StatusTooManyRequests, oldClient{t: t, key: key}.post(url, callOf(1, "work", keyed("b"))).StatusCode)
	assert.Equal(t, onceward.Stopped, a.call("stop_call", open.handle()).Settlement.Reason)
}

func TestADesktopThatConnectsLaterIsAnnounced(t *testing.T) {
	s := servertest.Start(t)
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		for _, way := range []string{"http", "stdio"} {
			t.Run(version+" "+way, func(t *testing.T) {
				t.Parallel()
				key, changed := agentKey(t, s, t.Name()), make(chan struct{}, 10)
				var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(key)}}
				if way == "stdio" {
					near, far := sdk.NewInMemoryTransports()
					go func() { _ = mcp.Relay{Server: s.URL, Key: key}.Run(t.Context(), far) }() // it ends with the test
					transport = near
				}
				session := must(sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
					ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed <- struct{}{} },
				}).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version}))
				defer session.Close()
				require.Len(t, must(session.ListTools(t.Context(), nil)).Tools, 2)

				s.Device(t, t.Name(), api.Tool{Name: "look", Title: "Look", Annotations: api.JSON(`{"readOnlyHint":true,"openWorldHint":false}`)})
				<-changed
				tool := must(session.ListTools(t.Context(), nil)).Tools[2]
				assert.Equal(t, "Look", tool.Title)
				assert.Equal(t, &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}, tool.Annotations)
				assert.Contains(t, agent{ClientSession: session, t: t}.call("wait_for_call", "{}").words, `send {"call": string`)
			})
		}
	}
}
