//go:build unix

package policy_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// computer is a home folder with a root in it. The root's name holds characters that mean something in a glob.
type computer struct {
	testing.TB
	home, root string
	policy     policy.Policy
}

func newComputer(t testing.TB, rules string, files ...string) *computer {
	c := &computer{TB: t, home: policy.Real(t.TempDir())}
	c.root = filepath.Join(c.home, "Project [1]")
	t.Setenv("HOME", c.home)
	require.NoError(t, os.Mkdir(c.root, 0o700))
	c.create(files...)
	c.start(rules)
	return c
}

// start reads the policy, as a desktop does when it starts.
func (c *computer) start(rules string) {
	p, err := policy.Parse([]byte(rules), c.root)
	require.NoError(c, err)
	p.Roots = append([]string{c.root}, p.Roots...)
	c.policy = p.Prepared()
}

func (c *computer) at(name string) string { return filepath.Join(c.root, name) }

// create makes each file. "a -> b" is a symbolic link and "a = b" a hard one.
func (c *computer) create(files ...string) {
	for _, file := range files {
		words := strings.Fields(file)
		require.NoError(c, os.MkdirAll(filepath.Dir(c.at(words[0])), 0o700))
		switch {
		case len(words) == 1:
			require.NoError(c, os.WriteFile(c.at(file), nil, 0o600))
		case words[1] == "->":
			require.NoError(c, os.Symlink(c.at(words[2]), c.at(words[0])))
		default:
			require.NoError(c, os.Link(c.at(words[2]), c.at(words[0])))
		}
	}
}

func (c *computer) target(action tool.Action, name string) tool.Target {
	return tool.Target{Action: action, Path: policy.Real(c.at(name)), Named: c.at(name)}
}

func toolOn(target tool.Target) tool.Tool {
	name := map[tool.Action]string{tool.Reads: "read", tool.Writes: "write"}[target.Action]
	return tool.Tool{Name: name, ReadOnly: target.Action == tool.Reads, Target: func(api.JSON) (tool.Target, error) { return target, nil }}
}

func (c *computer) judge(action tool.Action, name string) policy.Ruling {
	return c.policy.Judge(toolOn(c.target(action, name)), nil)
}

// expect checks the verdict on each of names, which white space separates.
func (c *computer) expect(action tool.Action, want policy.Verdict, names string) {
	c.Helper()
	for name := range strings.FieldsSeq(names) {
		got := c.judge(action, name)
		assert.Equal(c, want.String(), got.Verdict.String(), "%q by %s", name, got.Rule)
	}
}

const (
	writesAllowed = "tools.write = 'allow'\n"
	ordinaryFiles = `main.go README.md Makefile package.json .gitignore .github/workflows/ci.yml .env.example api/.env.local.sample example.env
		env.go .env/lib/site.py keys/id_rsa.pub config app/config hooks/use.ts credentials/tls.go journal device.json desktop/main.go
		address components/head/index.js a:b notes~1`
)

func TestReadingASecretAsks(t *testing.T) {
	c := newComputer(t, "", "mirror.git/HEAD", ".git/modules/lib/HEAD", "data/onceward.db", "state/desktop.lock")
	c.expect(tool.Reads, policy.Ask, `.env api/.env.production prod.env .envrc .git/config mirror.git/config .git/modules/lib/config
		.ssh .ssh/anything deploy/id_ed25519 tls/server.key cert.pem .npmrc .aws/credentials .bash_history terraform.tfstate
		data/admin.key data/seal.key data/desktop.token data/onceward.db-wal data/views.db data/desktop/journal state/device.json state/journal`)
	c.expect(tool.Reads, policy.Allow, ordinaryFiles+" . .git/HEAD .bashrc .vscode/tasks.json")

	secret := c.judge(tool.Reads, ".env")
	assert.Equal(t, c.at(".env")+" may hold a secret.", secret.Why)
	assert.Equal(t, "reading "+c.at(".env"), secret.Covers)
	assert.False(t, secret.Once)
	for _, other := range []string{"api/.env", "main.go"} {
		assert.NotEqual(t, secret.Scope, c.judge(tool.Reads, other).Scope)
	}
}

func TestACopyOfASecretIsASecret(t *testing.T) {
	c := newComputer(t, "")
	c.expect(tool.Reads, policy.Ask, ".env~ admin.key.bak tls/server.pem.OLD .npmrc.orig .git/config.backup .netrc.save~")
	c.expect(tool.Reads, policy.Allow, "main.go~ notes.bak .bak example.env~")
}

