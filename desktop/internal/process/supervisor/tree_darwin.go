package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tree is a program and its descendants. macOS has no subreaper, so a descendant is known
// by any of four signs: it is in the supervisor's session, it has the tree's mark in its
// environment, its parent is a member, or it was a member when last seen.
type tree struct {
	program int
	mark    []byte
	// witness is a pipe that every descendant inherits. While one holds it open the tree
	// is not empty, even if that process shows none of the signs and cannot be stopped.
	witness *os.File

	mu   sync.Mutex
	seen map[int]sighting
}

// sighting is what is known of a process id. The start tells a later process of the same id apart.
type sighting struct {
	start  unix.Timeval
	member bool
}

func startTree(cmd *exec.Cmd, program Program) (*tree, error) {
	witness, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	mark := fmt.Sprintf("ONCEWARD_SUPERVISOR=%d-%d", os.Getpid(), time.Now().UnixNano())
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, mark), []*os.File{held}
	// In a group of its own, the program's `kill 0` spares the supervisor.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := takeTerminal(cmd, program); err != nil {
		return nil, fmt.Errorf("take the terminal: %w", err)
	}
	t := &tree{mark: []byte(mark), witness: witness, seen: map[int]sighting{}}
	strangers, err := livingProcesses()
	if err != nil {
		return nil, err
	}
	for id, info := range strangers {
		t.seen[id] = sighting{start: info.Proc.P_starttime}
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t.program = cmd.Process.Pid
	return t, nil
}

func (t *tree) waitForProgram() Exit {
	_, code, _ := reap(t.program, 0) // nobody else reaps it
	return Exit{Code: code, Leftovers: !t.isEmpty()}
}

func (t *tree) isEmpty() bool {
	members, err := t.scan()
	return err == nil && len(members) == 0 && !t.isWitnessHeld()
}

func (t *tree) isWitnessHeld() bool {
	fd := int(t.witness.Fd())
	err := unix.SetNonblock(fd, true)
	n, readErr := unix.Read(fd, make([]byte, 4096))
	return n != 0 || errors.Join(err, readErr) != nil
}

func (t *tree) members() []process {
	members, _ := t.scan() // what is not listed gets no signal, and is still waited for
	return members
}

func (t *tree) scan() ([]process, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	living, err := livingProcesses()
	if err != nil {
		return nil, err
	}
	seen := make(map[int]sighting, len(living))
	for id, info := range living {
		earlier, ok := t.seen[id]
		if !ok || earlier.start != info.Proc.P_starttime {
			earlier = sighting{start: info.Proc.P_starttime, member: t.showsSign(id)}
		}
		seen[id] = earlier
	}
	members := family(tableOf(living), func(p process) bool { return seen[p.id].member })
	for _, p := range members {
		seen[p.id] = sighting{start: seen[p.id].start, member: true}
	}
	t.seen = seen
	return members, nil
}

func (t *tree) showsSign(id int) bool {
	if session, err := unix.Getsid(id); err == nil && session == os.Getpid() {
		return true
	}
	argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", id) // refused for another user's process
	return bytes.Contains(argumentsAndEnvironment, t.mark)
}

func livingProcesses() (map[int]*unix.KinfoProc, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	living := make(map[int]*unix.KinfoProc, len(all))
	for i := range all {
		if all[i].Proc.P_pid != 0 && all[i].Proc.P_stat != zombie {
			living[int(all[i].Proc.P_pid)] = &all[i]
		}
	}
	return living, err
}

func tableOf(living map[int]*unix.KinfoProc) (all []process) {
	for id, info := range living {
		all = append(all, process{id: id, parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid)})
	}
	return all
}

func processTable() []process {
	living, _ := livingProcesses() // without the list there is nobody to reach
	return tableOf(living)
}
