package httpapi_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestBackendErrorsAreProblems(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	for _, c := range []struct {
		key, line, body string
		status          int
		detail          string
	}{
		{"", "GET /v1/keys", ``, 401, "Authorization: Bearer"},
		{"wrong", "GET /v1/keys", ``, 401, "wrong"},
		{n.key, "GET /v1/nothing", ``, 404, "no such route"},
		{n.key, "POST /v1/turns/t", ``, 405, "GET or PUT"},
		{n.key, "PUT /v1/turns/t", `{"user":"a","usr":"b"}`, 400, `unknown field "usr"`},
		{n.key, "PUT /v1/turns/t", `{"user":"a","user":"b"}`, 400, "duplicate key"},
		{n.key, "POST /v1/turns/t/stop", `{"force":true}`, 400, `unknown field "force"`},
		{n.key, "GET /v1/devices?usr=a", ``, 400, `"usr" is unknown`},
		{n.key, "GET /v1/devices?user=a&user=b", ``, 400, "repeated"},
		{n.key, "GET /v1/devices?user=%zz", ``, 400, "URL-encoded"},
		{n.key, "GET /v1/devices?limit=1001", ``, 400, "limit must be"},
		{n.key, "GET /v1/calls/t.k?waitMs=-1", ``, 400, "waitMs must be"},
		{n.key, "GET /v1/calls/t.k?waitMs=1s", ``, 400, "waitMs must be"},
		{n.key, "GET /v1/connection", ``, 400, "WebSocket"},
	} {
		got := n.send(c.key, c.line, c.body)
		var problem api.Problem
		require.NoError(t, api.Unmarshal([]byte(got.body), &problem))
		require.Equal(t, []int{c.status, c.status}, []int{got.status, problem.Status}, c.line)
		require.Contains(t, problem.Detail, c.detail)
		require.NotEmpty(t, problem.Code)
		require.Equal(t, "application/problem+json", got.header.Get("Content-Type"))
	}
}

func TestABodyMayBeEmptyOrStartWithAByteOrderMark(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	require.Equal(t, 200, n.send(n.key, "PUT /v1/turns/t", "\ufeff{\"user\":\"ada\"}\r\n").status)
	require.Contains(t, n.send(n.key, "POST /v1/turns/t/calls", "").body, "key must match")
	must(n.admin.Submit(t.Context(), "t", api.Submit{Key: "k", Tool: "tool"}, 0))
	require.Equal(t, 200, n.send(n.key, "POST /v1/calls/t.k/claim", "").status)
}

func TestTheDeviceProtocolOnTheWire(t *testing.T) {
	d := startNode(t, httpapi.Config{}).desktop("ada")
	token := d.session.Token

	inbox := d.send(token, "GET /api/desktop/inbox?novel=1&deviceId="+d.ID(), "")
	require.Equal(t, `{"items":[]}`, inbox.body)
	require.Equal(t, "no-store", inbox.header.Get("Cache-Control"))
	require.JSONEq(t, `{"error":"the query needs deviceId","code":"invalid"}`, d.send(token, "GET /api/desktop/inbox", "").body)
	require.Contains(t, d.send(token, "GET /api/desktop/nothing", "").body, `"error":`)

	unknown := d.send(token, "GET /api/desktop/inbox?deviceId=00000000-0000-4000-8000-000000000000", "")
	require.Equal(t, 401, unknown.status)
	require.Equal(t, unknown.body, d.send(token, "GET /api/desktop/inbox?deviceId="+d.desktop("bob").ID(), "").body)

	stream := d.open(token, "GET /api/desktop/inbox/stream?deviceId="+d.ID(), nil)
	defer stream.Body.Close()
	require.Equal(t, "text/event-stream", stream.Header.Get("Content-Type"))
	require.Equal(t, "no", stream.Header.Get("X-Accel-Buffering"))
	id, lines := d.submit(api.Submit{}), bufio.NewReader(stream.Body)
	for _, want := range []string{": connected", "", "event: inbox_changed", `data: {"reason":"call","toolCallIds":["` + id + `"]}`, ""} {
		require.Equal(t, want+"\n", must(lines.ReadString('\n')))
	}

	claim := d.send(token, "POST /api/desktop/tool/claim", fmt.Sprintf(`{"deviceId":%q,"toolCallId":%q,"novel":[1]}`, d.ID(), id))
	require.Equal(t, 200, claim.status)
	require.Contains(t, claim.body, `"workspaceId":null`)
}

