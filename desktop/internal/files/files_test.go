//go:build unix

package files_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/files"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// computer has a root that holds a state folder and a policy file, and a folder outside it.
type computer struct {
	*testing.T
	root, outside string
	tools         tool.Set
}

func newComputer(t *testing.T) computer {
	c := computer{T: t, root: policy.Real(t.TempDir()), outside: t.TempDir()}
	c.put("state/deep/token", "secret")
	c.put("policy.toml", "secret")
	require.NoError(t, os.WriteFile(filepath.Join(c.outside, "token"), []byte("secret"), 0o600))
	c.tools = files.Tools(policy.Policy{Roots: []string{c.root}}.Prepared(), []string{c.at("state"), c.at("policy.toml"), c.at("absent.toml")})
	return c
}

func (c computer) at(name string) string { return filepath.Join(c.root, name) }

func (c computer) put(name, content string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(c.at(name)), 0o700))
	require.NoError(c, os.WriteFile(c.at(name), []byte(content), 0o600))
}

func (c computer) content(name string) string {
	content, err := os.ReadFile(c.at(name))
	require.NoError(c, err)
	return string(content)
}

func (c computer) tool(name string) tool.Tool {
	return c.tools[slices.IndexFunc(c.tools, func(t tool.Tool) bool { return t.Name == name })]
}

// judged returns a call with the target that the policy would be given now.
func (c computer) judged(name, args string) tool.Call {
	target, _ := c.tool(name).Target(api.JSON(args)) // without one, Run says why
	return tool.Call{Args: api.JSON(args), Target: target, Files: noSecrets{c.T}}
}

// noSecrets takes uploads, and fails the test at one that holds a secret.
type noSecrets struct{ *testing.T }

func (n noSecrets) AddFile(_ context.Context, path string, content io.ReaderAt, size int64) (api.CallFile, error) {
	text, err := io.ReadAll(io.NewSectionReader(content, 0, size))
	assert.NotContains(n, string(text), "secret", path)
	return api.CallFile{}, err
}

func (noSecrets) AddFolder(context.Context, string) (api.CallFile, error) { return api.CallFile{}, nil }

func (c computer) call(name, args string) (tool.Result, string) {
	result := c.tool(name).Run(c.Context(), c.judged(name, args))
	data, err := api.Marshal(result.Data)
	require.NoError(c, err)
	return result, string(data)
}

// succeed runs a call that must succeed, and returns its data.
func succeed[Data any](c computer, name string, args any) Data {
	c.Helper()
	encoded, err := api.Marshal(args)
	require.NoError(c, err)
	result, _ := c.call(name, string(encoded))
	require.Equal(c, tool.Succeeded, result.Ending, result.Message)
	return result.Data.(Data)
}

func (c computer) expectError(name, args, want string) {
	c.Helper()
	result, _ := c.call(name, args)
	assert.NotEqual(c, tool.Succeeded, result.Ending, args)
	assert.Contains(c, result.Message, want)
}

func (c computer) expect(name, args, want string) {
	c.Helper()
	result, data := c.call(name, args)
	require.Equal(c, tool.Succeeded, result.Ending, result.Message)
	assert.JSONEq(c, want, data)
}

func TestWriteReadListAndSearch(t *testing.T) {
	c := newComputer(t)
	c.expect(api.WriteFileTool, `{"path":"a/b/text","content":"one\r\nt€o\n"}`, `{"bytesWritten":11}`)
	c.expect(api.WriteFileTool, `{"path":"a/bytes","contentBase64":"AP8="}`, `{"bytesWritten":2}`)
	c.expect(api.WriteFileTool, `{"path":"a/empty","content":""}`, `{"bytesWritten":0}`)
	require.NoError(t, os.Symlink(c.at("a/b"), c.at("a/link")))

	c.expect(api.ReadFileTool, `{"path":"a/link/text"}`, `{"content":"one\r\nt€o\n","size":11,"truncated":false}`)
	c.expect(api.ReadFileTool, `{"path":"a/b/text","offset":5,"limit":3}`, `{"content":"t","size":11,"truncated":true,"nextOffset":6}`)
	c.expect(api.ReadFileTool, `{"path":"a/b/text","offset":99}`, `{"content":"","size":11,"truncated":false}`)
	c.expect(api.ReadFileTool, fmt.Sprintf(`{"path":%q}`, c.at("a/bytes")), `{"contentBase64":"AP8=","size":2,"truncated":false}`)
	c.expect(api.ListFilesTool, `{"path":"a"}`, `{"truncated":false,"entries":[{"name":"b","type":"directory"},
		{"name":"bytes","type":"file","size":2},{"name":"empty","type":"file","size":0},{"name":"link","type":"link"}]}`)
	c.expect(api.ListFilesTool, `{"pattern":"s*"}`, `{"truncated":false,"entries":[],"skipped":[{"reason":"policy","count":1,"paths":["state/"]}]}`)
	c.expect(api.SearchFilesTool, `{"pattern":"^one$|secret"}`, `{"truncated":false,"matches":[{"path":"a/b/text","line":1,"text":"one"}],
		"skipped":[{"reason":"binary","count":1,"paths":["a/bytes"]},{"reason":"link","count":1,"paths":["a/link"]},
		{"reason":"policy","count":2,"paths":["policy.toml","state/"]}]}`)
}

