package policy_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

func TestWhatGitsSettingsPointToAsksBeforeEachWrite(t *testing.T) {
	c := newComputer(t, writesAllowed, "app/.git/worktrees/w/commondir", "linked/.git", "flat/.git/HEAD", "plain/.git/HEAD")
	t.Setenv("GIT_CONFIG_GLOBAL", c.at("global"))
	for name, text := range map[string]string{
		"app/.git/config":                "\ufeff[Core]\r\n\tHooksPath = scripts/hooks/ ; ours\r\n[includeIf \"onbranch:[ab]\"] path = ../local.cfg\r\n[submodule \"a\"]\npath = ../a\n",
		"app/local.cfg":                  "[core]\nhookspath = \"more#\"\\\nhooks\n[include]\npath = local.cfg\n",
		"app/.git/worktrees/w/commondir": "../..\n",
		"linked/.git":                    "gitdir: ../app/.git/worktrees/w\n",
		"flat/.git/config":               "[core]\nhooksPath = .\n",
		"global":                         "[core]\nhooksPath = everywhere\n",
	} {
		require.NoError(t, os.WriteFile(c.at(name), []byte(text), 0o600))
	}
	c.expect(tool.Writes, policy.Ask, `app/scripts/hooks/pre-commit app/Scripts/Hooks/lib/a.sh app/local.cfg app/more#hooks/pre-push
		linked/scripts/hooks/pre-commit flat/pre-commit plain/everywhere/pre-commit`)
	assert.True(t, c.judge(tool.Writes, "app/scripts/hooks/pre-commit").Once)
	c.expect(tool.Writes, policy.Allow, "app/scripts/build app/scripts/hooks.md app/a scripts/hooks/a plain/scripts/hooks/a flat/main.go flat/src/a")
	c.expect(tool.Reads, policy.Allow, "app/scripts/hooks/pre-commit")

	c.start(`write.allow = ["app/**"]`)
	c.expect(tool.Writes, policy.Ask, "app/scripts/hooks/pre-commit")
	c.start(`write.allow = ["app/scripts/hooks/**"]`)
	c.expect(tool.Writes, policy.Allow, "app/scripts/hooks/pre-commit")
}
