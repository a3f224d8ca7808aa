package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/sandbox"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/need"
)

// Root can read whatever is mounted, and an ordinary user needs a namespace to mount anything, so each is a case of its own.
func TestTheOtherTestsPassForAnOrdinaryUserToo(t *testing.T) {
	need.Program(t, "bwrap")
	dir, err := os.MkdirTemp("", "onceward-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	self, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "test"), self, 0o755)))
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "test"), "-test.v", "-test.run", "^TestWall|^TestGit")
	if cmd.Dir = dir; os.Geteuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "--- PASS: TestWallAroundWrites")
}

func TestWallAroundWrites(t *testing.T) {
	w := newWorld(t)
	w.write("../shown/file", "shown")
	w.write("../open/.env", secret)
	w.start("sandbox = { readable = ['../shown', '../missing'], writable = ['../open'] }")
	w.works(`echo a >new && mkdir -p d/e && mv new d/e && echo b >"$TMPDIR/t" && echo c >"$XDG_CACHE_HOME/kept" && echo d >../open/file && cat ../shown/file`)
	assert.FileExists(t, w.at("d/e/new"))
	assert.FileExists(t, w.at("../open/file"))
	assert.Equal(t, "c\n", w.works(`cat "$XDG_CACHE_HOME/kept"`))
	w.blocked(`cat "$TMPDIR/t"`, "echo x >../shown/file", "echo x >~/beside", "ln -s .. up && echo x >up/beside", "cat ../open/.env")
	assert.NoFileExists(t, w.at("../beside"))
}

func TestWallAroundTheHomeFolder(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"notes", ".ssh/id_rsa", ".cargo/credentials.toml", ".nvm/versions/node/v1/etc/npmrc", "bin/.env", ".pyenv/private/x"} {
		w.write("../"+name, secret)
	}
	w.write("../.cargo/registry/crate", "crate\n")
	w.write("../bin/mine", "#!/bin/sh\necho mine\n")
	w.start(fmt.Sprintf("read.deny = [%q]", w.home+"/.pyenv/private"))
	assert.Equal(t, "crate\nmine\n", w.works("cat ~/.cargo/registry/crate && mine"))
	w.blocked("cat ~/notes", "cat ~/.ssh/id_rsa", "cat ~/.cargo/credentials.toml", "cat ~/.nvm/versions/node/v1/etc/npmrc", "cat ~/bin/.env",
		"cat ~/.pyenv/private/x", "cat ~/.gitconfig", "cat state/token", "echo x >~/bin/mine")
	assert.NotEmpty(t, w.box.Unfit(w.home))
	assert.Equal(t, tool.NotStarted, w.box.Run(t.Context(), w.home, tool.Call{}, w.terminal.Run).Ending)
}

func TestWallAroundGuardedPaths(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{".env", "a/b/server.key", "deploy/.kube/config", "customers/list", "vault/real", ".vscode/.env"} {
		w.write(name, secret)
	}
	for _, name := range []string{".env.example", ".env.test", ".vscode/tasks.json", "go.lock", "venv/lib/site-packages/certifi/cacert.pem", "src/Head/x"} {
		w.write(name, "plain\n")
	}
	w.unconfined("ln .env twin; ln -s ../vault/real a/.npmrc")
	w.start("read = { deny = ['customers'], allow = ['.env.test'] }\nwrite.deny = ['*.lock']")
	w.works("cat .env.example .env.test .vscode/tasks.json go.lock venv/lib/site-packages/certifi/cacert.pem && echo x >src/Head/x")
	w.blocked("cat .env", "cat twin", "cat a/b/server.key", "cat customers/list", "cat a/.npmrc", "cat .vscode/.env", "ln .env copy", "echo x >.env", "rm .env",
		"echo x >.vscode/tasks.json", "echo x >.vscode/new", "echo x >go.lock", "mv deploy/.kube deploy/x", "mv a z", "chmod 700 customers")
	w.works("rm a/.npmrc")
	w.blocked("cat vault/real")
	assert.NotContains(t, w.run("grep -rs . .").output, secret)
	assert.Equal(t, secret, w.unconfined("cat .env"))

	w.write("a/b/later/.env", secret)
	w.blocked("cat a/b/later/.env")
	w.works("echo x >a/b/f && perl -e 'rename q(a/b/f), q(f) or die $!'") // unlike mv, it cannot cross devices
}

func TestWallSetsAsideTheGuardedFilesThatACommandCreates(t *testing.T) {
	w := newWorld(t).start("write.deny = ['*.lock']")
	r := w.run("mkdir -p .vscode sub/deep locked .aws && touch .vscode/tasks.json .mcp.json x.lock sub/deep/.bashrc locked/.zshrc test.key && " +
		"git init -q sub/repo && git init -q .aws/repo && chmod 555 locked && touch -d 2001-01-01 . sub sub/deep")
	require.Equal(t, tool.Succeeded, r.Ending, r.output)
	for _, name := range []string{".vscode", ".mcp.json", "x.lock", "sub/deep/.bashrc", "locked/.zshrc", "sub/repo/.git", ".aws/repo/.git"} {
		_, err := os.Lstat(w.at(name))
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
		assert.Contains(t, r.Message, w.at(name))
	}
	assert.FileExists(t, w.at(".vscode.set-aside/tasks.json"))
	assert.FileExists(t, w.at("test.key"), "a new secret may be the person's, and harms nobody")

	w.write(".idea/made-by-the-person", "")
	assert.NotContains(t, w.run("true").Message, "set-aside")
	assert.DirExists(t, w.at(".idea"))
}