func TestAFileThatRunsCodeLaterAsksEveryTime(t *testing.T) {
	c := newComputer(t, "", "mirror.git/HEAD")
	const server = "[mcp.web]\ncommand = './bin/web'\n"
	for _, rules := range []string{"", writesAllowed, `write.allow = ["**", "*", "*.json", "sub/**", "."]` + "\n", `write.ask = ["**"]` + "\n"} {
		c.start(rules + server)
		for name := range strings.FieldsSeq(`.git .git/hooks/pre-commit sub/.git/config mirror.git/hooks/update planted/HEAD .gitconfig .husky/pre-push
			.bashrc .zshenv .config/fish/conf.d/a.fish .envrc mise.toml .vscode/tasks.json .idea/workspace.xml .nvim.lua .config/autostart/a.desktop
			Library/LaunchAgents/a.plist .mcp.json .cursor/mcp.json .claude/settings.local.json .claude/hooks/a.sh state/policy.toml bin/web
			.ssh/authorized_keys .env`) {
			got := c.judge(tool.Writes, name)
			assert.True(t, got.Verdict == policy.Ask && got.Once && got.Scope == "" && got.Why != "", "%s under %q: %+v", name, rules, got)
		}
	}
	c.start(writesAllowed)
	c.expect(tool.Writes, policy.Allow, ordinaryFiles+" .claude/worktrees/a/main.go")
}

func TestARememberedWriteCoversTheOrdinaryFilesOfOneRoot(t *testing.T) {
	c := newComputer(t, "roots = ['inner', '../other']\nwrite.ask = ['*.sql']", "inner/a", "../other/a", "far -> ../other")
	notes := c.judge(tool.Writes, "notes.txt")
	assert.Equal(t, api.Assessment{Scope: c.judge(tool.Writes, "src/new.go").Scope, Covers: "writing ordinary files in " + c.root}, notes.Assessment)
	for _, name := range []string{"inner/a", "../other/a", "far/a", "schema.sql"} {
		assert.NotEqual(t, notes.Scope, c.judge(tool.Writes, name).Scope, name)
	}
	assert.NotEqual(t, notes.Scope, c.judge(tool.Reads, "notes.txt").Scope)
}

func TestPathRules(t *testing.T) {
	c := newComputer(t, `
		roots = ["~/other"]
		[read]
		allow = [".env.test", "fixtures/*.pem", "customers/**", "docs"]
		ask = ["customers/"]
		deny = ["~/other/private", "*.{bak,old}", "/payroll", "vault/**"]
		[write]
		allow = ["src/**/*.go", "./build", ".vscode/**", "*.bak"]
		deny = ["*.lock"]`, "../other/a", "elsewhere/a", "sub/vault/a", "vault -> elsewhere")
	c.expect(tool.Reads, policy.Allow, ".env.test api/.env.test fixtures/a.pem private a.lock sub/payroll sub/vault/a")
	c.expect(tool.Reads, policy.Ask, ".env .ENV.TEST a.pem fixtures/deep/a.pem docs/.env customers customers/a/b sub/customers/a")
	c.expect(tool.Reads, policy.Deny, "../other/private ../other/private/a a.bak customers/a.old payroll/may elsewhere/a")
	c.expect(tool.Writes, policy.Allow, "src/a.go src/a/b.go ../other/src/a.go build build/out/a .vscode/tasks.json")
	c.expect(tool.Writes, policy.Ask, "src/a.js sub/src/a.go SRC/a.go sub/build/a .env.test build/.bashrc")
	c.expect(tool.Writes, policy.Deny, "go.lock build/a.lock a.bak")
	assert.Equal(t, `read.deny "*.{bak,old}"`, c.judge(tool.Writes, "a.bak").Rule)
	assert.True(t, c.policy.MayAllow(toolOn(tool.Target{Action: tool.Writes})))
	assert.False(t, c.policy.MayAllow(tool.Tool{Name: "web__open"}))

	c.start("tools.write = 'deny'\nwrite.allow = ['**']")
	c.expect(tool.Writes, policy.Deny, "a")
}

