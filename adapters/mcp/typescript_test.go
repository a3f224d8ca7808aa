package mcp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

func installNodeModules(t *testing.T) (node, dir string) {
	node, dir = need.Program(t, "node"), must(filepath.Abs("testdata/typescript"))
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "@modelcontextprotocol", "conformance")); err != nil {
		install := exec.CommandContext(t.Context(), need.Program(t, "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		install.Dir = dir
		output, err := install.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return node, dir
}

func TestTheTypeScriptSDKRunsACommandOnceOverHTTPAndStdio(t *testing.T) {
	node, dir := installNodeModules(t)
	s := e2e.Serve(t)
	desktop := s.Desktop("u", "--allow", "terminal")
	key := must(s.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "u"})).Secret

	result := e2e.Command{Program: node, Args: []string{"agent.js", e2e.Binary(t), s.URL}, Dir: dir, Env: []string{"AGENT_KEY=" + key}}.Run(t)
	require.Zero(t, result.Code, result.Stderr)
	assert.Equal(t, "ran\n", string(must(os.ReadFile(filepath.Join(desktop.Root, "effects")))))
	assert.Equal(t, "0\n1\n", string(must(os.ReadFile(filepath.Join(desktop.Root, "retried")))))
	assert.Contains(t, s.Run("mcp").Stderr, "give an agent key")
}
