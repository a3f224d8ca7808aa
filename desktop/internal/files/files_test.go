//go:build unix

package files_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/files"
	"github.com/onceward/onceward/desktop/tool"
)

// computer has a root that holds a state folder and a policy file, and a folder outside it.
type computer struct {
	*testing.T
	root, outside string
	tools         tool.Set
}

func newComputer(t *testing.T) computer {
	c := computer{T: t, root: t.TempDir(), outside: t.TempDir()}
	c.put("state/deep/token", "secret")
	c.put("policy.toml", "secret")
	require.NoError(t, os.WriteFile(filepath.Join(c.outside, "token"), []byte("secret"), 0o600))
	c.tools = files.New([]string{c.root}, []string{c.at("state"), c.at("policy.toml"), c.at("absent.toml")})
	return c
}

func (c computer) at(name string) string { return filepath.Join(c.root, name) }

func (c computer) put(name, content string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(c.at(name)), 0o700))
	require.NoError(c, os.WriteFile(c.at(name), []byte(content), 0o600))
}

func (c computer) call(name, args string) (tool.Result, string) {
	for _, t := range c.tools {
		if t.Name == name {
			require.NoError(c, api.CheckArgs(t.InputSchema))
			target, _ := t.Target(api.JSON(args))
			result := t.Run(c.Context(), tool.Call{Args: api.JSON(args), Target: target})
			data, err := api.Marshal(result.Data)
			require.NoError(c, err)
			return result, string(data)
		}
	}
	panic(name)
}

func (c computer) expect(name, args, want string) {
	c.Helper()
	result, data := c.call(name, args)
	require.Equal(c, tool.Succeeded, result.Ending, result.Message)
	assert.JSONEq(c, want, data)
}

func TestWriteReadListAndSearch(t *testing.T) {
	c := newComputer(t)
	c.expect(files.WriteTool, `{"path":"a/b/text","content":"one\r\nt€o\n"}`, `{"bytesWritten":11}`)
	c.expect(files.WriteTool, `{"path":"a/bytes","contentBase64":"AP8="}`, `{"bytesWritten":2}`)
	c.expect(files.WriteTool, `{"path":"a/empty","content":""}`, `{"bytesWritten":0}`)
	require.NoError(t, os.Symlink(c.at("a/b"), c.at("a/link")))

	c.expect(files.ReadTool, `{"path":"a/link/text"}`, `{"content":"one\r\nt€o\n","size":11,"truncated":false}`)
	c.expect(files.ReadTool, `{"path":"a/b/text","offset":5,"limit":3}`, `{"content":"t","size":11,"truncated":true,"nextOffset":6}`)
	c.expect(files.ReadTool, `{"path":"a/b/text","offset":99}`, `{"content":"","size":11,"truncated":false}`)
	c.expect(files.ReadTool, fmt.Sprintf(`{"path":%q}`, c.at("a/bytes")), `{"contentBase64":"AP8=","size":2,"truncated":false}`)
	c.expect(files.ListTool, `{"path":"a"}`, `{"truncated":false,"entries":[{"name":"b","type":"directory"},
		{"name":"bytes","type":"file","size":2},{"name":"empty","type":"file","size":0},{"name":"link","type":"link"}]}`)
	c.expect(files.ListTool, `{"pattern":"s*"}`, `{"truncated":false,"entries":[{"name":"state","type":"directory"}]}`)
	c.expect(files.SearchTool, `{"pattern":"^one$|secret"}`, `{"truncated":false,"matches":[{"path":"a/b/text","line":1,"text":"one"}]}`)
}

