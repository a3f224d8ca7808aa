package mcp_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/servertest"
)

// oldClient speaks the revisions before 2026, in which a client that gives up says so and leaves its stream open.
type oldClient struct {
	t       *testing.T
	key     string
	session string
}

func (c oldClient) post(url, message string) *http.Response {
	r := must(http.NewRequestWithContext(c.t.Context(), http.MethodPost, url+"/mcp", strings.NewReader(message)))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {c.session}}
	response := must(bearer(c.key).RoundTrip(r))
	c.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func callOf(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, args)
}

const cancelOne = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`

// finish runs the one call in a device's inbox, and returns its id.
func finish(t *testing.T, device servertest.Device, data string) string {
	inbox := must(device.Inbox(t.Context())).Items
	require.Len(t, inbox, 1)
	id := inbox[0].ToolCallID
	token := must(device.Claim(t.Context(), id, api.Claim{})).ExecutionToken
	must(device.Complete(t.Context(), id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: api.JSON(data)}))
	return id
}

func keyed(key string) string { return `{"idempotencyKey":"` + key + `","n":1}` }

func TestARetryUnderANewKeyJoinsAnAnswerThatWasNeverDelivered(t *testing.T) {
	shared := servertest.OnPostgres(t)
	s, other := servertest.Start(t, shared), servertest.Start(t, shared)
	for name, giveUp := range map[string]func(c oldClient, stream io.ReadCloser, finish func()){
		"the stream is closed": func(_ oldClient, stream io.ReadCloser, finish func()) {
			_ = stream.Close()
			time.Sleep(200 * time.Millisecond) // nothing shows when the server has noticed
			finish()
		},
		"the request is cancelled": func(c oldClient, _ io.ReadCloser, finish func()) {
			c.post(s.URL, cancelOne)
			finish()
		},
		"another node hears of it": func(c oldClient, stream io.ReadCloser, finish func()) {
			c.post(other.URL, cancelOne)
			finish()
			must(io.ReadAll(stream))
		},
		"the chat is stopped before the retry": func(c oldClient, stream io.ReadCloser, finish func()) {
			c.post(s.URL, cancelOne)
			must(io.ReadAll(stream))
			finish()
			for _, open := range s.Broker.View().ListTurns("") {
				if open.Value.Device != "" {
					must(s.Admin.StopTurn(t.Context(), open.ID))
				}
			}
		},
		"the cancellation crosses the answer": func(c oldClient, stream io.ReadCloser, finish func()) {
			finish()
			must(io.ReadAll(stream))
			c.post(s.URL, cancelOne)
		},
	} {
		t.Run(name, func(t *testing.T) {
			device, c := s.Device(t, name, work), oldClient{t, agentKey(t, s, name), "session"}
			url, _ := hasty(t, other)
			a, first := connect(t, url, c.key), ""
			giveUp(c, c.post(s.URL, callOf(1, "work", keyed("a"))).Body, func() { first = finish(t, device, `"done"`) })

			retry := a.call("work", `{"idempotencyKey":"b","n":1,"timeoutMs":60000}`)
			assert.Equal(t, first, retry.Call)
			assert.Regexp(t, "(?s)repeat.*succeeded.*done", retry.text)
			assert.Equal(t, first, a.call("work", `{"idempotencyKey":"b","n":1,"timeoutMs":60000}`).Call, "the key that joined")
			assert.NotEqual(t, first, a.call("work", keyed("c")).Call, "a deliberate repeat")
		})
	}
}

func TestASlowAnswerToAClientThatGivesUpInSilenceIsInDoubt(t *testing.T) {
	s := servertest.Start(t)
	config := s.Broker.MCPConfig()
	config.DoubtAfter = time.Nanosecond
	doubting := httptest.NewServer(mcp.NewHandler(config))
	defer doubting.Close()
	url, _ := hasty(t, s)
	for user, c := range map[string]struct {
		client        string
		goesOn, joins bool
	}{
		"retries": {client: "mcp", joins: true},
		"goes on": {client: "mcp", goesOn: true},
		"cancels": {client: "another"},
	} {
		device, old := s.Device(t, user, work), oldClient{t: t, key: agentKey(t, s, user)}
		opening := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":%q,"version":"1"}}}`
		old.session = old.post(s.URL, fmt.Sprintf(opening, c.client)).Header.Get("Mcp-Session-Id")
		stream := old.post(doubting.URL, callOf(1, "work", keyed("a"))).Body
		first := finish(t, device, `"done"`)
		must(io.ReadAll(stream))

		a := connect(t, url, old.key)
		if c.goesOn {
			a.call("work", `{"idempotencyKey":"other","n":2}`)
		}
		assert.Equal(t, c.joins, a.call("work", keyed("b")).Call == first, user)
		assert.NotEqual(t, first, a.call("work", keyed("c")).Call, user)
	}
}