func TestAnotherNameIsNoWayRound(t *testing.T) {
	c := newComputer(t, writesAllowed+"read.deny = ['private']",
		".env", "link -> .env", "chain -> link", "hard = .env", "deep/er/hard = .env",
		"api/.env", "api/lib/hard = api/.env", ".git/config", "remotes = .git/config", "../.ssh/id", "mine = ../.ssh/id",
		"settings/prod", ".env.prod -> settings/prod", "settings/dev", "web/.env -> settings/dev",
		"private/a", "copy = private/a", "plain", "twin = plain", "GIT~1/config",
		"dotfiles/rc", "../.bashrc -> dotfiles/rc", "../.zshrc -> dotfiles/unwritten", "hooks -> .git/hooks")
	c.expect(tool.Reads, policy.Ask, `link chain hard deep/er/hard api/lib/hard remotes mine settings/prod SETTINGS/Prod web/.env GIT~1/config
		.ENV .Git/CONFIG .env. .git./config .env::$DATA .env:stream .git::$INDEX_ALLOCATION/config id_rſa .gıt/config .Kube/config`+" .g\u200cit/config")
	assert.Equal(t, policy.Ask, c.judge(tool.Reads, ".env ").Verdict)
	c.expect(tool.Reads, policy.Deny, "copy PRIVATE/a private./a")
	c.expect(tool.Reads, policy.Allow, "plain twin dotfiles/rc")

	c.create("scripts/check", ".git/hooks/pre-commit -> scripts/check", "editor/tasks.json", ".vscode -> editor")
	c.expect(tool.Writes, policy.Ask, "dotfiles/rc dotfiles/unwritten hooks/pre-push scripts/check editor/tasks.json editor/new.json")
	c.expect(tool.Writes, policy.Allow, "dotfiles/other dotfiles/rc2 scripts/other")
	assert.Contains(t, c.judge(tool.Writes, "scripts/check").Why, "is the same file as "+c.at(".git/hooks/pre-commit"))

	c.start("write.allow = ['src']")
	c.create("src/out -> plain")
	c.expect(tool.Writes, policy.Ask, "src/out")
}

// However a denied name is spelled, in the rule or in the call, it and all under it are denied.
func TestEverySpellingOfANameIsDenied(t *testing.T) {
	c := newComputer(t, "")
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune("abiskéÅßσς가_-")), 1, 6, -1).Draw(t, "name")
		respell := func() string {
			steps := []func(string) string{strings.ToUpper, strings.ToLower, norm.NFC.String, norm.NFD.String, func(s string) string { return s + "." }}
			spelled := name
			for _, step := range rapid.SliceOfN(rapid.IntRange(0, len(steps)-1), 0, 3).Draw(t, "steps") {
				spelled = steps[step](spelled)
			}
			return spelled
		}
		rule := rapid.SampledFrom([]string{"%", "top/%", "**/%/**", "*/%", "~/*/top/%"}).Draw(t, "rule")
		c.start("read.deny = [" + strconv.Quote(strings.Replace(rule, "%", respell(), 1)) + "]")
		below := rapid.SampledFrom([]string{"", "/1", "/1/2"}).Draw(t, "below")
		require.Equal(t, policy.Deny, c.judge(tool.Reads, "top/"+respell()+below).Verdict)
		require.Equal(t, policy.Allow, c.judge(tool.Reads, "top/0"+respell()+below).Verdict)
	})
}

func TestTheEntriesOfAWalk(t *testing.T) {
	c := newComputer(t, "tools.read = 'ask'\nread = {ask = ['customers'], deny = ['*.bak']}",
		"main.go", ".env", "hard = .env", "a.bak", "customers/ada", "customers/.env", ".ssh/id_rsa")
	walk := func(folder, name string) policy.Verdict {
		info, err := os.Lstat(c.at(name))
		require.NoError(t, err)
		return c.policy.Entries(c.target(tool.Reads, folder))(c.at(name), info)
	}
	for name, want := range map[string]policy.Verdict{"main.go": policy.Allow, ".env": policy.Ask, "hard": policy.Ask, "a.bak": policy.Deny, "customers": policy.Ask} {
		assert.Equal(t, want, walk(".", name), name)
	}
	// A folder that asked, and was approved, is searched. That answer does not reach a secret in it.
	assert.Equal(t, policy.Allow, walk("customers", "customers/ada"))
	assert.Equal(t, policy.Allow, walk(".ssh", ".ssh/id_rsa"))
	assert.Equal(t, policy.Ask, walk("customers", "customers/.env"))
}

func TestACallWithNoTargetIsNeverRemembered(t *testing.T) {
	lost := tool.Tool{Name: "write", Target: func(api.JSON) (tool.Target, error) { return tool.Target{}, os.ErrNotExist }}
	got := policy.Policy{}.Judge(lost, nil)
	assert.ErrorIs(t, got.Err, os.ErrNotExist)
	assert.True(t, got.Once)
}

func BenchmarkJudge(b *testing.B) {
	const name = "internal/server/keys.go"
	c := newComputer(b, "read.deny = ['private', '*.bak']\ncommands.allow = ['cat *']", name, ".git/hooks/a", ".git/config")
	for _, action := range []tool.Action{tool.Reads, tool.Writes} {
		t := toolOn(c.target(action, name))
		b.Run(t.Name, func(b *testing.B) {
			for b.Loop() {
				c.policy.Judge(t, nil)
			}
		})
	}
	b.Run("entry", func(b *testing.B) {
		judge, path := c.policy.Entries(c.target(tool.Reads, ".")), c.at(name)
		for b.Loop() {
			judge(path, nil)
		}
	})
	b.Run("command", func(b *testing.B) {
		for b.Loop() {
			judge(c.policy, "cat "+name, "")
		}
	})
}
