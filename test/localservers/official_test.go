package localservers_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/cli"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/servertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type call struct {
	Name      string   `json:"name"`
	Arguments api.JSON `json:"arguments"`
}

// callsOf reads lines of a tool's name and its arguments.
func callsOf(lines string) (calls []call) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		name, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		calls = append(calls, call{name, api.JSON(arguments)})
	}
	return calls
}

// These are all the tools, but those whose answer differs by process or session: get-env and the two toggles.
const everythingCalls = `
	echo {"message": "héllo \u0000 <b> 😀"}
	echo {"message": 1}
	get-annotated-message {"messageType": "error", "includeImage": true}
	get-resource-links {"count": 3}
	get-resource-reference {"resourceType": "Text", "resourceId": 2}
	get-structured-content {"location": "Chicago"}
	get-sum {"a": 0.1, "b": 1e21}
	get-tiny-image {}
	gzip-file-as-resource {"name": "a.gz", "data": "data:text/plain;base64,aGVsbG8=", "outputType": "resource"}
	simulate-research-query {"topic": "tasks"}
	trigger-long-running-operation {"duration": 0.2, "steps": 2}`

const filesystemCalls = `
	list_allowed_directories {}
	create_directory {"path": "sub"}
	write_file {"path": "sub/a.txt", "content": "one\r\ntwo é\n"}
	edit_file {"path": "sub/a.txt", "edits": [{"oldText": "two", "newText": "three"}]}
	read_text_file {"path": "sub/a.txt", "tail": 2}
	read_file {"path": "sub/missing.txt"}
	move_file {"source": "sub/a.txt", "destination": "sub/b.png"}
	read_media_file {"path": "sub/b.png"}
	read_multiple_files {"paths": ["sub/b.png", "missing"]}
	get_file_info {"path": "sub/b.png"}
	list_directory {"path": "sub"}
	list_directory_with_sizes {"path": "sub"}
	directory_tree {"path": "."}
	search_files {"path": ".", "pattern": "**/*.png"}
	read_text_file {"path": "../.mcp.json"}`

var timeOfDay = regexp.MustCompile(`\d+:\d\d:\d\d`)

// installed returns the folder of the servers and the client.
func installed(t *testing.T) string {
	dir := must(filepath.Abs("testdata"))
	if _, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json")); err != nil {
		install := exec.CommandContext(t.Context(), need.Program(t, "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		install.Dir = dir
		output, err := install.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return dir
}

func serveOverHTTP(t *testing.T, node, dir string) (url string) {
	server := exec.CommandContext(t.Context(), node, filepath.Join(dir, "http.js"))
	output := must(server.StdoutPipe())
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	return strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
}

// importAndRun imports a configuration as a person would, and opens the turn "t" on a desktop with that policy.
func importAndRun(t *testing.T, s *servertest.Server, config string) {
	var said bytes.Buffer
	state, ready := t.TempDir(), make(chan string, 1)
	require.Zero(t, cli.Run(t.Context(), []string{"desktop", "mcp", "import", config, "--state", state}, cli.Stdio{Out: &said, Err: &said}), "%s", &said)
	options := desktop.Options{
		Server: s.URL, Token: must(s.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"})).Token,
		StateDir: state, Roots: []string{t.TempDir()}, Ready: func(id string) { ready <- id },
	}
	var running sync.WaitGroup
	running.Go(func() {
		defer close(ready)
		assert.NoError(t, desktop.Run(t.Context(), options))
	})
	t.Cleanup(running.Wait)
	must(s.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada", DeviceID: <-ready}))
}

func TestTheOfficialServersAnswerAsTheyDoDirectly(t *testing.T) {
	node, dir, project := need.Program(t, "node"), installed(t), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(dir, "node_modules"), filepath.Join(project, "node_modules")))
	servers := map[string]struct{ entry, calls string }{
		"everything": {`{"command": "./node_modules/.bin/mcp-server-everything"}`, everythingCalls},
		"http":       {fmt.Sprintf(`{"type": "http", "url": %q}`, serveOverHTTP(t, node, dir)), everythingCalls},
		"filesystem": {fmt.Sprintf(`{"command": "mcp-server-filesystem", "args": ["shared"], "env": {"PATH": %q}}`, "node_modules/.bin:"+filepath.Dir(node)), filesystemCalls},
	}
	entries, shared, config := map[string]api.JSON{}, filepath.Join(project, "shared"), filepath.Join(project, ".mcp.json")
	for name, server := range servers {
		entries[name] = api.JSON(server.entry)
	}
	require.NoError(t, os.Mkdir(shared, 0o700))
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `{"mcpServers": %s}`, must(api.Marshal(entries))), 0o600))
	s := servertest.Start(t)
	importAndRun(t, s, config)

	for name, server := range servers {
		t.Run(name, func(t *testing.T) {
			calls := callsOf(server.calls)
			script := exec.CommandContext(t.Context(), node, filepath.Join(dir, "direct.js"), server.entry, string(must(api.Marshal(calls))))
			script.Dir, script.Stderr = project, os.Stderr
			var direct struct {
				Tools   []api.Tool `json:"tools"`
				Answers []api.JSON `json:"answers"`
			}
			require.NoError(t, api.Unmarshal(must(script.Output()), &direct))
			require.NoError(t, os.RemoveAll(filepath.Join(shared, "sub")))

			compareTools(t, s, name, direct.Tools)
			for i, c := range calls {
				submitted := must(s.Admin.Submit(t.Context(), "t", api.Submit{Tool: name + "__" + c.Name, Args: c.Arguments}, 0))
				require.Equal(t, onceward.AwaitingApproval, submitted.State, "whatever it claims, it asks")
				must(s.Admin.Decide(t.Context(), submitted.ID, onceward.Allow))
				settlement := must(s.Admin.Call(t.Context(), submitted.ID, time.Minute)).Settlement
				assert.JSONEq(t, timeOfDay.ReplaceAllString(string(direct.Answers[i]), ""), timeOfDay.ReplaceAllString(string(settlement.Data), ""), "%s: %s", c.Name, settlement.Message)
				assert.Equal(t, bytes.Contains(direct.Answers[i], []byte(`"isError":true`)), settlement.Outcome == onceward.Failed, c.Name)
			}
		})
	}
}

func compareTools(t *testing.T, s *servertest.Server, server string, direct []api.Tool) {
	var offered []api.Tool
	require.Eventually(t, func() bool { // a slow server joins after the desktop is ready
		offered = slices.DeleteFunc(must(client.Collect(s.Admin.Devices(t.Context(), "ada")))[0].Tools, func(tool api.Tool) bool {
			return !strings.HasPrefix(tool.Name, server+"__")
		})
		return len(offered) == len(direct)
	}, time.Minute, 50*time.Millisecond)
	for i := range direct {
		direct[i].Name, direct[i].Approval = server+"__"+direct[i].Name, true
	}
	assert.JSONEq(t, string(must(api.Marshal(direct))), string(must(api.Marshal(offered))))
}
