//go:build unix

package terminal_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/need"
)

func needs(t *testing.T, program string) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs " + program)
	}
	need.Program(t, program)
}

func TestCommandsAreBash(t *testing.T) {
	needs(t, "bash")
	root := t.TempDir()
	ending, _ := run(t.Context(), root, "mkdir -p app/{src,docs}; false &> log")
	assert.Equal(t, tool.Failed, ending)
	assert.DirExists(t, filepath.Join(root, "app", "docs"))
}

func TestTheDescriptionNamesTheShellThatRunsTheSystemAndTheRoots(t *testing.T) {
	roots := []string{t.TempDir(), t.TempDir()}
	shell := terminal.New("/bin/sh", roots, nil)
	for _, fact := range []string{" sh ", map[string]string{"linux": "Linux", "darwin": "macOS"}[runtime.GOOS], roots[0], roots[1]} {
		assert.Contains(t, shell.Description, fact)
	}
	assert.Equal(t, "/bin/sh\n", shell.Run(t.Context(), tool.Call{Args: argsOf("echo $0")}).Data.(api.TerminalResult).Stdout)
}

func TestNothingWaitsForAnEditorAPagerOrAPassword(t *testing.T) {
	needs(t, "git")
	root := t.TempDir()
	person := filepath.Join(root, "person")
	require.NoError(t, os.WriteFile(person, []byte("#!/bin/sh\ntouch '"+root+"/waited'\n"), 0o700))
	t.Setenv("HOME", root)
	for _, name := range []string{"EDITOR", "VISUAL", "GIT_EDITOR", "KUBE_EDITOR", "PAGER", "MANPAGER", "GPG_TTY"} {
		t.Setenv(name, person)
	}
	_, data := run(t.Context(), root, `git init -q; git config user.name a; git config user.email a@example.com
		for key in core.editor sequence.editor core.pager; do git config $key "$PWD/person"; done
		git commit -q --allow-empty -m kept && git commit -q --allow-empty --amend && git rebase -qi --root && git log --format=%s
		git var GIT_PAGER; env | grep person
		printf 'protocol=https\nhost=example.com\n' | GIT_ASKPASS= SSH_ASKPASS= git -c credential.helper= credential fill`)
	assert.Equal(t, "kept\ncat\n", data.Stdout)
	assert.Contains(t, data.Stderr, "terminal prompts disabled")
	assert.NoFileExists(t, filepath.Join(root, "waited"))
}

func TestAnOptionalArgumentMayBeNull(t *testing.T) {
	const args = `{"operation":"run","args":{"command":"true","cwd":null}}`
	shell := newTool(t.TempDir())
	var schema jsonschema.Schema
	var value any
	require.NoError(t, api.Unmarshal(shell.InputSchema, &schema))
	require.NoError(t, api.Unmarshal([]byte(args), &value))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	require.NoError(t, resolved.Validate(value))
	assert.Equal(t, tool.Succeeded, shell.Run(t.Context(), tool.Call{Args: api.JSON(args)}).Ending)
}

func TestAWrongArgumentIsAnsweredWithTheRightShape(t *testing.T) {
	for _, args := range []string{`{}`, `{"command":"ls"}`, `{"operation":"run","args":"ls"}`, `{"operation":"run","args":{"command":["ls"]}}`} {
		err := newTool(t.TempDir()).Check(api.JSON(args))
		require.Error(t, err, args)
		assert.Regexp(t, `\{"?operation.*args.*command.*cwd`, err.Error())
		assert.NotRegexp(t, `Go |api\.|struct`, err.Error())
	}
}
