//go:build unix

package files_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/files"
	"github.com/onceward/onceward/desktop/policy"
)

func (c computer) search(args api.SearchFilesArgs) api.SearchFilesData {
	c.Helper()
	return succeed[api.SearchFilesData](c, api.SearchFilesTool, args)
}

func (c computer) searched(args api.SearchFilesArgs) (paths []string) {
	c.Helper()
	args.Pattern = "needle"
	for _, match := range c.search(args).Matches {
		paths = append(paths, match.Path)
	}
	return paths
}

func (c computer) names(args api.ListFilesArgs) (names []string) {
	c.Helper()
	for _, entry := range succeed[api.ListFilesData](c, api.ListFilesTool, args).Entries {
		names = append(names, entry.Name)
	}
	return names
}

func (c computer) plant(paths ...string) {
	for _, path := range paths {
		c.put(path, "needle")
	}
}

func TestGlobs(t *testing.T) {
	c := newComputer(t)
	c.plant("a.py", "b.go", "src/c.py", "src/deep/d.py", "src/e.md", ".git/f.py")
	for pattern, want := range map[string]string{
		"*.py": "a.py", "**/*.py": "a.py src/c.py src/deep/d.py", "./src/*.{py,md}": "src/c.py src/e.md",
		"*/*/*.py": "src/deep/d.py", "src/*/": "src/deep", "src/deep/**/*": "src/deep/d.py",
	} {
		assert.Equal(t, strings.Fields(want), c.names(api.ListFilesArgs{Pattern: pattern}), pattern)
	}
	for glob, want := range map[string]string{
		"*.py": "a.py src/c.py src/deep/d.py", "src/*.py": "src/c.py", "src/deep/": "src/deep/d.py",
		"!*.py": "b.go src/e.md", "!src/**": "a.py b.go", "!deep": "a.py b.go src/c.py src/e.md",
	} {
		assert.Equal(t, strings.Fields(want), c.searched(api.SearchFilesArgs{Glob: glob}), glob)
	}
}

func TestWhatGitIgnoresIsSkippedAndNamed(t *testing.T) {
	c := newComputer(t)
	c.put("p/.gitignore", "\ufeffnode_modules/\r\n*.log\r\n/top\r\nbuild\r\n")
	c.put("p/.git/info/exclude", "mine\n")
	c.put("p/src/.gitignore", "!kept.log\n!build\n")
	c.put("p/vendored/.git", "gitdir: elsewhere")
	c.plant("p/node_modules/x/i.js", "p/top", "p/mine", "p/src/top", "p/src/a.log", "p/src/kept.log", "p/src/build/b", "p/vendored/own.log")

	kept := []string{"p/src/build/b", "p/src/kept.log", "p/src/top", "p/vendored/own.log"}
	assert.Equal(t, kept, c.searched(api.SearchFilesArgs{Path: "p"}))
	assert.Equal(t, []api.SkippedFiles{{Reason: api.SkipIgnored, Count: 4, Paths: []string{"p/mine", "p/node_modules/", "p/src/a.log", "p/top"}}},
		c.search(api.SearchFilesArgs{Path: "p", Pattern: "needle"}).Skipped)
	assert.Len(t, c.searched(api.SearchFilesArgs{Path: "p", IncludeIgnored: true}), 8)
	assert.Equal(t, kept[:3], c.searched(api.SearchFilesArgs{Path: "p/src"}), "the rules of the folders above hold")
	assert.Equal(t, []string{"p/node_modules/x/i.js"}, c.searched(api.SearchFilesArgs{Path: "p/node_modules"}), "what a call names is not ignored")
	c.expect(api.ListFilesTool, `{"path":"p","pattern":"**/*.js"}`, `{"entries":[],"truncated":false,"skipped":[{"reason":"ignored","count":1,"paths":["p/node_modules/"]}]}`)
	assert.Equal(t, []string{"node_modules/x/i.js"}, c.names(api.ListFilesArgs{Path: "p", Pattern: "**/*.js", IncludeIgnored: true}))

	c.tools = files.Tools(policy.Policy{Roots: []string{c.at("p/src")}}, nil)
	assert.Equal(t, []string{"build/b", "kept.log", "top"}, c.searched(api.SearchFilesArgs{}), "the repository may begin above the root")
}

func TestWhatThePolicyWouldAskAboutIsSkippedAndNamed(t *testing.T) {
	c := newComputer(t)
	c.plant("p/.env", "p/.env.example", "p/.ssh/id_ed25519")
	want := []api.SkippedFiles{{Reason: api.SkipPolicy, Count: 2, Paths: []string{"p/.env", "p/.ssh/"}}}
	for _, includeIgnored := range []bool{false, true} {
		found := c.search(api.SearchFilesArgs{Path: "p", Pattern: "needle", IncludeIgnored: includeIgnored})
		assert.Equal(t, api.SearchFilesData{Matches: []api.LineMatch{{Path: "p/.env.example", Line: 1, Text: "needle"}}, Skipped: want}, found)
	}
	listed := succeed[api.ListFilesData](c, api.ListFilesTool, api.ListFilesArgs{Path: "p", Pattern: "**"})
	assert.Equal(t, want, listed.Skipped)
	assert.Len(t, listed.Entries, 1)
	assert.Equal(t, []string{"p/.env"}, c.searched(api.SearchFilesArgs{Path: "p/.env"}), "the call itself was judged")
}

func TestSearchOptions(t *testing.T) {
	c := newComputer(t)
	c.put("f", "1\nHit\n3\n4\n5\nhit\n7\nHIT\n")
	c.expect(api.SearchFilesTool, `{"path":"f","pattern":"hit","ignoreCase":true,"context":1,"limit":2}`, `{"truncated":true,"matches":[
		{"path":"f","line":2,"text":"Hit","before":["1"],"after":["3"]},{"path":"f","line":6,"text":"hit","before":["5"],"after":["7"]}]}`)
	c.expect(api.SearchFilesTool, `{"path":"f","pattern":"hit","limit":1}`, `{"truncated":false,"matches":[{"path":"f","line":6,"text":"hit"}]}`)

	c.put("d/wide", "hit\n"+strings.Repeat("-", 5<<20))
	c.expect(api.SearchFilesTool, `{"path":"d","pattern":"hit"}`, `{"truncated":false,"matches":[{"path":"d/wide","line":1,"text":"hit"}],
		"unread":1,"skipped":[{"reason":"unreadable","count":1,"paths":["d/wide"]}]}`)
}

func TestASearchOfManyFilesKeepsTheirOrderAndClosesThem(t *testing.T) {
	c := newComputer(t)
	var paths []string
	for i := range 600 {
		paths = append(paths, fmt.Sprintf("d%02d/f%03d", i/20, i))
	}
	c.plant(paths...)
	openFiles := func() int {
		entries, _ := os.ReadDir("/proc/self/fd") // which only Linux has
		return len(entries)
	}
	runtime.GC()
	before := openFiles()
	for _, limit := range []int{1, 32, 33, 500} {
		require.Equal(t, paths[:limit], c.searched(api.SearchFilesArgs{Limit: limit}))
	}
	assert.LessOrEqual(t, openFiles(), before)
	found := c.search(api.SearchFilesArgs{Pattern: "needle", Limit: 9999})
	assert.True(t, found.Truncated)
	assert.Len(t, found.Matches, 500)
}
