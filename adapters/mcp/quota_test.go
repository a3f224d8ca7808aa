package mcp_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/test/servertest"
)

func TestAResultWithNoMemoryIsNotCalledUnfinished(t *testing.T) {
	s := servertest.Start(t)
	crowded := httptest.NewServer(http.HandlerFunc(mcp.NewHandler(s.Broker.MCPConfig()).ServeWithoutQuota))
	t.Cleanup(crowded.Close)
	device, key := s.Device(t, "u", work), agentKey(t, s, "u")
	a, args := connect(t, crowded.URL, key), `{"idempotencyKey":"k","n":1}`

	answered := make(chan reply)
	go func() { answered <- a.call("work", args) }()
	<-a.progress
	id := must(device.Inbox(t.Context())).Items[0].ToolCallID
	token := must(device.Claim(t.Context(), id, api.Claim{})).ExecutionToken
	data := must(api.Marshal(make([]int, quota.Small)))
	must(device.Complete(t.Context(), id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: data}))

	for _, r := range []reply{<-answered, a.call("work", args), a.call("wait_for_call", reply{Call: id}.handle())} {
		assert.Contains(t, r.words, "The call has finished, but")
	}
	assert.Contains(t, connect(t, s.URL, key).call("work", args).text, "[0,0,0")
}
