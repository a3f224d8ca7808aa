package mcp_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

// The test reads the wire itself, since the SDK's client would round what it is checking.
func TestNumbersKeepTheirDigitsOverStdio(t *testing.T) {
	s := servertest.Start(t)
	url, _ := hasty(t, s)
	device, relay := s.Device(t, "u", work), mcp.Relay{Server: url, Key: agentKey(t, s, "u")}
	near, far := net.Pipe()
	defer near.Close()
	go func() { _ = relay.Run(t.Context(), &sdk.IOTransport{Reader: far, Writer: far}) }() // it ends with the pipe
	lines, asked := bufio.NewReader(near), 0
	ask := func(method, params string) string {
		asked++
		must(fmt.Fprintf(near, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", asked, method, params))
		return must(lines.ReadString('\n'))
	}
	ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	const numbers = `{"n":9007199254740993,"m":` + big + `}`
	const call = `{"name":"work","arguments":{"idempotencyKey":"k","n":9007199254740993,"m":` + big + `}}`
	require.Contains(t, ask("tools/call", call), "The call has not finished")

	id := must(device.Inbox(t.Context())).Items[0].ToolCallID
	claimed := must(device.Claim(t.Context(), id, api.Claim{}))
	assert.Equal(t, numbers, string(claimed.Args))
	must(device.Complete(t.Context(), id, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: claimed.Args}))

	answer := ask("tools/call", call)
	assert.Contains(t, answer, `"data":`+numbers, "the structured content")
	assert.Contains(t, answer, `\"n\":9007199254740993,\"m\":`+big, "the text")
}

func TestCallsThatArriveTogetherOverStdioRunInOrder(t *testing.T) {
	s, root := servertest.Start(t), t.TempDir()
	runDesktop(t, s, desktop.Options{Roots: []string{root}, Allow: []string{"terminal"}})
	near, far := net.Pipe()
	defer near.Close()
	relay := mcp.Relay{Server: s.URL, Key: agentKey(t, s, "u")}
	go func() { _ = relay.Run(t.Context(), &sdk.IOTransport{Reader: far, Writer: far}) }() // it ends with the pipe
	for i := range 8 {
		must(fmt.Fprintln(near, callOf(i, "terminal", run(fmt.Sprintf("printf %d >> order", i)))))
	}
	for answers, n := bufio.NewReader(near), 0; n < 8; n++ {
		require.Contains(t, must(answers.ReadString('\n')), "The call succeeded")
	}
	assert.Equal(t, "01234567", string(must(os.ReadFile(filepath.Join(root, "order")))))
}