func TestALargeFolderIsReadInBatches(t *testing.T) {
	if testing.Short() {
		t.Skip("makes 11,000 files")
	}
	const size = 11_000
	c := newComputer(t)
	c.put("big/00000", "text")
	for i := 1; i < size; i++ {
		require.NoError(t, os.Link(c.at("big/00000"), c.at(fmt.Sprintf("big/%05d", i))))
	}
	_, data := c.call(api.ListFilesTool, `{"path":"big"}`)
	assert.Equal(t, 5000, strings.Count(data, `"name"`))
	assert.True(t, strings.HasSuffix(data, `{"name":"04999","type":"file","size":4}],"truncated":true}`), "the first names, in order")
	for i := 0; i < size; i += 1000 {
		name := fmt.Sprintf("big/%05d", i)
		require.NoError(t, os.Remove(c.at(name)))
		c.put(name, "needle")
	}
	_, data = c.call(api.SearchFilesTool, `{"path":"big","pattern":"needle"}`)
	assert.Equal(t, size/1000, strings.Count(data, "needle"))

	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, each := range c.tools {
		if each.Name == api.ListFilesTool || each.Name == api.SearchFilesTool {
			allocations := testing.AllocsPerRun(1, func() {
				assert.Equal(t, tool.CutShort, each.Run(stopped, tool.Call{Args: api.JSON(`{"path":"big","pattern":"x"}`), Target: tool.Target{Action: tool.Reads, Path: c.at("big")}}).Ending)
			})
			assert.Less(t, int(allocations), size, "a stopped %s reads the whole folder", each.Name)
		}
	}
}

func TestAWriteReplacesTheFileWholeAndKeepsItsMode(t *testing.T) {
	c := newComputer(t)
	c.put("dir/script", "old")
	require.NoError(t, os.Chmod(c.at("dir/script"), 0o750))
	reader, err := os.Open(c.at("dir/script"))
	require.NoError(t, err)
	defer reader.Close()

	c.expect(api.WriteFileTool, `{"path":"dir/script","content":"newer"}`, `{"bytesWritten":5}`)
	if old, _ := reader.Stat(); runtime.GOOS == "linux" {
		assert.EqualValues(t, 3, old.Size(), "a reader of the old file sees it untouched")
	}
	info, _ := os.Stat(c.at("dir/script"))
	assert.Equal(t, os.FileMode(0o750), info.Mode())
	c.expect(api.ListFilesTool, `{"path":"dir"}`, `{"truncated":false,"entries":[{"name":"script","type":"file","size":5}]}`)
}

// otherArgs are what each tool needs after its path.
var otherArgs = map[string]string{
	api.ReadFileTool: "", api.ListFilesTool: "", api.SearchFilesTool: `,"pattern":"."`,
	api.WriteFileTool: `,"content":"x"`, api.EditFileTool: `,"edits":[{"old":"secret","new":"x"}]`,
}

func TestTheTargetIsTheRealPath(t *testing.T) {
	c := newComputer(t)
	c.put("real/file", "")
	for link, to := range map[string]string{"folder": "real", "alias": "folder/file", "promise": "folder/new/file"} {
		require.NoError(t, os.Symlink(to, c.at(link)))
	}
	for path, realPath := range map[string]string{"": "", "alias": "real/file", "folder/a/b": "real/a/b", "promise": "real/new/file"} {
		for name := range otherArgs {
			want := tool.Target{Action: tool.Reads, Path: c.at(realPath), Named: c.at(path)}
			if name == api.WriteFileTool || name == api.EditFileTool {
				want.Action = tool.Writes
			}
			assert.Equal(t, want, c.judged(name, fmt.Sprintf(`{"path":%q}`, path)).Target)
			assert.Equal(t, want.Action == tool.Reads, c.tool(name).ReadOnly)
		}
	}
}

