//go:build unix

package policy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/shell"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

func parse(t *testing.T, text string) policy.Policy {
	p, err := policy.Parse([]byte(text), "/config")
	require.NoError(t, err)
	return p
}

func judge(p policy.Policy, command, cwd string) policy.Verdict {
	return ruling(p, command, cwd).Verdict
}

func ruling(p policy.Policy, command, cwd string) policy.Ruling {
	args, _ := api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: command, Cwd: cwd}})
	return p.Judge(tool.Tool{Name: onceward.TerminalTool}, args)
}

func expect(t *testing.T, p policy.Policy, want policy.Verdict, commands ...string) {
	t.Helper()
	for _, command := range commands {
		assert.Equal(t, want, judge(p, command, ""), "%q", command)
	}
}

func TestRulesAllowOnlyPlainCommands(t *testing.T) {
	p := parse(t, `commands.allow = ["git status", "go test *"]`)
	expect(t, p, policy.Allow, "git status", "  git \t status ", `"git" 'status'`, `g\it status`,
		"go test", "go test ./... -run 'A|B'", `go test "a; b" HEAD~1`, "git status && git status", "git status;", "git status\n")
	expect(t, p, policy.Ask, "", "git", "git status -s", "git statusx", "./git status", "GIT status", `"git status"`,
		"git status; id", "git status | cat", "git status || id", "git status &",
		"git status\nid", "git\rstatus", "git status\x00", "git\u00a0status", "git status # x",
		"! git status", "(git status)", "{ git status; }", "git() { id; }", "A=1 git status",
		"git status > f", "> f git status", "git 2>f status", "go test <f", "go test <<E\nE",
		"go test $(id)", "go test `id`", `go test "$(id)"`, "go test $HOME", "go test ${A:=b}", "go test $((1))", "go test <(id)",
		"go test *", "go test ~", "go test {a,b}", `go test $'\x41'`, `go test $"a"`, "go test \\\nx", "go test '",
		"go test "+strings.Repeat("$(", 1<<18))
}

func TestDenyBeatsAllow(t *testing.T) {
	p := parse(t, `
		tools.terminal = "allow"
		[commands]
		allow = ["git *", "rm *"]
		ask = ["git reset"]
		deny = ["rm", "git push *"]`)
	assert.True(t, p.Gates(tool.Tool{Name: onceward.TerminalTool}))
	expect(t, p, policy.Deny, "rm", "rm -rf x", "/bin/rm x", `\rm x`, `r""m x`, "RM x", "ls && rm x", "echo $(rm x)",
		"ls\nrm x", "A=1 git push origin", "for f in *; do rm $f; done", "cat <<E\n$(rm x)\nE")
	expect(t, p, policy.Ask, "git reset --hard", "sudo rm x", "ls | xargs rm", "sh -c 'ls;rm x'", "git -C dir push",
		"git $verb", "$program x", "/bin/r? x", "if then", `sh -c "rm $x"`, `sh -c "$script"`, `eval "$script"`,
		"bash <<E\nrm x\nE", "cat <<-'E' | sh\n\tgit push\n\tE", `sh -c '\rm x'`, "sh -c 'git push>log'")
	expect(t, p, policy.Allow, "git log", "ls | wc -l", "echo $HOME", "[ -f x ] && cat x", "echo form", "cat <<E\nhello $USER\nE", "cat <<E\nE")
	assert.Equal(t, policy.Deny, judge(parse(t, "tools.terminal = 'deny'\ncommands.allow = ['ls']"), "ls", ""))
}

func TestARuleAllowsOnlyInsideTheRoots(t *testing.T) {
	p := parse(t, `commands.allow = ["make"]`)
	root, outside := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "sub"), 0o700))
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link")))
	p.Roots = []string{root}
	for cwd, want := range map[string]policy.Verdict{"sub": policy.Allow, root: policy.Allow, "..": policy.Ask, "link": policy.Ask, outside: policy.Ask} {
		assert.Equal(t, want, judge(p, "make", cwd), cwd)
	}
}

// Whenever a rule allows a line, the real shell must run just that command, with just the words that the rule saw.
func TestTheShellRunsWhatWasParsed(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the shell")
	}
	const command = `printf '<%s>' x `
	open := parse(t, `commands.allow = ["printf *"]`)
	pieces := rapid.SampledFrom(append(strings.Split("ab'\"\\ $`;&|<>(){}*?[]~#=!\t\n\ré", ""), "a", " ", "''", `""`, `'a b'`, `"a\\"`, `\"`))
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			line := command + strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "")
			if judge(open, line, "") != policy.Allow {
				continue
			}
			run := exec.Command(shell.Shell("").Path(), "-c", strings.Replace(line, "<%s>", `%s\0`, 1))
			run.Dir = dir
			printed, err := run.CombinedOutput()
			require.NoError(t, err, "%q", line)
			exact := "printf '<%s>'"
			for word := range strings.SplitSeq(strings.TrimSuffix(string(printed), "\x00"), "\x00") {
				exact += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			rule, err := policy.ParseRule(exact)
			require.NoError(t, err, "%q", line)
			require.Equal(t, policy.Allow, judge(policy.Policy{Commands: policy.Commands{Allow: []policy.Rule{rule}}}, line, ""), "%q", line)
		}
	})
}