func TestAnIdenticalCallGetsTheIdOfAnOpenOneAtOnce(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	booking := api.Tool{Name: "book", InputSchema: api.JSON(`{"properties":{"slot":{"type":"string"}}}`)}
	device, key := s.Device(t, "u", work, booking), agentKey(t, s, "u")
	a := connect(t, url, key)
	first := a.call("work", keyed("a"))

	retry := connect(t, s.URL, key).call("work", keyed("b"))
	assert.Equal(t, first.Call, retry.Call)
	assert.Nil(t, retry.Settlement)
	assert.Contains(t, retry.Guidance, "Do not submit it again")
	assert.NotEqual(t, first.Call, connect(t, url, agentKey(t, s, "u")).call("work", keyed("a")).Call, "another agent")

	nine := a.call("book", `{"idempotencyKey":"a","slot":"9 am"}`)
	assert.NotEqual(t, nine.Call, a.call("book", `{"idempotencyKey":"b","slot":"10 am"}`).Call, "an argument of the tool's own")
	assert.JSONEq(t, `{"slot":"9 am"}`, string(must(device.Claim(t.Context(), nine.Call, api.Claim{})).Args))

	must(s.Admin.StopCall(t.Context(), first.Call))
	a.call("wait_for_call", first.handle())
	assert.Equal(t, first.Call, a.call("work", `{"idempotencyKey":"a","n":1,"slot":null,"desktopId":"`+device.ID+`"}`).Call, "the only desktop, named")
}

func TestTheFirstRetryAfterAnUnknownOutcomeRunsNothing(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	device, a := s.Device(t, "u", work), connect(t, url, agentKey(t, s, "u"))
	first := a.call("work", keyed("a"))
	must(device.Claim(t.Context(), first.Call, api.Claim{}))
	turn, _ := onceward.SplitCallID(first.Call)
	must(s.Admin.StopTurn(t.Context(), turn))
	require.Contains(t, a.call("wait_for_call", first.handle()).words, "It is not known")
	require.Eventually(t, func() bool { return len(s.Broker.View().ListTurns("")) == 1 }, time.Minute, time.Millisecond)

	retry := a.call("work", keyed("b"))
	assert.Equal(t, first.Call, retry.Call)
	assert.Regexp(t, "nothing was run again. It is not known", retry.Guidance)
	assert.NotEqual(t, first.Call, a.call("work", keyed("c")).Call)
}

func TestAReadNeedsNoKeyAndIsNeverAnsweredFromBeforeAWrite(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	s.Device(t, "u", work, api.Tool{Name: "look", ReadOnly: true})
	a := connect(t, url, agentKey(t, s, "u"))
	first := a.call("look", "{}")
	require.NotEmpty(t, first.Call)
	assert.Equal(t, first.Call, a.call("look", "{}").Call)
	a.call("work", keyed("a"))
	assert.NotEqual(t, first.Call, a.call("look", "{}").Call)
}
