package policy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

func TestOnlyAllowingTheWholeTerminalSparesInputTheQuestion(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       policy.Verdict
	}{
		{`commands.allow = ["ls"]`, "ls", policy.Ask},
		{`tools.terminal = "allow"`, "ls", policy.Allow},
		{"tools.terminal = \"allow\"\ncommands.deny = [\"rm\"]", "r", policy.Ask},
		{"tools.terminal = \"allow\"\ncommands.deny = [\"rm\"]", "rm x", policy.Deny},
	} {
		path := filepath.Join(t.TempDir(), "policy.toml")
		require.NoError(t, os.WriteFile(path, []byte(c.file), 0o600))
		rules, err := policy.Load(path)
		require.NoError(t, err)
		args := api.JSON(`{"operation":"input","args":{"call":"t.1","text":"` + c.text + `\n"}}`)
		assert.Equal(t, c.want, rules.Judge(tool.Tool{Name: onceward.TerminalTool}, args).Verdict, c)
	}
}
