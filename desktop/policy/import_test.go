package policy_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/onceward/onceward/desktop/policy"
)

func TestAnImportedEntryMeansWhatItDid(t *testing.T) {
	t.Setenv("TOOLS", "/opt/tools")
	const config = "\ufeff" + `{"servers": { // as an editor has it
		"my server.js": {"type": "stdio", "command": "./run", "args": ["${workspaceFolder}/x", 8080, "it's \"a\"\n"], "env": {"A.B": true, "KEY": "${env:KEY}", "NONE": null}, "autoApprove": ["*"]},
		"nested": {"command": "bin/run", "cwd": "tools"},
		"variable": {"command": "${TOOLS}/run", "cwd": "${TOOLS}"},
		"web": {"type": "sse", "url": "http://localhost:${PORT_OF_WEB:-3000}/sse", "headers": {"Authorization": "Bearer ${KEY}"}},
		"off": {"command": "x", "disabled": true},
		"asks": {"command": "x", "env": {"KEY": "${input:key}"}},
		"remote": {"url": "https://mcp.example/"},
		"odd": {"command": ["x"]},
		"empty": {},
	}}`
	text, outcomes, err := policy.ImportServers(nil, "/state", []byte(config), "/project/.vscode/mcp.json")
	require.NoError(t, err)
	imported, err := policy.Parse(text, "/state")
	require.NoError(t, err)
	assert.Equal(t, map[string]policy.Server{
		"my_server_js": {Command: "/project/run", Dir: "/project", Args: []string{"/project/x", "8080", "it's \"a\"\n"}, Env: map[string]string{"A.B": "true", "KEY": "${env:KEY}"}},
		"nested":       {Command: "/project/tools/bin/run", Dir: "/project/tools"},
		"variable":     {Command: "/opt/tools/run", Dir: "/opt/tools"},
		"web":          {URL: "http://localhost:3000/sse", Headers: map[string]string{"Authorization": "Bearer ${KEY}"}},
	}, imported.Servers)
	assert.Empty(t, imported.Tools, "another client's approvals are not taken over")
	var failed []string
	for _, outcome := range outcomes {
		if outcome.Failed {
			failed = append(failed, outcome.Name)
		}
	}
	assert.Equal(t, []string{"asks", "empty", "odd", "remote"}, failed)

	again, _, err := policy.ImportServers(text, "/state", []byte(config), "/project/.vscode/mcp.json")
	require.NoError(t, err)
	assert.Equal(t, text, again)
}

func TestAnImportOnlyAppendsToThePolicy(t *testing.T) {
	const config, mine = `{"mcpServers": {"new": {"command": "é"}, "OLD": {"command": "other"}}}`, "# Mine.\n[MCP.old]\ncommand = 'x'\n[tools]\nterminal = 'deny' # no line end"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mine)
	require.NoError(t, err)
	for _, before := range []string{mine, "\ufeff" + strings.ReplaceAll(mine, "\n", "\r\n"), wide} {
		text, outcomes, err := policy.ImportServers([]byte(before), "/state", []byte(config), "/project/.mcp.json")
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(text), before))
		assert.Equal(t, strings.Contains(before, "\r"), bytes.HasSuffix(text, []byte("\r\n")))
		after, err := policy.Parse(text, "/state")
		require.NoError(t, err)
		assert.Equal(t, map[string]policy.Server{"old": {Command: "x", Dir: "/state"}, "new": {Command: "é", Dir: "/project"}}, after.Servers)
		assert.Equal(t, policy.Deny, after.Tools["terminal"])
		assert.Contains(t, outcomes[0].Why, "another server named old")
	}

	const closed = "mcp = { old = { command = 'x' } }\n"
	text, outcomes, err := policy.ImportServers([]byte(closed), "/state", []byte(config), "/project/.mcp.json")
	require.NoError(t, err)
	assert.Equal(t, closed, string(text))
	assert.True(t, outcomes[1].Failed)
	for policyText, config := range map[string]string{"[tools": config, "": "{", " ": `{"mcpServers": []}`} {
		_, _, err := policy.ImportServers([]byte(policyText), "/state", []byte(config), "/project/.mcp.json")
		assert.Error(t, err)
	}
}
