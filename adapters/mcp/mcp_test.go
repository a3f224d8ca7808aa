package mcp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/toolset"
	"github.com/onceward/onceward/test/servertest"
)

const big = "12345678901234567890123"

var work = api.Tool{Name: "work", InputSchema: api.JSON(`{"type":"object","additionalProperties":false,"required":["n"],"properties":{"n":{"type":"integer"}}}`)}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func agentKey(t *testing.T, s *servertest.Server, user string) string {
	return must(s.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: user})).Secret
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// agent is the Go SDK's client.
type agent struct {
	*sdk.ClientSession
	t        *testing.T
	progress chan string
}

func connect(t *testing.T, url, key string) agent {
	a := agent{t: t, progress: make(chan string, 100)}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, p *sdk.ProgressNotificationClientRequest) { a.progress <- p.Params.Message },
	})
	a.ClientSession = must(client.Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: bearer(key)}}, nil))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// hasty serves MCP for a node, and hands out a handle without waiting.
func hasty(t *testing.T, s *servertest.Server) (url string, handler *mcp.Handler) {
	config := s.Broker.MCPConfig()
	config.Inline = time.Nanosecond
	handler = mcp.NewHandler(config)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL, handler
}

type reply struct {
	Call       string          `json:"call"`
	Repeat     bool            `json:"repeat"`
	Settlement *api.Settlement `json:"settlement"`
	Guidance   string          `json:"guidance"`
	// words is the first block, and text all of them.
	words, text, structured string
	image                   []byte
	isError                 bool
}

func (a agent) send(ctx context.Context, tool, args string) (*sdk.CallToolResult, error) {
	return a.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: api.JSON(args), Meta: sdk.Meta{"progressToken": "p"}})
}

func (a agent) call(tool, args string) reply {
	result := must(a.send(a.t.Context(), tool, args))
	r := reply{isError: result.IsError}
	r.Call, _ = result.Meta["onceward/call"].(string)
	var texts []string
	for _, block := range result.Content {
		switch block := block.(type) {
		case *sdk.TextContent:
			texts = append(texts, block.Text)
		case *sdk.ImageContent:
			r.image = block.Data
		}
	}
	r.words, r.text = texts[0], strings.Join(texts, "\n")
	if result.StructuredContent != nil {
		r.structured = string(must(api.Marshal(result.StructuredContent)))
		assert.NoError(a.t, api.Unmarshal([]byte(r.structured), &r))
	}
	return r
}

func (r reply) handle() string { return `{"call":"` + r.Call + `"}` }

func TestABrokenStreamLeavesTheCallAndAResendGetsItsResult(t *testing.T) {
	s := servertest.Start(t)
	device, a := s.Device(t, "u", work), connect(t, s.URL, agentKey(t, s, "u"))
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		assert.Contains(t, <-a.progress, "waiting for the desktop")
		leave()
	}()
	_, err := a.send(ctx, "work", `{"idempotencyKey":"k","n":`+big+`}`)
	require.ErrorIs(t, err, context.Canceled)

	answered := make(chan reply)
	go func() { answered <- a.call("work", `{"n": `+big+`, "idempotencyKey": "k"}`) }()
	<-a.progress
	inbox := must(device.Inbox(t.Context())).Items
	require.Len(t, inbox, 1)
	claimed := must(device.Claim(t.Context(), inbox[0].ToolCallID, api.Claim{}))
	assert.Equal(t, `{"n":`+big+`}`, string(claimed.Args))
	assert.Contains(t, <-a.progress, "is running")
	must(device.Complete(t.Context(), inbox[0].ToolCallID, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: claimed.Args}))

	r := <-answered
	assert.True(t, r.Repeat)
	assert.False(t, r.isError)
	assert.Regexp(t, "This is a repeat.*The call succeeded", r.words)
	assert.Contains(t, r.text, `{"n":`+big+`}`)
	awaitDelivery(t, s)
}

func TestAHandleStopsACallAndShowsItsResolution(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	device, a := s.Device(t, "u", work), connect(t, url, agentKey(t, s, "u"))
	open := a.call("work", `{"idempotencyKey":"k","n":1}`)
	assert.False(t, open.isError)
	assert.Contains(t, open.words, `Use wait_for_call with call "`+open.Call)
	token := must(device.Claim(t.Context(), open.Call, api.Claim{})).ExecutionToken
	assert.Contains(t, connect(t, url, agentKey(t, s, "u")).call("stop_call", open.handle()).words, "no record of it", "another agent's call looks absent")
	require.Equal(t, onceward.Running, must(s.Admin.Call(t.Context(), open.Call, 0)).State)

	stopped := a.call("stop_call", open.handle())
	assert.True(t, stopped.isError)
	assert.Contains(t, stopped.words, "It is not known whether")
	must(device.Complete(t.Context(), open.Call, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	resolved := a.call("wait_for_call", open.handle())
	assert.False(t, resolved.isError)
	assert.Contains(t, resolved.words, "first settled as outcome_unknown (stopped). The desktop has since reported that it finished and succeeded")
}

func TestNodesThatRaceMakeOneCall(t *testing.T) {
	shared := servertest.OnPostgres(t)
	nodes := []*servertest.Server{servertest.Start(t, shared), servertest.Start(t, shared)}
	device, key := nodes[0].Device(t, "u", work), agentKey(t, nodes[0], "u")
	var agents []agent
	for i := range 8 {
		url, _ := hasty(t, nodes[i%2])
		agents = append(agents, connect(t, url, key))
	}
	var racing sync.WaitGroup
	var firsts atomic.Int32
	for _, a := range agents {
		racing.Go(func() {
			r := a.call("work", `{"idempotencyKey":"k","n":1}`)
			if assert.NotEmpty(t, r.Call, r.words) && !r.Repeat {
				firsts.Add(1)
			}
		})
	}
	racing.Wait()
	assert.Equal(t, int32(1), firsts.Load())
	assert.Len(t, must(device.Inbox(t.Context())).Items, 1)
}

type setClock struct{ atomic.Int64 }

func (c *setClock) Now() onceward.Instant { return onceward.Instant(c.Load()) }

// startOnClock starts a node with no deadline processor, whose time the test sets.
func startOnClock(t *testing.T, clock *setClock) *servertest.Server {
	db := must(sqlite.Open(t.Context(), t.TempDir()))
	parts := db.Store()
	parts.Clock = clock
	broker := must(server.OpenBroker(t.Context(), parts, content.Secret{1}, server.BrokerConfig{OfflineAfter: 1000 * time.Hour}))
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, broker.Run(t.Context())) })
	web, key := httptest.NewServer(httpapi.New(broker.APIConfig())), auth.NewKey()
	t.Cleanup(func() {
		web.Close()
		running.Wait()
		assert.NoError(t, db.Close())
	})
	require.NoError(t, broker.Commands.Credentials.AdoptAdminKey(t.Context(), key))
	s := &servertest.Server{Node: &server.Node{Broker: broker}, URL: web.URL}
	s.Admin = s.Client(t, key)
	return s
}

