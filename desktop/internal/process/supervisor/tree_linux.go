package supervisor

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// tree is a program and its descendants. The supervisor is their subreaper: the kernel
// makes it the parent of any that is orphaned, whatever session it has moved to. So all
// have ended exactly when the supervisor has no child.
type tree struct{ program int }

func startTree(cmd *exec.Cmd, program Program) (*tree, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("become a subreaper: %w", err)
	}
	// In a group of its own, the program's `kill 0` spares the supervisor.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := takeTerminal(cmd, program); err != nil {
		return nil, fmt.Errorf("take the terminal: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{program: cmd.Process.Pid}, nil
}

func (t *tree) waitForProgram() (exit Exit) {
	for {
		pid, code, err := reap(-1, 0)
		if err != nil || pid == t.program {
			exit.Code = code
			break
		}
	}
	for {
		if pid, _, err := reap(-1, syscall.WNOHANG); pid <= 0 {
			exit.Leftovers = err == nil
			return exit
		}
	}
}

func (t *tree) waitForAll() {
	for {
		if _, _, err := reap(-1, 0); err != nil {
			return
		}
	}
}

func (t *tree) members() []process {
	self := os.Getpid()
	return family(processTable(), func(p process) bool { return p.parent == self })
}

func processTable() (all []process) {
	entries, _ := os.ReadDir("/proc") // what is not listed gets no signal, and is still waited for
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have just ended
		p, state := process{id: id}, ""
		// The fields follow the program's name, which may itself hold a bracket.
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &p.group); err == nil {
			all = append(all, p)
		}
	}
	return all
}
