//go:build unix

package process

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// supervisor leads the group. It runs the program, and beside it a watcher that
// reads a pipe from the desktop. If that ends without a line, the desktop is
// dead, and the watcher kills the group from within. So no pid is ever stored,
// and none can be signalled after it has passed to a stranger.
//
// A program such as timeout moves to another group of the same session. Where
// there is a /proc, the watcher kills those first. In a stat line the group and the
// session are the third and fourth of many fields after the name, which may hold a newline.
//
// Its descriptors: 1 is news for the desktop (a blank line once the program can
// take signals, then the exit code, then its end), 3 the watcher's pipe, 4 and 5 the program's output.
const supervisor = `trap '' HUP INT PIPE TERM
{ exec >&- 4>&- 5>&-; read -r _ <&3 || {
	for stat in /proc/[0-9]*/stat; do
		read -r line <"$stat" && set -- ${line##*) } && [ $# -gt 30 ] && [ "$4" = $$ ] && [ "$3" != $$ ] && kill -KILL "-$3"
	done
	kill -KILL 0
}; } &
(trap - HUP INT PIPE TERM; echo; exec "$@" >&4 2>&5 3<&- 4>&- 5>&-)
set -- $?
exec <&- 4>&- 5>&-
echo "$1"
exec >&-
wait`

const (
	shell = "/bin/sh"
	// keepers are the supervisor and the watcher.
	keepers = 2
	// maxPoll is the longest pause between looks at a group that was told to end.
	maxPoll = 50 * time.Millisecond
	// killWait bounds the wait for processes that are stuck in the kernel.
	killWait = time.Second
)

// Group is a running program and its descendants: a whole session, of however many
// process groups. End it with Release or Stop, once.
type Group struct {
	// leader is reaped last. Until then the group's id cannot be reused.
	leader   *exec.Cmd
	lifeline *os.File
	news     syscall.Conn
	exited   chan struct{}
	exitCode int
}

// Start starts a program in a session of its own, which has no terminal: it can
// neither read the desktop's prompt nor type into it. After an error nothing ran.
func Start(spec Spec) (*Group, error) {
	argv := spec.Argv
	if len(argv) == 0 {
		argv = []string{shell, "-c", "--", spec.Script}
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	leader := exec.Command(shell, append([]string{"-c", supervisor, "onceward"}, argv...)...)
	leader.Dir, leader.Env = spec.Dir, spec.Env
	leader.ExtraFiles = []*os.File{watched, spec.Stdout, spec.Stderr}
	leader.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if spec.Stdin != nil {
		leader.Stdin = spec.Stdin
	}
	pipe, err := leader.StdoutPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	g := &Group{leader: leader, lifeline: lifeline, news: pipe.(syscall.Conn), exited: make(chan struct{})}
	news := bufio.NewReader(pipe)
	_, _ = news.ReadByte() // a failure shows below
	go func() {
		defer close(g.exited)
		if _, err := fmt.Fscanln(news, &g.exitCode); err != nil { // the supervisor was killed
			g.exitCode = 128 + int(syscall.SIGKILL)
		}
	}()
	return g, nil
}

// HasExited asks the system, which can know before Exited does, as when the desktop has just woken.
func (g *Group) HasExited() (exited bool) {
	if raw, err := g.news.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // it fails only after Release
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			exited = ready > 0
		})
	}
	return exited || g.isKnownToHaveExited()
}

// Release lets go of a group whose program has exited. What it left running stays.
func (g *Group) Release() {
	_, _ = g.lifeline.WriteString("\n") // fails only if the watcher is gone
	_ = g.lifeline.Close()
	go func() { _ = g.leader.Wait() }()
}

// Stop sends the group TERM, and KILL to whatever is left after grace. It returns when all have ended.
func (g *Group) Stop(grace time.Duration) {
	g.signal(syscall.SIGTERM, syscall.SIGCONT) // a suspended process acts on TERM only once it runs
	deadline := time.Now().Add(grace)
	select {
	case <-g.exited:
	case <-time.After(grace):
	}
	if !g.dwindles(keepers, deadline) || !g.hasKeepers() {
		g.signal(syscall.SIGKILL)
		g.dwindles(0, time.Now().Add(killWait))
	}
	<-g.exited
	g.Release()
}

// hasKeepers reports whether the supervisor saw the program out. If it did not,
// the last processes of the group may be others.
func (g *Group) hasKeepers() bool {
	return g.isKnownToHaveExited() && g.exitCode != 128+int(syscall.SIGKILL)
}

// signal reaches the leader's process group at once, and then any other in its session.
func (g *Group) signal(signals ...syscall.Signal) {
	send := func(group int) {
		for _, signal := range signals {
			_ = syscall.Kill(-group, signal) // fails only if nobody is left to signal
		}
	}
	session := g.leader.Process.Pid
	send(session)
	groups, _ := living(session) // without the list, there is nobody else to reach
	slices.Sort(groups)
	for _, group := range slices.Compact(groups) {
		if group != session {
			send(group)
		}
	}
}

// dwindles reports whether the group was down to n living processes by the deadline.
func (g *Group) dwindles(n int, deadline time.Time) bool {
	for pause := time.Millisecond; ; pause = min(2*pause, maxPoll) {
		if left, err := living(g.leader.Process.Pid); err == nil && len(left) <= n {
			return true
		}
		if !time.Now().Before(deadline) {
			return false
		}
		time.Sleep(min(pause, time.Until(deadline)))
	}
}
