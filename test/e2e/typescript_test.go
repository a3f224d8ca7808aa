package e2e_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

func TestTheTypeScriptBackendCompilesAgainstTheDocumentAndRuns(t *testing.T) {
	t.Parallel()
	node, npm := need.Program(t, "node"), need.Program(t, "npm")
	s := e2e.Serve(t)
	s.Desktop("ada", "--allow", "terminal")
	key := strings.TrimSpace(s.Output("keys", "create", "--role", "backend"))

	dir := t.TempDir()
	for _, name := range []string{"package.json", "package-lock.json", "tsconfig.json", "backend.ts"} {
		text, err := os.ReadFile(filepath.Join(e2e.Root(t), "examples", "typescript", name))
		require.NoError(t, err)
		require.NotContains(t, string(text), `"resolved"`, "the lock file must name no registry")
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/openapi.json", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	document, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "openapi.json"), document, 0o600))

	tool(t, dir, npm, "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
	tool(t, dir, npm, "run", "build")
	backend := func(command string) e2e.Command {
		return e2e.Command{
			Program: node, Dir: dir, Args: []string{"dist/backend.js", "ada", command},
			Env: []string{"ONCEWARD_SERVER=" + s.URL, "ONCEWARD_KEY=" + key},
		}
	}
	restore := backUp(t, s)
	result := backend("echo $((6*7))").Run(t)
	assert.Zero(t, result.Code)
	assert.Contains(t, result.Stdout, `"stdout": "42\n"`)

	gate := e2e.NewGate(t)
	lost := backend(gate.Command()).Start(t)
	gate.Reached()
	restore()
	assert.Contains(t, lost.Wait().Stdout, `"outcome": "outcome_unknown"`)
}
