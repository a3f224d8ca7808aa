//go:build unix

package conformance

import (
	"os"
	"os/exec"
	"syscall"
)

func startGroup(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command.Start()
}

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // the group may have ended by itself
}
