package sandbox_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/test/need"
)

func newRepository(t *testing.T) *world {
	need.Program(t, "git")
	w := newWorld(t)
	w.write(".gitignore", "state/\n")
	w.write("web [1]/.npmrc", "token="+secret+"\n")
	w.write("customers/list", secret)
	w.unconfined("git init -q --template= . && git add . && git commit -qm Start && git remote add origin https://ada:" + secret + "@example.com/x.git")
	return w
}

func TestGitCommitsAsThePersonAndLeavesHiddenFilesAlone(t *testing.T) {
	w := newRepository(t)
	w.write(".env", secret)
	w.write("notes.swp", "")
	w.write("../.config/git/ignore", "*.swp\n")
	w.start("read.deny = ['customers']")
	assert.NotContains(t, w.works("cat web*/.npmrc .git/config; git config --list"), secret)
	assert.Empty(t, w.works("git status --short 2>/dev/null"))
	assert.Contains(t, w.works("echo more >>README && git diff"), "+more")
	w.works("git checkout -qb fix && touch new && git add -A && git commit -qam Fix")
	assert.Equal(t, "Ada \"L\" King <ada@example.com>\n\nREADME\nnew\n", w.unconfined("git show --name-only --format='%an <%ae>' fix"))
	assert.Equal(t, "?? .env\n", w.unconfined("git status --short"))
	assert.NoFileExists(t, w.at(".git/commondir"))
	assert.Contains(t, w.unconfined("git remote -v"), secret)
}

func TestGitCannotBeMadeToRunAnythingLater(t *testing.T) {
	w := newRepository(t)
	w.write("scripts/hooks/pre-push", "")
	w.write("scripts/check", "")
	w.unconfined(`git init -q ../lib && git -C ../lib commit -q --allow-empty -m Lib && git -c protocol.file.allow=always submodule -q add "$HOME/lib" libs/a &&
		git config core.hooksPath scripts/hooks && git config include.path ../local.cfg && ln -s ../../../../../scripts/check .git/modules/libs/a/hooks/pre-commit`)
	w.start("")
	w.works("git status && git -C libs/a status")
	w.blocked("mkdir -p .git/hooks && echo x >.git/hooks/pre-commit", "git config core.fsmonitor x", "echo ../x >.git/commondir", "mv .git old", "rmdir .git/hooks",
		"echo x >scripts/hooks/pre-push", "echo x >scripts/check", "echo 'gitdir: x' >libs/a/.git", "mv libs other", "echo x >.gitmodules",
		"echo x >.git/modules/libs/a/hooks/post-merge", "echo x >>.git/modules/libs/a/config", "mv .git/modules .git/old")
	w.works("echo x >local.cfg; echo x >.git/config.worktree; echo x >.git/modules/libs/a/commondir")
	assert.NoFileExists(t, w.at("local.cfg"))
	assert.NoFileExists(t, w.at(".git/config.worktree"))
	assert.NoFileExists(t, w.at(".git/modules/libs/a/commondir"))
}

func TestGitWorksInALinkedWorktreeOnceItsRepositoryIsWritable(t *testing.T) {
	w := newRepository(t)
	w.unconfined("git worktree add -q ../linked")
	main := w.root
	w.root = w.at("../linked")
	w.start(fmt.Sprintf("sandbox.writable = [%q]", main+"/.git"))
	w.works("echo more >>README && git status && git diff && git commit -qam More")
	assert.Equal(t, "More\n\nREADME\n", w.unconfined("git show --name-only --format=%s"))
	w.blocked(fmt.Sprintf("echo x >%q", main+"/.git/hooks/pre-commit"), fmt.Sprintf("cat %q", main+"/README"))
}

// It uses this computer's own toolchains, wherever they are installed.
func TestProjectsBuildAndTestWithNoConfiguration(t *testing.T) {
	w := newWorld(t)
	w.env = os.Environ()
	for name, text := range map[string]string{
		"go.mod": "module example.com/p\n", "p.go": "package p\n",
		"Makefile":     "out: README\n\tcp README out\n",
		"test_p.py":    "import tempfile, unittest\nclass T(unittest.TestCase):\n    def test(self): tempfile.TemporaryFile().close()\n",
		"package.json": `{"scripts": {"test": "node -e \"console.log(require('dep'))\""}}`, "node_modules/dep/index.js": "module.exports = 'from dep'",
	} {
		w.write(name, text)
	}
	w.start("")
	for command, want := range map[string]string{"go build -v .": "example.com/p", "make": "cp README", "python3 -m unittest": "Ran 1 test", "npm test": "from dep"} {
		t.Run(command, func(t *testing.T) {
			need.Program(t, strings.Fields(command)[0])
			assert.Contains(t, w.run(command).output, want)
		})
	}
}
