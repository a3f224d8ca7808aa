//go:build unix

package awake

import (
	"os/exec"
	"runtime"
)

// inhibit runs the system's inhibitor around cat, which ends with its input. So the hold ends even if this process is killed.
func inhibit() (release func(), err error) {
	command := exec.Command("systemd-inhibit", "--what=idle", "--who=Onceward", "--why=A call is running", "cat")
	if runtime.GOOS == "darwin" {
		command = exec.Command("caffeinate", "-i", "cat")
	}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() { _ = command.Wait() }() // nothing depends on how it ends
	return func() { _ = input.Close() }, nil
}
