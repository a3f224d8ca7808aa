package bench_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkDesktop measures `onceward desktop`, with its journal on disk.
func BenchmarkDesktop(b *testing.B) {
	s := e2e.Serve(b)
	idleMemory(b, s, "just written", unix.FADV_NORMAL)
	idleMemory(b, s, "read from disk", unix.FADV_DONTNEED)
	d := s.Desktop("user", "--allow", "terminal")
	turn := s.Turn("user", d.ID)
	note("`true`, spawned directly", "%s", sample(300, func(int) { check(exec.Command("true").Run()) }))
	note("`true`, through the server and a desktop", "%s", sample(300, func(int) { succeed(b, s.Admin, turn, e2e.Shell("true")) }))

	check(syscall.Mkfifo(filepath.Join(d.Root, "pid"), 0o600))
	stops := make(samples, 200)
	for i := range stops {
		stopped := s.Turn("user", d.ID)
		must(s.Admin.Submit(b.Context(), stopped, e2e.Shell("echo $$ >pid; exec sleep 60"), 0))
		pid := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(d.Root, "pid")))))))
		process := must(unix.PidfdOpen(pid, 0))
		stops[i] = timed(func() {
			must(s.Admin.StopTurn(b.Context(), stopped))
			for dead := 0; dead < 1; { // a signal can end the wait early
				dead, _ = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, -1)
			}
		})
		check(unix.Close(process))
		time.Sleep(100 * time.Millisecond) // keeps the desktop's pulls within its rate limit
	}
	note("Stop to the process's death", "%s", stops)

	took := timed(func() { succeed(b, s.Admin, turn, e2e.Shell("yes | head -c 1073741824")) })
	note("Desktop, while a command prints 1 GiB", "%.0f MiB at its peak; %s", mebibytes(d.Pid(), "VmHWM"), millis(took))
}

// idleMemory is mostly the binary's own pages. Linux maps more of them if the file was just written than if it reads them in.
func idleMemory(b *testing.B, s *e2e.Server, state string, advice int) {
	file := must(os.OpenFile(filepath.Join(b.TempDir(), "onceward"), os.O_CREATE|os.O_WRONLY, 0o700))
	must(file.Write(must(os.ReadFile(e2e.Binary(b)))))
	check(errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, advice), file.Close()))
	token := must(s.Admin.OpenSession(b.Context(), api.OpenSession{User: "idle"})).Token
	d := e2e.Command{Program: file.Name(), Dir: b.TempDir(), Args: []string{"desktop", "--state", b.TempDir(), "--server", s.URL, "--token", token}}.Start(b)
	defer d.Kill()
	awaitConnected(s, 1)
	time.Sleep(2 * time.Second)
	note("Desktop, idle, its binary "+state, "%.1f MiB, of which %.1f are not the binary's file", mebibytes(d.Pid(), "VmRSS"), mebibytes(d.Pid(), "RssAnon"))
}
