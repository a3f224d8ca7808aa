package bench_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkPaths times the largest inputs, and the command line.
func BenchmarkPaths(b *testing.B) {
	s := e2e.Serve(b)
	answering := func(user string, size int) (turn string) {
		d, data := register(b, s, s.URL, user), object(size)
		d.serve(b, func(api.JSON) api.JSON { return data })
		return d.turn(b, s.Admin)
	}
	small, large := api.Submit{Tool: "echo", Args: object(200)}, api.Submit{Tool: "echo", Args: object(onceward.MaxArgsBytes)}

	turn := answering("arguments", 200)
	note("A call with 1 MiB of arguments", "%s", sample(50, func(int) { succeed(b, s.Admin, turn, large) }))

	turn = answering("long", 200)
	var last api.Call
	long := sample(onceward.MaxCallsPerTurn, func(int) { last = succeed(b, s.Admin, turn, small) })
	note("A turn of 10,000 calls: its first 1,000", "%s", long[:1000])
	note("A turn of 10,000 calls: its last 1,000", "%s", long[9000:])
	s.Restart()
	note("The first read of that turn after a restart", "%s", millis(timed(func() { must(s.Admin.Call(b.Context(), last.ID, 0)) })))

	up := e2e.Up(b, "--allow", "terminal")
	note("`onceward --version`", "%s", sample(50, func(int) { up.Output("--version") }))
	note("`onceward call -- true`", "%s", sample(50, func(int) { up.Output("call", "--", "true") }))

	key := must(up.Admin.CreateKey(b.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "local"})).Secret
	agent := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(),
		&mcp.StreamableClientTransport{Endpoint: up.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(key)}}, nil))
	defer agent.Close()
	note("`true`, through MCP over HTTP", "%s", sample(200, func(i int) {
		arguments := fmt.Sprintf(`{"idempotencyKey":"call-%d","operation":"run","args":{"command":"true"}}`, i)
		if result := must(agent.CallTool(b.Context(), &mcp.CallToolParams{Name: onceward.TerminalTool, Arguments: api.JSON(arguments)})); result.IsError {
			panic(string(must(api.Marshal(result))))
		}
	}))
}

// bearer presents a key with each request.
type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(request)
}