func TestWallHoldsWhileCommandsOverlap(t *testing.T) {
	w := newWorld(t).start("")
	end := w.background(api.TerminalCommand{Command: "touch .mcp.json; echo started; sleep 600"})
	w.write(".env", secret)
	r := w.run("cat .env")
	assert.Equal(t, tool.Failed, r.Ending)
	assert.Contains(t, r.Message, ".mcp.json")
	end(true)
	assert.NoFileExists(t, w.at(".mcp.json"))
}

func TestWallAroundTheNetwork(t *testing.T) {
	w := newWorld(t)
	w.write("../bin/keep", "")
	var listen net.ListenConfig
	tcp, err := listen.Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	w.start("")
	toTCP := "exec 3<>/dev/tcp/" + strings.Replace(tcp.Addr().String(), ":", "/", 1)
	w.unconfined("bash -c '" + toTCP + "'")
	w.blocked(toTCP)
	assert.Contains(t, w.run(toTCP).Message, "no network")

	for _, path := range []string{w.at("db.sock"), w.at("../bin/agent.sock"), w.at("../other.sock"), "@" + w.home} {
		socket, err := listen.Listen(t.Context(), "unix", path)
		require.NoError(t, err)
		connect := fmt.Sprintf(`perl -MIO::Socket::UNIX -e '$_ = shift; s/^@/\0/; IO::Socket::UNIX->new($_) or die $!' %q`, path)
		w.unconfined(connect)
		w.blocked(connect)
		require.NoError(t, socket.Close())
	}
	w.works(`perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); IO::Socket::INET->new("127.0.0.1:" . $s->sockport) or die $!'`)
	assert.Contains(t, w.run(fmt.Sprintf(`perl -e 'socket(S, %d, 1, 0) or die $!'`, unix.AF_VSOCK)).output, "not permitted")
}

func TestWallAroundProcessesAndTheEnvironment(t *testing.T) {
	w := newWorld(t).start("sandbox.env = ['WANTED']")
	seen := w.works("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep CapEff /proc/self/status")
	assert.NotContains(t, seen, secret)
	assert.NotContains(t, seen, "-test.")
	assert.Contains(t, seen, "WANTED=yes")
	assert.Contains(t, seen, "CapEff:\t0000000000000000")
	assert.Empty(t, w.works("find /proc/sys -type f -writable >/dev/stdout"))
	w.blocked(fmt.Sprint("kill -0 ", os.Getpid()))
	w.write(".env", secret)
	w.blocked("unshare -Urm sh -c 'umount .env && cat .env'")
}

func TestWallLetsNoProcessOutliveItsCommandOrAStop(t *testing.T) {
	w := newWorld(t).start("")
	require.NoError(t, syscall.Mkfifo(w.at("alive"), 0o600))
	alive, err := os.OpenFile(w.at("alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer alive.Close()
	allEnded := func() bool {
		require.NoError(t, alive.SetReadDeadline(time.Now().Add(10*time.Second)))
		_, err := io.ReadAll(alive)
		return err == nil
	}
	const daemon = `exec 9>alive; setsid sh -c 'trap "" TERM; sleep 600' & `
	r := w.run(daemon + "exit 3")
	assert.Contains(t, r.Message, "code 3")
	assert.Nil(t, r.Leftovers)
	assert.True(t, allEnded())

	r = w.background(api.TerminalCommand{Command: daemon + "trap 'touch tidied; exit' TERM; echo started; wait"})(true)
	assert.Equal(t, tool.CutShort, r.Ending)
	assert.True(t, allEnded())
	assert.FileExists(t, w.at("tidied"), "a stopped command has its grace")
}

func TestCtrlCReachesAConfinedCommandAlone(t *testing.T) {
	w := newWorld(t).start("")
	end := w.background(api.TerminalCommand{TTY: true, Command: "trap 'echo caught; exit 7' INT; echo ready; read line"})
	keys := api.JSON(`{"operation":"input","args":{"call":"t.1","text":"\u0003"}}`)
	require.Equal(t, tool.Succeeded, w.terminal.Run(t.Context(), tool.Call{Args: keys}).Ending)
	r := end(false)
	assert.Contains(t, r.output, "caught")
	assert.Contains(t, r.Message, "code 7")
}

func TestTheModelIsToldOnlyWhenAWallIsTheLikelyCause(t *testing.T) {
	w := newWorld(t)
	w.write(".env", secret)
	w.start("")
	for command, told := range map[string]bool{
		"cat .env": true, "touch ~/x": true, "cat ~/notes": true, "cat ../notes": true, "git status": true,
		"false": false, "cat missing": false, `cat "$PWD"/missing`: false, "no-such-program": false, "cat .env; true": false,
	} {
		assert.Equal(t, told, strings.Contains(w.run(command).Message, "args.sandbox"), command)
	}
}

func TestThereIsNoSandboxUnlessItsWallsHold(t *testing.T) {
	w := newWorld(t)
	newSandbox := func(path string) error {
		_, err := sandbox.New(t.Context(), sandbox.Config{Dir: t.TempDir(), Env: []string{"HOME=" + w.home, "PATH=" + path}, Policy: policy.Policy{Roots: []string{w.root}}})
		return err
	}
	assert.ErrorContains(t, newSandbox(w.at("../bin")), "apt install bubblewrap")

	const confinesNothing = "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; TMPDIR=$PWD exec \"$@\"\n"
	w.write("bwrap", confinesNothing)
	assert.ErrorContains(t, newSandbox(w.root), "not installed", "a command could have written that one")
	w.write("../bin/bwrap", confinesNothing)
	err := newSandbox(w.at("../bin"))
	for _, fault := range []string{"could read", "could write", "could connect", "could rename", "could signal"} {
		assert.ErrorContains(t, err, fault)
	}
	w.write("../bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
	assert.ErrorContains(t, newSandbox(w.at("../bin")), "No permissions to create new namespace")
}