func TestALinkSwappedInAfterTheJudgementIsNoWayRound(t *testing.T) {
	for _, swap := range [][3]string{{"dir/file", "dir/file", "../private/file"}, {"dir/file", "dir", "private"}, {"dir", "dir", "private"}} {
		path, link, to := swap[0], swap[1], swap[2]
		for name, more := range otherArgs {
			c := newComputer(t)
			c.put("dir/file", "plain")
			c.put("private/file", "secret")
			call := c.judged(name, fmt.Sprintf(`{"path":%q%s}`, path, more))
			require.NoError(t, os.RemoveAll(c.at(link)))
			require.NoError(t, os.Symlink(to, c.at(link)))
			assert.Equal(t, tool.NotStarted, c.tool(name).Run(t.Context(), call).Ending, "%s %s", name, swap)
			assert.Equal(t, "secret", c.content("private/file"))
		}
	}
}

func TestACallActsOnItsTargetAlone(t *testing.T) {
	c := newComputer(t)
	c.put("plain", "plain")
	c.put(".env", "secret")
	require.NoError(t, os.Symlink("plain", c.at("link")))
	call := c.judged(api.ReadFileTool, `{"path":"link"}`)
	require.NoError(t, os.Remove(c.at("link")))
	require.NoError(t, os.Symlink(".env", c.at("link")))
	assert.Equal(t, "plain", *c.tool(api.ReadFileTool).Run(t.Context(), call).Data.(api.ReadFileData).Content)

	call.Target = tool.Target{}
	assert.Equal(t, tool.NotStarted, c.tool(api.ReadFileTool).Run(t.Context(), call).Ending)
}

func TestANameTypedAsItLooksReachesTheFile(t *testing.T) {
	c := newComputer(t)
	c.put("re\u0301sume\u0301/cafe\u0301.txt", "old")
	c.put("Screenshot at 9.41\u202fAM.png", "")
	c.expect(api.WriteFileTool, `{"path":"résumé/café.txt","content":"new"}`, `{"bytesWritten":3}`)
	assert.Equal(t, "new", c.content("re\u0301sume\u0301/cafe\u0301.txt"))
	c.expect(api.ReadFileTool, `{"path":"résumé/café.txt"}`, `{"content":"new","size":3,"truncated":false}`)
	assert.Equal(t, []string{"re\u0301sume\u0301/cafe\u0301.txt"}, c.names(api.ListFilesArgs{Pattern: "résumé/café.*"}))

	c.expectError(api.ReadFileTool, `{"path":"screenshot at 9.41 AM.png"}`, `is "Screenshot at 9.41\u202fAM.png"`)
	c.expectError(api.ReadFileTool, `{"path":"Résumé/a/b"}`, "the nearest name to \"Résumé\" is \"re\u0301sume\u0301\"")
	result, _ := c.call(api.ReadFileTool, `{"path":"unlike"}`)
	assert.Equal(t, `path "unlike": no such file or folder`, result.Message)
}

// schema is as much of JSON Schema as strict function calling takes.
type schema struct {
	Type                 any               `json:"type"`
	Description          string            `json:"description"`
	AdditionalProperties *bool             `json:"additionalProperties"`
	Required             []string          `json:"required"`
	Properties           map[string]schema `json:"properties"`
	Items                *schema           `json:"items"`
}

// strictValue returns what a model sends under strict function calling if it wants no option.
func (s schema) strictValue(t *testing.T) any {
	switch s.Type {
	case "object":
		assert.Equal(t, new(false), s.AdditionalProperties)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(s.Properties)), s.Required)
		object := map[string]any{}
		for name, property := range s.Properties {
			object[name] = property.strictValue(t)
		}
		return object
	case "array":
		return []any{s.Items.strictValue(t)}
	case "string":
		return "x"
	default:
		assert.Contains(t, s.Type, "null")
		return nil
	}
}

