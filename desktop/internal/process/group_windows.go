package process

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// stoppedCode is the exit code of a stopped program: what KILL gives elsewhere.
const stoppedCode = 137

// Group is a running program and its descendants. End it with Release or Stop, once.
type Group struct {
	// job ends its processes when its last handle closes, as when the desktop dies.
	job      windows.Handle
	exited   chan struct{}
	exitCode int
}

// Start starts a program in a job object, with a console of its own. After an error nothing ran.
func Start(spec Spec) (*Group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &Group{job: job, exited: make(chan struct{})}
	cmd := command(spec)
	if err = g.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	if err := g.adopt(uint32(cmd.Process.Pid)); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // it is still suspended
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	go func() {
		defer close(g.exited)
		_ = cmd.Wait() // the exit code says it all
		g.exitCode = cmd.ProcessState.ExitCode()
	}()
	return g, nil
}

// command prepares a program that begins suspended, so that it starts nothing outside the job.
func command(spec Spec) *exec.Cmd {
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	argv := spec.Argv
	if len(argv) == 0 {
		argv = []string{cmp.Or(os.Getenv("ComSpec"), "cmd.exe")}
		attributes.CmdLine = syscall.EscapeArg(argv[0]) + ` /d /s /c "` + spec.Script + `"`
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = spec.Dir, spec.Env, attributes
	cmd.Stdout, cmd.Stderr = spec.Stdout, spec.Stderr
	if spec.Stdin != nil {
		cmd.Stdin = spec.Stdin
	}
	return cmd
}

// adopt puts a suspended process in the job and lets it run.
func (g *Group) adopt(pid uint32) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if err := windows.AssignProcessToJobObject(g.job, handle); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID == pid {
			return resume(entry.ThreadID)
		}
	}
	return err
}

func resume(id uint32) error {
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, id)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

func (g *Group) limit(flags uint32) error {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = flags
	var pinned runtime.Pinner // the call takes its address as a plain number
	pinned.Pin(limits)
	defer pinned.Unpin()
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	return err
}

// HasExited reports whether Exited is closed.
func (g *Group) HasExited() bool { return g.isKnownToHaveExited() }

// Release lets go of a group whose program has exited. What it left running stays.
func (g *Group) Release() {
	_ = g.limit(0) // at worst, what is left ends with the job
	_ = windows.CloseHandle(g.job)
}

// Stop ends the group at once: Windows has no TERM to give it a grace with.
func (g *Group) Stop(time.Duration) {
	_ = windows.TerminateJobObject(g.job, stoppedCode) // closing the job ends it too
	_ = windows.CloseHandle(g.job)
	<-g.exited
}