func TestALargeFolderIsReadInBatches(t *testing.T) {
	const size = 11_000
	c := newComputer(t)
	c.put("big/00000", "text")
	for i := 1; i < size; i++ {
		require.NoError(t, os.Link(c.at("big/00000"), c.at(fmt.Sprintf("big/%05d", i))))
	}
	_, data := c.call(files.ListTool, `{"path":"big"}`)
	assert.Equal(t, 5000, strings.Count(data, `"name"`))
	assert.True(t, strings.HasSuffix(data, `{"name":"04999","type":"file","size":4}],"truncated":true}`), "the first names, in order")
	for i := 0; i < size; i += 1000 {
		name := fmt.Sprintf("big/%05d", i)
		require.NoError(t, os.Remove(c.at(name)))
		c.put(name, "needle")
	}
	_, data = c.call(files.SearchTool, `{"path":"big","pattern":"needle"}`)
	assert.Equal(t, size/1000, strings.Count(data, "needle"))

	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, each := range c.tools {
		if each.Name == files.ListTool || each.Name == files.SearchTool {
			allocations := testing.AllocsPerRun(1, func() {
				assert.Equal(t, tool.CutShort, each.Run(stopped, tool.Call{Args: api.JSON(`{"path":"big","pattern":"x"}`), Target: tool.Target{Path: c.at("big")}}).Ending)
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

	c.expect(files.WriteTool, `{"path":"dir/script","content":"newer"}`, `{"bytesWritten":5}`)
	old, _ := reader.Stat()
	assert.EqualValues(t, 3, old.Size(), "a reader of the old file sees it untouched")
	info, _ := os.Stat(c.at("dir/script"))
	assert.Equal(t, os.FileMode(0o750), info.Mode())
	c.expect(files.ListTool, `{"path":"dir"}`, `{"truncated":false,"entries":[{"name":"script","type":"file","size":5}]}`)
}

func TestNothingOutsideOrProtectedIsReached(t *testing.T) {
	c := newComputer(t)
	for link, target := range map[string]string{
		"out": c.outside, "dangling": filepath.Join(c.outside, "new"), "inner": "state/deep", "rules": "policy.toml", "future": "absent.toml",
	} {
		require.NoError(t, os.Symlink(target, c.at(link)))
	}
	require.NoError(t, os.Link(c.at("policy.toml"), c.at("hard")))
	for _, path := range []string{
		"..", "../" + filepath.Base(c.outside) + "/token", c.outside, c.root + "x/file", "out", "out/token", "out/new", "dangling", "dangling/new",
		"state", "state/deep/token", "state/new", "x/../state/deep", "inner/token", "policy.toml", "rules", "absent.toml", "future", "hard",
	} {
		for name, more := range map[string]string{files.ReadTool: "", files.ListTool: "", files.WriteTool: `,"content":"x"`, files.SearchTool: `,"pattern":"."`} {
			result, _ := c.call(name, fmt.Sprintf(`{"path":%q%s}`, path, more))
			assert.Equal(t, tool.NotStarted, result.Ending, "%s %s: %s", name, path, result.Message)
		}
	}
	c.expect(files.SearchTool, `{"pattern":"secret"}`, `{"truncated":false,"matches":[]}`)
	assert.NoFileExists(t, filepath.Join(c.outside, "new"))
}

func TestBadCallsSayWhy(t *testing.T) {
	c := newComputer(t)
	require.NoError(t, syscall.Mkfifo(c.at("pipe"), 0o600))
	for _, bad := range [][3]string{
		{files.ReadTool, `{"path":"missing"}`, "no such file"},
		{files.ReadTool, `{"path":"pipe"}`, "not a regular file"},
		{files.ReadTool, `{"path":"x","offset":-1}`, "negative"},
		{files.WriteTool, `{"path":"x"}`, "either content"},
		{files.WriteTool, `{"path":"x","Content":""}`, "Content"},
		{files.WriteTool, `{"path":".","content":""}`, "not a regular file"},
		{files.WriteTool, `{"path":"~/x","content":""}`, "~ is not expanded"},
		{files.ListTool, `{"pattern":"["}`, "not a glob"},
		{files.SearchTool, `{"pattern":"("}`, "regular expression"},
	} {
		result, _ := c.call(bad[0], bad[1])
		assert.NotEqual(t, tool.Succeeded, result.Ending, bad)
		assert.Contains(t, result.Message, bad[2])
	}
}
