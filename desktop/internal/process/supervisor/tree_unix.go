//go:build unix

package supervisor

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptFile takes over an inherited file, and keeps the program from inheriting it in turn.
func adoptFile(fd uintptr) *os.File {
	syscall.CloseOnExec(int(fd))
	return os.NewFile(fd, "inherited")
}

// takeTerminal gives the supervisor's session the program's terminal, if it has one, and puts the program in its
// foreground. So Ctrl-C reaches the program and not the supervisor, and KillSession still finds it.
func takeTerminal(cmd *exec.Cmd, program Program) error {
	stdin, isFile := cmd.Stdin.(*os.File)
	if !program.Terminal || !isFile {
		return nil
	}
	cmd.SysProcAttr.Foreground, cmd.SysProcAttr.Ctty = true, int(stdin.Fd())
	return unix.IoctlSetInt(cmd.SysProcAttr.Ctty, unix.TIOCSCTTY, 0)
}

// process is one entry of the system's process table.
type process struct{ id, parent, group int }

// family returns the processes that pass isRoot, and all their descendants.
func family(all []process, isRoot func(process) bool) (members []process) {
	children := map[int][]process{}
	for _, p := range all {
		if isRoot(p) {
			members = append(members, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].id]...)
	}
	return members
}

// terminate also sends CONT, because a suspended process acts on TERM only once it runs.
func (t *tree) terminate() { t.signal(syscall.SIGTERM, syscall.SIGCONT) }

func (t *tree) kill() { t.signal(syscall.SIGKILL) }

// signal goes to whole process groups, so that it also reaches a child that was forked
// after the table was read. The program's own group comes first: in `timeout 9 a; b`,
// timeout has a group of its own, and if it died first the shell would start b.
func (t *tree) signal(signals ...syscall.Signal) {
	targets := map[int]bool{}
	for _, p := range t.members() {
		if p.group == os.Getpid() {
			targets[p.id] = true
		} else if p.group > 1 { // to kill(2), -1 is everyone
			targets[-p.group] = true
		}
	}
	if targets[-t.program] {
		delete(targets, -t.program)
		send(-t.program, signals...)
	}
	for target := range targets {
		send(target, signals...)
	}
}

func send(target int, signals ...syscall.Signal) {
	for _, signal := range signals {
		_ = syscall.Kill(target, signal) // whoever survives is still waited for
	}
}

// KillSession kills what can still be found of the program of a supervisor that
// was killed. The supervisor must not be reaped yet, or its id could be a stranger's.
func KillSession(supervisor int) {
	for _, p := range processTable() {
		if session, err := unix.Getsid(p.id); err == nil && session == supervisor && p.group > 1 {
			send(-p.group, syscall.SIGKILL)
		}
	}
}

// reap waits for a child to end, as wait4(2) does.
func reap(pid, options int) (reaped, code int, err error) {
	var status syscall.WaitStatus
	for err = syscall.EINTR; err == syscall.EINTR; {
		reaped, err = syscall.Wait4(pid, &status, options, nil)
	}
	if status.Signaled() {
		return reaped, 128 + int(status.Signal()), err
	}
	return reaped, status.ExitStatus(), err
}
