package localmcp_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/localmcp"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// serveWithQuirk is a server as people write them without an SDK. It prints debug lines on both streams.
func serveWithQuirk(quirk string) {
	fmt.Println("Weather server v1 is ready")
	if quirk == "needs a region" {
		fmt.Fprintln(os.Stderr, "\x1b[31mREGION must be set")
		os.Exit(3)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     api.JSON `json:"id"`
			Method string   `json:"method"`
			Params struct {
				Name string `json:"name"`
				Meta struct {
					Token api.JSON `json:"progressToken"`
				} `json:"_meta"`
			} `json:"params"`
		}
		_ = api.Unmarshal(lines.Bytes(), &request)
		answer := func(member string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, member) }
		fmt.Println("got", lines.Text())
		switch method := request.Method; {
		case method == "server/discover" && quirk == "exits on discover", request.Params.Name == "crash":
			os.Exit(1)
		case method == "server/discover" && quirk == "knows only discover":
			answer(`"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
		case method == "initialize" && quirk == "knows only discover":
			answer(`"error":{"code":-32601,"message":"no such method"}`)
		case method == "initialize":
			answer(`"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"w","version":"1"}}`)
		case method == "tools/list":
			answer(`"result":{"tools":[{"name":"crash","inputSchema":null},{"name":"get weather","title":"Weather","annotations":{"readOnlyHint":true},` +
				`"inputSchema":{"type":"object","maxProperties":9007199254740993}}]}`)
		case method == "tools/call":
			fmt.Printf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":1,"total":2,"message":"Asking"}}`+"\n", request.Params.Meta.Token)
			answer(fmt.Sprintf(`"result":{"content":[],"structuredContent":[%q,%q,%q]}`, request.Params.Name, strings.Join(os.Args[1:], " "), os.Getenv("CITY")))
		}
	}
}

func quirky(quirk string) policy.Server {
	return policy.Server{Command: os.Args[0], Env: map[string]string{"BE_MCP_SERVER": "1", "QUIRK": quirk}}
}

func dataOf(t *testing.T, result tool.Result) string {
	require.Equal(t, tool.Succeeded, result.Ending, result.Message)
	data, err := api.Marshal(result.Data)
	require.NoError(t, err)
	return string(data)
}

func TestAServerWithQuirksRuns(t *testing.T) {
	for _, quirk := range []string{"exits on discover", "ignores discover", "knows only discover"} {
		t.Run(quirk, func(t *testing.T) {
			tools, _ := run(t, quirky(quirk), localmcp.Config{}).Tools()
			require.Len(t, tools, 2, tools[0].Unavailable)
			weather := tools[1]
			assert.Regexp(t, `^web__get_weather_[0-9a-f]{8}$`, weather.Name)
			assert.Equal(t, []string{"Weather", `{"readOnlyHint":true}`}, []string{weather.Title, string(weather.Annotations)})
			assert.Contains(t, string(weather.InputSchema), "9007199254740993")
			assert.False(t, weather.ReadOnly || weather.Reads)

			var progress bytes.Buffer
			assert.Contains(t, dataOf(t, weather.Run(t.Context(), tool.Call{Args: api.JSON(`{}`), Stderr: &progress})), `"get weather"`)
			assert.Equal(t, "[1/2] Asking\n", progress.String())
		})
	}
}

func TestAnEntrysVariablesAndPathAreItsOwn(t *testing.T) {
	spec := quirky("ignores discover")
	spec.Command, spec.Dir, spec.Args = "weather", t.TempDir(), []string{"${UNIT}", "${env:UNIT}", "${DAYS:-3}", "${UNSET}"}
	spec.Env["PATH"], spec.Env["CITY"] = "bin:${PATH}", "New ${TOWN}"
	require.NoError(t, os.Mkdir(filepath.Join(spec.Dir, "bin"), 0o700))
	require.NoError(t, os.Symlink(os.Args[0], filepath.Join(spec.Dir, "bin", "weather")))
	tools, _ := run(t, spec, localmcp.Config{Env: []string{"PATH=/nowhere", "UNIT=C", "TOWN=York"}}).Tools()
	require.Len(t, tools, 2, tools[0].Unavailable)
	assert.Contains(t, dataOf(t, tools[1].Run(t.Context(), tool.Call{Args: api.JSON(`{}`)})), `"C C 3 ${UNSET}","New York"`)
}

// logLines hands over each line of a log. It drops those that nobody waits for.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func TestAServersOutputStaysOnThisComputer(t *testing.T) {
	logged := make(logLines, 1)
	tools, _ := run(t, quirky("needs a region"), localmcp.Config{Log: zerolog.New(logged)}).Tools()
	line := <-logged
	assert.Contains(t, line, "REGION must be set")
	assert.Contains(t, line, `\\u001b`, "an escape is spelled out")
	assert.Contains(t, tools[0].Unavailable, "it ended with code 3")
	assert.NotContains(t, tools[0].Unavailable, "REGION")

	logged, state := make(logLines, 1), t.TempDir()
	server := run(t, quirky("ignores discover"), localmcp.Config{Log: zerolog.New(logged), StateDir: state})
	await(server, "web__crash", true).Run(t.Context(), tool.Call{Args: api.JSON(`{"password":"hunter2"}`)})
	line = <-logged
	assert.Contains(t, line, "mcp-web.log")
	assert.NotContains(t, line, "hunter2")
	kept, err := os.ReadFile(filepath.Join(state, "mcp-web.log"))
	require.NoError(t, err)
	assert.Contains(t, string(kept), "hunter2")
}
