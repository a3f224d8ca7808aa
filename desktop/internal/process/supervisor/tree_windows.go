package supervisor

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

const utf8CodePage = 65001

// adoptFile takes over an inherited file. The program inherits only what it is given.
func adoptFile(handle uintptr) *os.File { return os.NewFile(handle, "inherited") }

// tree is a program and its descendants: a job object that none of them can leave.
// Windows ends the job when its handle closes, as when the supervisor is killed.
type tree struct {
	job windows.Handle
	cmd *exec.Cmd
}

// startTree leaves its handles open after an error, since the supervisor then exits.
func startTree(cmd *exec.Cmd, program Program) (*tree, error) {
	// The program shares the supervisor's hidden console, whose code page it reads and prints in.
	_ = errors.Join(windows.SetConsoleCP(utf8CodePage), windows.SetConsoleOutputCP(utf8CodePage)) // the desktop decodes OEM text too
	job, err := newJob()
	if err != nil {
		return nil, err
	}
	// It begins suspended, so that it starts nothing outside the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED, CmdLine: program.CommandLine}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if err := resumeInJob(job, uint32(cmd.Process.Pid)); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	return &tree{job: job, cmd: cmd}, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinned runtime.Pinner // the call takes its address as a plain number
	pinned.Pin(limits)
	defer pinned.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	return job, err
}

func resumeInJob(job windows.Handle, pid uint32) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if err := windows.AssignProcessToJobObject(job, handle); err != nil {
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

func (t *tree) waitForProgram() Exit {
	_ = t.cmd.Wait() // the exit code says it all
	return Exit{Code: t.cmd.ProcessState.ExitCode(), Leftovers: !t.isEmpty()}
}

func (t *tree) isEmpty() bool {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
	accounting := new(struct {
		_               [4]int64
		_, _, active, _ uint32
	})
	var pinned runtime.Pinner
	pinned.Pin(accounting)
	defer pinned.Unpin()
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(accounting)), uint32(unsafe.Sizeof(*accounting)), nil)
	return err == nil && accounting.active == 0
}

// terminate kills: Windows has no TERM to give a grace with.
func (t *tree) terminate() { t.kill() }

func (t *tree) kill() { _ = windows.TerminateJobObject(t.job, Killed) } // whoever survives is still waited for

// KillSession has nothing to do: the job of a supervisor that was killed ends with it.
func KillSession(int) {}