func TestAKeyLastsAnHourWhereverTheHourFalls(t *testing.T) {
	clock := &setClock{}
	clock.Store(time.Date(2030, 1, 1, 23, 59, 59, 0, time.UTC).UnixMilli())
	s := startOnClock(t, clock)
	url, _ := hasty(t, s)
	s.Device(t, "u", work)
	a, seen := connect(t, url, agentKey(t, s, "u")), map[string]bool{}
	const args = `{"idempotencyKey":"k","n":1}`
	for range 10 {
		first := a.call("work", args)
		require.False(t, first.Repeat || seen[first.Call], first.words)
		seen[first.Call] = true
		a.call("stop_call", first.handle())
		awaitDelivery(t, s)
		clock.Add(int64(onceward.Hour))
		again := a.call("work", args)
		require.True(t, again.Repeat)
		require.Equal(t, first.Call, again.Call)
		clock.Add(1)
	}
	assert.NotEqual(t, a.call("work", args).Call, a.call("work", `{"idempotencyKey":"k","n":2}`).Call)
}

func TestWithSeveralDesktopsTheAgentNamesOne(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	a := connect(t, url, agentKey(t, s, "u"))
	foreign := s.Device(t, "other", api.Tool{Name: "foreign"})
	assert.Contains(t, a.call("work", `{"idempotencyKey":"k"}`).words, "no desktop")
	schemas := func() map[string]string {
		all := map[string]string{}
		for _, tool := range must(a.ListTools(t.Context(), nil)).Tools {
			all[tool.Name] = api.Canonical(must(api.Marshal(tool.InputSchema)))
		}
		return all
	}
	s.Device(t, "u", work, api.Tool{Name: "stop_call"}, api.Tool{Name: "a/b", InputSchema: api.JSON(`{"type":"string","properties":3}`)})
	listed := schemas()
	assert.Len(t, listed, 5)
	assert.Contains(t, listed[toolset.NameOf("stop_call")], `"required":["idempotencyKey"],"type":"object"`)
	assert.Contains(t, listed[toolset.NameOf("a/b")], `"required":["idempotencyKey"],"type":"object"`)
	assert.Contains(t, listed["work"], `"required":["idempotencyKey","n"]`)
	early := a.call("work", `{"idempotencyKey":"early"}`)

	second := s.Device(t, "u", work)
	assert.Contains(t, schemas()["work"], `"required":["desktopId","idempotencyKey","n"]`)
	assert.Equal(t, early.Call, a.call("work", `{"idempotencyKey":"early"}`).Call)
	for args, want := range map[string]string{
		`{"idempotencyKey":"k"}`:                                  second.ID,
		`{"idempotencyKey":"k","desktopId":"` + foreign.ID + `"}`: "set desktopId to one of",
		`{"desktopId":"` + second.ID + `"}`:                       "idempotencyKey must be",
		`{"idempotencyKey":7,"desktopId":"` + second.ID + `"}`:    "must be a string",
		`{"idempotencyKey":"k","n":1,"n":2}`:                      "duplicate key",
	} {
		r := a.call("work", args)
		assert.True(t, r.isError)
		assert.Regexp(t, "changed nothing.*"+want, r.words)
	}
	named := a.call("work", `{"z":1,"idempotencyKey":"k","desktopId":"`+second.ID+`","a":2}`)
	assert.Equal(t, `{"z":1,"a":2}`, string(must(second.Claim(t.Context(), named.Call, api.Claim{})).Args))
}

func TestOnlyAnAgentKeyGetsIn(t *testing.T) {
	s := servertest.Start(t)
	for key, status := range map[string]int{"": http.StatusUnauthorized, s.AdminKey: http.StatusForbidden, s.Device(t, "u").Session.Token: http.StatusForbidden} {
		res := must((&http.Client{Transport: bearer(key)}).Post(s.URL+"/mcp", "application/json", nil))
		res.Body.Close()
		assert.Equal(t, status, res.StatusCode)
	}
}

// awaitDelivery returns once every answer counts as delivered.
func awaitDelivery(t *testing.T, s *servertest.Server) {
	require.Eventually(t, func() bool { return len(s.Broker.View().ListTurns("")) == 0 }, time.Minute, time.Millisecond)
}