func TestCookiesWorkOnlyOnTheDeviceProtocolAndFromItsOwnOrigin(t *testing.T) {
	d := startNode(t, httpapi.Config{}).desktop("ada")
	device := registration
	device.DeviceID = d.ID()
	const register = "POST /api/desktop/devices"
	body, cookie := string(must(api.Marshal(device))), "better-auth.session_token="+d.session.Token

	require.Equal(t, 200, d.send("", register, body, "Cookie", "a=b; "+cookie).status)
	require.Equal(t, 200, d.send("", register, body, "Cookie", "__Secure-"+cookie, "Origin", d.url).status)
	require.Equal(t, 403, d.send("", register, body, "Cookie", cookie, "Origin", "https://other.test").status)
	require.Equal(t, 403, d.send("", register, body, "Cookie", cookie, "Sec-Fetch-Site", "cross-site").status)
	require.Equal(t, 200, d.send(d.session.Token, register, body, "Origin", "https://other.test").status)
	require.Equal(t, 401, d.send("", "GET /v1/devices", "", "Cookie", cookie).status)
}

func TestContentIsNeverAReasonToRefuseAResult(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	d := n.desktop("ada")
	must(n.admin.OpenTurn(t.Context(), "unbound", api.OpenTurn{User: "ada"}))
	runners := []func(fields string) (string, answer){
		func(fields string) (string, answer) {
			id, token := d.running()
			return id, n.send(d.session.Token, "POST /api/desktop/tool/complete",
				fmt.Sprintf(`{"deviceId":%q,"toolCallId":%q,%s,"executionToken":%q,"status":"success"}`, d.ID(), id, fields, token))
		},
		func(fields string) (string, answer) {
			id := must(n.admin.Submit(t.Context(), "unbound", api.Submit{Tool: "tool"}, 0)).ID
			token := must(n.admin.Claim(t.Context(), id, api.Claim{})).ExecutionToken
			return id, n.send(n.key, "POST /v1/calls/"+id+"/complete", fmt.Sprintf(`{%s,"executionToken":%q,"status":"success"}`, fields, token))
		},
	}
	for _, complete := range runners {
		for sent, kept := range map[string]string{
			"\"\\u0000\\udc00\xff\"":        "\"\\u0000\\udc00\xff\"",
			`{"a":1,"a":1e999}`:             `{"a":1,"a":1e999}`,
			nested(onceward.MaxNesting):     nested(onceward.MaxNesting),
			nested(onceward.MaxNesting + 1): commands.OmittedData,
			nested(200_000):                 commands.OmittedData,
		} {
			id, got := complete(`"message":"` + strings.Repeat("x", 10_001) + `","data":` + sent)
			require.Equal(t, 200, got.status, got.body)
			settlement := must(n.admin.Call(t.Context(), id, 0)).Settlement
			require.Equal(t, kept, string(settlement.Data))
			require.Len(t, settlement.Message.String(), onceward.MaxMessageUnits)
		}
	}
}

func TestAPanicCostsOneRequestAndTheLogHoldsNoSecret(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		n.api.PanicAt("/v1/turns/boom", "hunter2")
		n.refused(500, onceward.CodeInternal, errOf(n.admin.Turn(n.Context(), "boom")))

		d := n.desktop("ada")
		d.submit(api.Submit{Args: api.JSON(`{"hunter2":1}`)})
		n.send(n.key, "POST /v1/turns/t/calls", `{"args":{"hunter2":hunter2}}`)
		n.send("hunter2", "GET /v1/hunter2?hunter2", "")
		n.send("hunter2", "GET /v1/turns/hunter2", "")
		log := n.log.String()
		require.Contains(n, log, "panic")
		require.Contains(n, log, `"route":"/v1/turns/{turn}/calls","status":400`)
		for _, secret := range []string{"hunter2", n.key, d.session.Token} {
			require.NotContains(n, log, secret)
		}
	})
}
