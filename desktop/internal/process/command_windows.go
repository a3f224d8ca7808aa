package process

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/onceward/onceward/desktop/internal/process/supervisor"
)

// supervisorCommand prepares a supervisor that inherits files. With a hidden console
// of its own, it does not get the Ctrl-C of the desktop's.
func supervisorCommand(files []*os.File) (*exec.Cmd, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	cmd := &exec.Cmd{Path: path, Args: []string{supervisor.Name}, SysProcAttr: attributes}
	for _, file := range files {
		handle := syscall.Handle(file.Fd())
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
		cmd.Args = append(cmd.Args, strconv.FormatUint(uint64(handle), 10))
		if !slices.Contains(attributes.AdditionalInheritedHandles, handle) { // Windows refuses a repeat
			attributes.AdditionalInheritedHandles = append(attributes.AdditionalInheritedHandles, handle)
		}
	}
	return cmd, nil
}
