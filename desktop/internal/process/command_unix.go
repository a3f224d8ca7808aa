//go:build unix

package process

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"github.com/onceward/onceward/desktop/internal/process/supervisor"
)

// supervisorCommand prepares a supervisor that inherits files. In a session of its
// own, it gets neither the Ctrl-C nor the Ctrl-Z of the desktop's terminal.
func supervisorCommand(files []*os.File) (cmd *exec.Cmd, err error) {
	cmd = &exec.Cmd{Args: []string{supervisor.Name}, ExtraFiles: files, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	for i := range files {
		cmd.Args = append(cmd.Args, strconv.Itoa(3+i))
	}
	if runtime.GOOS == "linux" {
		cmd.Path = "/proc/self/exe" // still this build after an upgrade has replaced the file
	} else {
		cmd.Path, err = os.Executable()
	}
	return cmd, err
}
