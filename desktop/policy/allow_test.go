//go:build unix

package policy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/desktop/policy"
)

func TestALineOfAllowedCommandsRuns(t *testing.T) {
	c := newComputer(t, `commands.allow = ["ls *", "head *", "cd *", "export *", "printf *"]`, "src/lib/a", "../other/a", "out -> ../other")
	t.Setenv("CDPATH", "")
	expect(t, c.policy, policy.Allow, "ls -a | head -1", "ls -a && ls -l", "ls || ls; ls\nls", "ls 2>&1", "ls 2>/dev/null", "ls >/dev/null 2>&1 </dev/null",
		"ls >&2", "cd src && ls", "cd src && cd lib && ls", "printf '%s\\n' a | head")
	expect(t, c.policy, policy.Ask, "ls | sh", "ls && id", "ls > notes", "ls 2>>notes", "ls >&notes", "ls >&3", "ls 12>/dev/null", "ls >/dev/null/../x",
		"ls </dev/tcp/host/80", "ls & ls", "ls | (ls)", "ls && ! ls", "ls; A=1 ls", "ls | head $A", ">/dev/null",
		"cd .. && ls", "cd out && ls", "cd / ; ls", "cd; ls", "cd - && ls", "cd a; cd a; cd a; cd a; ls",
		"export PATH=. && ls", "printf -v PATH . && ls", "printf %n PATH; ls", "ls"+strings.Repeat(" a", 1000))
	t.Setenv("CDPATH", c.home)
	expect(t, c.policy, policy.Ask, "cd other && ls")
}

func TestAnAllowRuleDoesNotCoverAGuardedArgument(t *testing.T) {
	const allow = `commands.allow = ["cat *", "grep *", "git *", "tee *", "cd *", "ls"]` + "\n"
	c := newComputer(t, allow+"read.deny = ['private']", ".env", ".env.example", ".bashrc", "link -> .env", "private/a",
		".git/config", ".git/hooks/a", "hooks -> .git/hooks", "../.ssh/id")
	expect(t, c.policy, policy.Ask, "cat .env", "cat ./link", "ls && cat '.env'", "cat private/a", "cat ../.ssh/id", "cat "+c.home+"/.ssh/id",
		"cat hooks/../config", "cd .git && cat config", "grep -f.env a", "grep --file=.env a", "git show HEAD:.env",
		"ls | tee .zshrc", "tee hooks/pre-commit", "tee hooks/../new")
	expect(t, c.policy, policy.Allow, "cat .env.example", "cat .bashrc", "grep -r process.env .", "tee notes",
		"git diff HEAD", "git diff HEAD~1", "git show HEAD:main.go", "git add ./...")
	assert.Contains(t, ruling(c.policy, "cat .env", "").Why, ".env may hold a secret")

	c.start(allow + "read.allow = ['.env']")
	expect(t, c.policy, policy.Allow, "cat .env")
}

func TestARememberedCommandIsBoundToItsRealFolder(t *testing.T) {
	c := newComputer(t, "", "a/f", "b/f", "link -> a")
	scope := func(root, cwd string) string {
		return ruling(policy.Policy{Roots: []string{c.at(root)}}, "pwd; rm -r out", cwd).Scope
	}
	assert.NotEqual(t, scope("a", ""), scope("b", ""))
	assert.Equal(t, scope("a", ""), scope(".", "link"))
	require.NoError(t, os.Remove(c.at("link")))
	c.create("link -> b")
	assert.NotEqual(t, scope("a", ""), scope(".", "link"))
	assert.Equal(t, "this command in "+c.at("b"), ruling(c.policy, "ls", "link").Covers)
}

// Whenever the rules allow a line, a real shell must start only allowed commands for it, and write no file.
func TestAnAllowedLineRunsOnlyAllowedCommands(t *testing.T) {
	if testing.Short() {
		t.Skip("runs bash and sh")
	}
	for _, name := range []string{"bash", "sh"} {
		t.Run(name, func(t *testing.T) {
			shell, err := exec.LookPath(name)
			require.NoError(t, err)
			c := newComputer(t, fmt.Sprintf(`shell = %q`+"\n"+`commands.allow = ["any *", "just so"]`, shell))
			programs := t.TempDir()
			log := filepath.Join(programs, "log")
			for _, program := range []string{"any", "just", "evil"} {
				script := fmt.Sprintf("#!/bin/sh\n[ %s = any ] || [ \"%[1]s $# $1\" = 'just 1 so' ] || echo %[1]s \"$@\" >>'%s'\n", program, log)
				require.NoError(t, os.WriteFile(filepath.Join(programs, program), []byte(script), 0o700))
			}
			var allowed int
			rapid.Check(t, func(t *rapid.T) {
				for range 8 {
					line := drawLine(t)
					if judge(c.policy, line, "") != policy.Allow {
						continue
					}
					allowed++
					run := exec.Command(shell, "-c", line)
					run.Dir, run.Env = c.root, []string{"PATH=" + programs}
					said, _ := run.CombinedOutput() // the programs are silent, so any output is the shell's complaint
					require.Empty(t, string(said), "%q", line)
					require.NoFileExists(t, log, "%q", line)
					written, err := os.ReadDir(c.root)
					require.NoError(t, err)
					require.Empty(t, written, "%q", line)
				}
			})
			assert.Greater(t, allowed, 20)
		})
	}
}

// drawLine returns a line that the rules allow, with up to three pieces of syntax put in anywhere.
func drawLine(t *rapid.T) string {
	commands := rapid.SampledFrom([]string{"any", "any evil", "any 'a; evil'", `any "a | evil" b`, `any \; evil`, "just so"})
	redirects := rapid.SampledFrom([]string{"", "", " 2>&1", " >/dev/null", " 2>/dev/null", " </dev/null", " >&2"})
	joins := rapid.SampledFrom([]string{" | ", "&&", " || ", "; ", "\n"})
	noise := rapid.SampledFrom(append(strings.Split("'\"\\ $`;&|<>(){}*~#=!\t\n\r123-", ""), " evil", "evil ", "''", `""`, "\\\n", "$(evil)", ">f", "&>", "|&", "<<"))
	line := commands.Draw(t, "command") + redirects.Draw(t, "redirect")
	for range rapid.IntRange(0, 2).Draw(t, "more") {
		line += joins.Draw(t, "join") + commands.Draw(t, "command") + redirects.Draw(t, "redirect")
	}
	for _, piece := range rapid.SliceOfN(noise, 0, 3).Draw(t, "noise") {
		at := rapid.IntRange(0, len(line)).Draw(t, "at")
		line = line[:at] + piece + line[at:]
	}
	return line
}
