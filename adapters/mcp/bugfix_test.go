package mcp_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/servertest"
)

// newProject makes a Python project whose median is wrong, deep in a long file, with a git history and ignored copies.
func newProject(t *testing.T) (root string) {
	root = t.TempDir()
	var source, tests strings.Builder
	tests.WriteString("import unittest\nfrom shop import stats\n\n\nclass Stats(unittest.TestCase):\n" +
		"    def test_median_of_an_even_count(self):\n        self.assertEqual(stats.median([4, 1, 3, 2]), 2.5)\n")
	for i := range 900 {
		fmt.Fprintf(&source, "def tier_%d(price):\n    \"\"\"Return the price after the discount of tier %[1]d.\"\"\"\n    return price - %[1]d\n\n\n", i)
		if i%20 == 0 {
			fmt.Fprintf(&tests, "\n    def test_tier_%d(self):\n        self.assertEqual(stats.tier_%[1]d(%[1]d), 0)\n", i)
		}
		if i == 600 {
			source.WriteString("def median(values):\n    ordered = sorted(values)\n    middle = len(ordered) // 2\n    if len(ordered) % 2:\n" +
				"        return ordered[middle]\n    return (ordered[middle] + ordered[middle + 1]) / 2\n\n\n")
		}
	}
	for name, content := range map[string]string{
		".gitignore": "venv/\n__pycache__/\n", "shop/__init__.py": "", "shop/stats.py": source.String(), "test_stats.py": tests.String(),
		"venv/lib/vendored.py": strings.Repeat("def median(values): pass\n", 600),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-qm", "Start"}} {
		output, err := exec.CommandContext(t.Context(), need.Program(t, "git"), append([]string{"-C", root}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return root
}

// run returns the arguments of a command, under a key of its own.
func run(command string) string {
	return fmt.Sprintf(`{"idempotencyKey":%q,"operation":"run","args":{"command":%q}}`, client.NewID(), command)
}

// The count takes the text and the structured content together, although a client shows the model only one of them.
func TestFixingABugTakesFewCallsAndTokens(t *testing.T) {
	need.Program(t, "python3")
	need.Program(t, "bwrap")
	s := servertest.Start(t)
	runDesktop(t, s, desktop.Options{Roots: []string{newProject(t)}})
	a, approvals := connect(t, s.URL, agentKey(t, s, "u")), approveAll(t, s)
	calls, characters := 0, 0
	step := func(tool, args string) string {
		r := a.call(tool, args)
		calls, characters = calls+1, characters+len(r.text)+len(r.structured)
		return r.text
	}

	require.Contains(t, step("list_local_files", `{"pattern":"**/*.py"}`), "shop/stats.py")
	require.Contains(t, step("terminal", run("python3 -B -m unittest")), "3.5 != 2.5")
	found := regexp.MustCompile(`(?m)^(.+)\n(\d+):def median`).FindStringSubmatch(step("search_local_files", `{"pattern":"def median"}`))
	require.NotNil(t, found)
	require.Contains(t, step("read_local_file", fmt.Sprintf(`{"path":%q,"line":%s,"lines":40}`, found[1], found[2])), "\n    return (ordered[middle] + ordered[middle + 1]) / 2\n")
	edit := fmt.Sprintf(`{"idempotencyKey":"e","path":%q,"edits":[{"old":"ordered[middle + 1]","new":"ordered[middle - 1]"}]}`, found[1])
	require.Contains(t, step("edit_local_file", edit), "\n+    return")
	require.Contains(t, step("terminal", run("python3 -B -m unittest")), "\nOK\n")
	require.Contains(t, step("terminal", run("git diff")), "+    return (ordered[middle] + ordered[middle - 1]) / 2")

	t.Logf("%d calls, %d tokens, %d approvals", calls, characters/4, approvals.Load())
	assert.LessOrEqual(t, calls, 10)
	assert.LessOrEqual(t, characters/4, 4000)
	assert.EqualValues(t, 1, approvals.Load())
}

func TestLargeResultsCostAPageAndImagesNoText(t *testing.T) {
	s, root := servertest.Start(t), t.TempDir()
	noise, encoded := image.NewGray(image.Rect(0, 0, 212, 212)), &bytes.Buffer{}
	must(rand.NewChaCha8([32]byte{}).Read(noise.Pix))
	require.NoError(t, png.Encode(encoded, noise))
	require.NoError(t, os.WriteFile(filepath.Join(root, "chart.png"), encoded.Bytes(), 0o600))
	runDesktop(t, s, desktop.Options{Roots: []string{root}, Allow: []string{"terminal"}})
	a := connect(t, s.URL, agentKey(t, s, "u"))

	chart := a.call("read_local_file", `{"path":"chart.png"}`)
	assert.Equal(t, encoded.Bytes(), chart.image)
	assert.Equal(t, "The call succeeded.", chart.text+chart.structured)

	empty := a.call("terminal", run("true"))
	assert.Equal(t, "The call succeeded. The command exited with code 0.", empty.text)

	long := a.call("terminal", run("seq 400000"))
	assert.Less(t, len(long.text), 32_000)
	assert.Empty(t, long.structured)
	gap := regexp.MustCompile(`(?s)\n1\n2\n.*lines (\d+) to .*page 2.*\n400000\n$`).FindStringSubmatch(long.text)
	require.NotNil(t, gap)
	second := a.call("wait_for_call", fmt.Sprintf(`{"call":%q,"page":2}`, long.Call))
	assert.True(t, strings.HasPrefix(second.text, gap[1]+"\n"))
	assert.Contains(t, a.call("wait_for_call", fmt.Sprintf(`{"call":%q,"page":999}`, long.Call)).text, "page must be from 1 to")

	overHTTP := must(s.Admin.Content(t.Context(), long.Call, 2, 0))
	assert.Equal(t, second.text[:10_000], (*overHTTP.Blocks[0].Text)[:10_000])
	t.Logf("tokens: an image %d, an empty success %d (structured %d), seq %d", len(chart.text)/4, len(empty.text)/4, len(empty.structured)/4, len(long.text)/4)
}
