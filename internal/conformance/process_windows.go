package conformance

import (
	"os"
	"os/exec"
	"strconv"
)

func startGroup(command *exec.Cmd) error { return command.Start() }

func killGroup(leader *os.Process) {
	// Both fail if the process has ended by itself.
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(leader.Pid)).Run()
	_ = leader.Kill()
}