func TestVerdictsOnTools(t *testing.T) {
	p := parse(t, `
		[tools]
		"web__*" = "allow"
		"*delete*" = "deny"
		web__delete_cookie = "ask"
		"db__*" = "ask"
		[mcp.web]
		command = "web"
		[mcp.db]
		command = "db"`)
	for name, want := range map[string]policy.Verdict{
		"web__open": policy.Allow, "web__a/delete": policy.Deny, "web__delete_cookie": policy.Ask, "other": policy.Ask,
	} {
		assert.Equal(t, want, p.ForTool(tool.Tool{Name: name}), name)
	}
	assert.Equal(t, policy.Allow, p.ForTool(tool.Tool{Name: "other", ReadOnly: true}))

	looser, err := p.Allowing("db__*")
	require.NoError(t, err)
	assert.Equal(t, policy.Allow, looser.ForTool(tool.Tool{Name: "db__query"}))
	assert.Equal(t, policy.Deny, looser.ForTool(tool.Tool{Name: "db__delete"}))
	_, err = p.Allowing("db__delete")
	assert.ErrorContains(t, err, "denies it")

	const noWrites = "tools.write_local_file = 'deny'\n"
	edit := tool.Tool{Name: api.EditFileTool}
	assert.Equal(t, policy.Deny, parse(t, noWrites).ForTool(edit))
	assert.Equal(t, policy.Ask, parse(t, noWrites+"tools.edit_local_file = 'ask'").ForTool(edit))

	builtIn := []tool.Tool{{Name: "terminal"}}
	assert.NoError(t, p.CheckNames(builtIn))
	assert.ErrorContains(t, parse(t, `tools.termnal = "deny"`).CheckNames(builtIn), `no tool "termnal"`)
}

func TestAFileWorksAsPeopleSaveIt(t *testing.T) {
	const clean = "approvals = \"local\"\nroots = [\"src\"]\n[tools]\nterminal = \"deny\"\n[mcp.web]\ncommand = \"./web\"\nenv = { Port = \"1\" }\n"
	want := parse(t, clean)
	assert.Equal(t, []string{"/config/src"}, want.Roots)
	assert.Equal(t, policy.Server{Command: "/config/web", Dir: "/config", Env: map[string]string{"Port": "1"}}, want.Servers["web"])

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	cased := strings.NewReplacer("approvals", "Approvals", "local", "LOCAL", "tools", "Tools", "deny", " Deny", "mcp", "MCP").Replace(clean)
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), utf16, cased} {
		assert.Equal(t, want, parse(t, text))
	}
	assert.Equal(t, policy.Deny, judge(parse(t, `tools.Terminal = "deny"`), "ls", ""))
}

func TestAFaultyFileNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"\n[commands]\ndenny = []":                  `line 3: unknown key "commands.denny"`,
		"\n\nroots = [":                             "line 3",
		"\nroots = 'src'":                           "line 2",
		"tools.terminal = 'never'":                  `tools.terminal is "never"`,
		"approvals = 'remote'":                      `approvals is "remote"`,
		"commands.allow = ['a && b']":               `"a && b" is not a command rule`,
		"commands.allow = ['*']":                    "is not a command rule",
		"commands.deny = ['a']\ncommands.Deny = []": "are the same key",
		"[mcp.a__b]\ncommand = 'x'":                 "single underscores",
		"read.deny = ['a/[b']":                      "is not a path pattern",
		"write.allow = ['!a']":                      "is not a path pattern",
		"read.ask = ['../a']":                       "is not a path pattern",
		"read.deny = ['$HOME/a']":                   "not expanded",
		"roots = ['~ada/a']":                        "not expanded",
		"read.denny = []":                           `unknown key "read.denny"`,
		"read.deny = ['a']\nread.Deny = []":         "are the same key",
		"[mcp.a]":                                   "needs a command",
		"version = 2\nnovelty = 1":                  "upgrade Onceward",
	} {
		_, err := policy.Parse([]byte(text), "/")
		assert.ErrorContains(t, err, want, text)
	}
}

// FuzzParse checks that a byte order mark changes nothing about a file, whatever is in it.
func FuzzParse(f *testing.F) {
	f.Add("version = 1\napprovals = \"Local\"\nroots = [\"~/code\"]\n[tools]\n\"web__*\" = \"ask\"\n[mcp.web]\ncommand = \"./web\"\n")
	f.Add("[commands]\r\nallow = [\"go test *\"]\r\ndeny = [\"git 'push'\"]\r\nDeny = []\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		plain, err := policy.Parse([]byte(text), "/dir")
		if err != nil || !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			return
		}
		marked, err := policy.Parse([]byte("\ufeff"+text), "/dir")
		require.NoError(t, err)
		require.Equal(t, plain, marked)
	})
}

// FuzzCommand checks that no line is allowed unless it names the allowed
// program, that a command added to it is seen, and that nothing put after a denied command gets it allowed.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{`ls -l 'a b'`, `l"s" \; x`, "ls; rm x", "ls $(rm x)", "sh <<E\nrm $x\nE", "ls\rrm"} {
		f.Add(seed)
	}
	p, err := policy.Parse([]byte(`commands = {allow = ["ls *", "rm *"], deny = ["rm"]}`), "/dir")
	require.NoError(f, err)
	unquote := strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	f.Fuzz(func(t *testing.T, line string) {
		if !utf8.ValidString(line) {
			return
		}
		if judge(p, line, "") == policy.Allow {
			require.Contains(t, unquote.Replace(line), "ls")
			require.NotEqual(t, policy.Allow, judge(p, line+"\nid", ""))
		}
		require.NotEqual(t, policy.Allow, judge(p, "rm "+line, ""))
	})
}