func TestEveryToolWorksUnderStrictFunctionCalling(t *testing.T) {
	c := newComputer(t)
	for _, each := range c.tools {
		c.put("x", "x")
		var s schema
		require.NoError(t, json.Unmarshal(each.InputSchema, &s, json.RejectUnknownMembers(true)))
		args := s.strictValue(t).(map[string]any)
		if each.Name == api.WriteFileTool {
			args["content"] = "x"
		}
		succeed[any](c, each.Name, args)
	}
	c.expect(api.WriteFileTool, `{"path":"x","content":"","contentBase64":"AP8="}`, `{"bytesWritten":2}`)
	c.expect(api.WriteFileTool, `{"path":"x","content":"abc","contentBase64":""}`, `{"bytesWritten":3}`)
}

func TestAWriteReachesEveryHardLink(t *testing.T) {
	c := newComputer(t)
	c.put("a", "old")
	require.NoError(t, os.Link(c.at("a"), c.at("b")))
	c.expect(api.WriteFileTool, `{"path":"a","content":"new"}`, `{"bytesWritten":3}`)
	assert.Equal(t, "new", c.content("b"))
}

func TestNothingOutsideOrProtectedIsReached(t *testing.T) {
	c := newComputer(t)
	for link, target := range map[string]string{
		"out": c.outside, "dangling": filepath.Join(c.outside, "new"), "inner": "state/deep", "rules": "policy.toml", "future": "absent.toml", "loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, c.at(link)))
	}
	require.NoError(t, os.Link(c.at("policy.toml"), c.at("hard")))
	for _, path := range []string{
		"..", "../" + filepath.Base(c.outside) + "/token", c.outside, c.root + "x/file", "out", "out/token", "out/new", "dangling", "dangling/new",
		"state", "state/deep/token", "state/new", "x/../state/deep", "inner/token", "policy.toml", "rules", "absent.toml", "future", "hard", "loop",
	} {
		for name, more := range otherArgs {
			result, _ := c.call(name, fmt.Sprintf(`{"path":%q%s}`, path, more))
			assert.Equal(t, tool.NotStarted, result.Ending, "%s %s: %s", name, path, result.Message)
		}
	}
	assert.Empty(t, c.search(api.SearchFilesArgs{Pattern: "secret"}).Matches)
	assert.NoFileExists(t, filepath.Join(c.outside, "new"))
}

func TestBadCallsSayWhy(t *testing.T) {
	c := newComputer(t)
	require.NoError(t, syscall.Mkfifo(c.at("pipe"), 0o600))
	require.NoError(t, os.WriteFile(c.at("locked"), nil, 0o400))
	c.put("binary", "a\x00")
	for _, bad := range [][3]string{
		{api.ReadFileTool, `{"path":"missing"}`, "no such file"},
		{api.ReadFileTool, `{"path":"pipe"}`, "not a regular file"},
		{api.ReadFileTool, `{"path":"x","offset":-1}`, "negative"},
		{api.WriteFileTool, `{"path":"x"}`, "either content"},
		{api.WriteFileTool, `{"path":"x","Content":""}`, "Content"},
		{api.WriteFileTool, `{"path":".","content":""}`, "not a regular file"},
		{api.WriteFileTool, `{"path":"~/x","content":""}`, "~ is not expanded"},
		{api.ListFilesTool, `{"pattern":"["}`, "not a glob"},
		{api.SearchFilesTool, `{"pattern":"("}`, "regular expression"},
		{api.ReadFileTool, `{"path":"x","line":2,"offset":1}`, "not both"},
		{api.ReadFileTool, `{"path":7}`, `send {"path": string, "line"?: integer,`},
		{api.WriteFileTool, `{"path":"x","content":"a","contentBase64":"YQ=="}`, "either content"},
		{api.WriteFileTool, `{"path":"locked","content":""}`, "read-only"},
		{api.EditFileTool, `{"path":"x","edits":[]}`, "give a path, and edits"},
		{api.EditFileTool, `{"path":"x","edits":[{"old":"a"}]}`, "and a new"},
		{api.EditFileTool, `{"path":"x/y","edits":[{"old":"a","new":""}]}`, "no such file"},
		{api.ListFilesTool, `{"pattern":"/etc/*"}`, "starts at path"},
		{api.SearchFilesTool, `{"pattern":"a","context":101}`, "from 0 to 100"},
		{api.SearchFilesTool, `{"pattern":"a","glob":"{a,}{a,}{a,}{a,}{a,}"}`, "4 pairs of braces"},
		{api.SearchFilesTool, `{"pattern":"a","path":"binary"}`, "not a text file"},
	} {
		c.expectError(bad[0], bad[1], bad[2])
	}
}
