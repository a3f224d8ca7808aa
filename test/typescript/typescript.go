// Package typescript installs the TypeScript SDK as its users do, for its tests and its benchmark.
package typescript

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

// Project is a folder outside the checkout that has the packed SDK, and the compiled forms of its
// tests (in dist/test), the manual's programs (in dist/manual) and the example (in chat).
type Project struct {
	Dir, Node string
	// Programs are those of the manual.
	Programs []Program
}

// Program is a block of TypeScript in the manual.
type Program struct {
	Name string
	// Prints is the comment after its console.log, if it has one: text that it must print.
	Prints string
}

var (
	block   = regexp.MustCompile("(?s)```ts\n(.*?)```")
	printed = regexp.MustCompile(`(?m)(?:console\.log|stdout\.write)\(.*\); // (.*)$`)
)

// Source returns the folder of the SDK, with its development packages installed.
func Source(t testing.TB) string {
	t.Helper()
	dir, npm := filepath.Join(e2e.Root(t), "sdk", "typescript"), need.Program(t, "npm")
	lock, err := os.Stat(filepath.Join(dir, "package-lock.json"))
	require.NoError(t, err)
	if installed, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json")); err != nil || installed.ModTime().Before(lock.ModTime()) {
		Run(t, dir, npm, "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
	}
	return dir
}

// Install packs the SDK, installs it in a new Project, and compiles all that uses it under strict rules.
func Install(t testing.TB) Project {
	t.Helper()
	p := Project{Dir: t.TempDir(), Node: need.Program(t, "node")}
	source, npm := Source(t), need.Program(t, "npm")
	Run(t, source, npm, "pack", "--pack-destination", p.Dir)
	archives, err := filepath.Glob(filepath.Join(p.Dir, "*.tgz"))
	require.NoError(t, err)
	p.write(t, "package.json", `{"private": true, "type": "module"}`)
	Run(t, p.Dir, npm, append([]string{"install", "--offline", "--no-audit", "--no-fund", "--legacy-peer-deps"}, archives...)...)
	for _, name := range []string{"ai", "zod", "@types"} { // linked, to spare a second download
		require.NoError(t, os.Symlink(filepath.Join(source, "node_modules", name), filepath.Join(p.Dir, "node_modules", name)))
	}

	p.copy(t, filepath.Join(source, "test"), "test")
	p.copy(t, filepath.Join(e2e.Root(t), "examples", "chat"), "chat")
	for _, page := range []string{"README.md", "docs/typescript.md"} {
		text, err := os.ReadFile(filepath.Join(e2e.Root(t), page))
		require.NoError(t, err)
		for i, match := range block.FindAllStringSubmatch(string(text), -1) {
			program := Program{Name: fmt.Sprintf("%s-%d", strings.TrimSuffix(filepath.Base(page), ".md"), i+1)}
			if comment := printed.FindStringSubmatch(match[1]); comment != nil {
				program.Prints = comment[1]
			}
			p.write(t, "manual/"+program.Name+".ts", match[1])
			p.Programs = append(p.Programs, program)
		}
	}
	p.write(t, "tsconfig.json", `{"extends": "./chat/tsconfig.json", "include": ["test", "manual", "chat/*.ts", "chat/*.js"],
		"compilerOptions": {"rootDir": ".", "outDir": "dist"}}`)
	Run(t, p.Dir, p.Node, filepath.Join(source, "node_modules", "typescript", "bin", "tsc"))
	require.NoError(t, os.Rename(filepath.Join(p.Dir, "dist", "chat"), filepath.Join(p.Dir, "chat", "dist")))
	return p
}

// Command returns a run of Node that finds the binary on PATH and as ONCEWARD_BINARY, and keeps its temporary files with the test's.
func (p Project) Command(t testing.TB, args ...string) e2e.Command {
	t.Helper()
	path := filepath.Dir(e2e.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	return e2e.Command{Program: p.Node, Args: args, Dir: p.Dir, Env: []string{"ONCEWARD_BINARY=" + e2e.Binary(t), "PATH=" + path, "TMPDIR=" + t.TempDir()}}
}

// Run runs a tool with the developer's own settings, and requires that it succeeds.
func Run(t testing.TB, dir, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s %q:\n%s", program, args, output)
}

// copy copies the files of a folder, and not its folders.
func (p Project) copy(t testing.TB, from, to string) {
	entries, err := os.ReadDir(from)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			text, err := os.ReadFile(filepath.Join(from, entry.Name()))
			require.NoError(t, err)
			p.write(t, filepath.Join(to, entry.Name()), string(text))
		}
	}
}

func (p Project) write(t testing.TB, name, text string) {
	path := filepath.Join(p.Dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}
