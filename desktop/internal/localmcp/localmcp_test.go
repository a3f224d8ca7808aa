package localmcp_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/localmcp"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// TestMain makes the test binary a real MCP server when it is started as one.
func TestMain(m *testing.M) {
	if os.Getenv("BE_MCP_SERVER") == "" {
		os.Exit(m.Run())
	}
	if quirk := os.Getenv("QUIRK"); quirk != "" {
		serveWithQuirk(quirk)
		return
	}
	if _, err := os.Stat("died"); err == nil {
		os.Exit(8)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	add := func(name string, handler func(context.Context, json.RawMessage) (*mcp.CallToolResult, error)) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return handler(ctx, call.Params.Arguments)
			})
	}
	add("echo", func(_ context.Context, args json.RawMessage) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: args}, nil
	})
	add("fail", func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "no such page"}}}, nil
	})
	add("die", func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) {
		_ = os.WriteFile("died", nil, 0o600) // so that it stays down
		os.Exit(7)
		return nil, nil
	})
	add("hang", func(ctx context.Context, _ json.RawMessage) (*mcp.CallToolResult, error) {
		add("hanging", func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) { return nil, errors.ErrUnsupported })
		<-ctx.Done()
		return nil, ctx.Err()
	})
	add("pid", func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: os.Getpid()}, nil
	})
	// deaf shows that it has begun by adding a tool named after its arguments' "id".
	add("deaf", func(ctx context.Context, args json.RawMessage) (*mcp.CallToolResult, error) {
		var deaf struct {
			ID     string
			Finish bool
		}
		_ = json.Unmarshal(args, &deaf)
		add(deaf.ID, func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) { return nil, errors.ErrUnsupported })
		if <-ctx.Done(); !deaf.Finish {
			time.Sleep(time.Hour)
		}
		return &mcp.CallToolResult{StructuredContent: "finished"}, nil
	})
	add("flood", func(context.Context, json.RawMessage) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("x", 17<<20)}}}, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func start(t *testing.T, command string) *localmcp.Server { return startIn(t, command, t.TempDir()) }

func startIn(t *testing.T, command, dir string) *localmcp.Server {
	return run(t, policy.Server{Command: command, Dir: dir, Env: map[string]string{"BE_MCP_SERVER": "1"}}, localmcp.Config{Log: zerolog.Nop()})
}

// run keeps a server named "web" running, and returns once it has been tried.
func run(t *testing.T, spec policy.Server, config localmcp.Config) *localmcp.Server {
	config.StateDir = cmp.Or(config.StateDir, t.TempDir())
	server := localmcp.New("web", spec, config)
	var running sync.WaitGroup
	running.Go(func() { server.Run(t.Context()) })
	t.Cleanup(running.Wait)
	<-server.Tried()
	return server
}

func await(server *localmcp.Server, name string, available bool) tool.Tool {
	for {
		tools, changed := server.Tools()
		if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name && (t.Unavailable == "") == available }); i >= 0 {
			return tools[i]
		}
		<-changed
	}
}

func TestResultsPassThroughUnchanged(t *testing.T) {
	server := start(t, os.Args[0])
	echo := await(server, "web__echo", true)
	assert.False(t, echo.ReadOnly)
	result := echo.Run(t.Context(), tool.Call{Args: api.JSON(`{"n":9007199254740993}`)})
	require.Equal(t, tool.Succeeded, result.Ending, result.Message)
	data, err := api.Marshal(result.Data)
	require.NoError(t, err)
	assert.Contains(t, string(data), `"structuredContent":{"n":9007199254740993}`)

	result = await(server, "web__fail", true).Run(t.Context(), tool.Call{Args: api.JSON(`{}`)})
	assert.Equal(t, tool.Failed, result.Ending)
	assert.Equal(t, "no such page", result.Message)
}

func TestAServerThatDiesIsHonestAboutItAndComesBack(t *testing.T) {
	dir := t.TempDir()
	server := startIn(t, os.Args[0], dir)
	call := tool.Call{Args: api.JSON(`{}`)}
	stale := await(server, "web__echo", true)
	died := await(server, "web__die", true).Run(t.Context(), call)
	assert.Equal(t, tool.Unknown, died.Ending)
	assert.Contains(t, died.Message, "did not answer: it ended with code")

	result := stale.Run(t.Context(), call)
	assert.Equal(t, tool.NotStarted, result.Ending)
	assert.Contains(t, result.Message, `"web"`)
	require.NoError(t, os.Remove(filepath.Join(dir, "died")))
	assert.Equal(t, tool.Succeeded, await(server, "web__echo", true).Run(t.Context(), call).Ending)
}

func TestACancellationThatIsAnsweredCostsNoOtherCall(t *testing.T) {
	server := start(t, os.Args[0])
	before := pidOf(t, server)
	call := tool.Call{Args: api.JSON(`{}`)}
	ctx, stop := context.WithCancelCause(t.Context())
	go func() {
		await(server, "web__hanging", true) // which also shows that a changed list is followed
		stop(tool.OutOfTime{Grace: time.Hour})
	}()
	assert.Equal(t, tool.CutShort, await(server, "web__hang", true).Run(ctx, call).Ending)
	assert.Equal(t, before, pidOf(t, server))
}

func TestAnOversizeReplyCostsOnlyItsCall(t *testing.T) {
	server := start(t, os.Args[0])
	call := tool.Call{Args: api.JSON(`{}`)}
	echo := await(server, "web__echo", true)
	result := await(server, "web__flood", true).Run(t.Context(), call)
	assert.Equal(t, tool.Unknown, result.Ending)
	assert.Contains(t, result.Message, "over the limit of 16 MiB")
	assert.Equal(t, tool.Succeeded, echo.Run(t.Context(), call).Ending, "the same process still answers")
}

func TestAServerThatNeverStartsShowsAsUnavailable(t *testing.T) {
	tools, _ := start(t, "/no/such/program").Tools()
	require.Len(t, tools, 1)
	assert.Contains(t, tools[0].Unavailable, `the local MCP server "web" is not running`)
}
