package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// logTail is how much of the desktop's output a result quotes.
const logTail = 2 << 10

// process is one run of the desktop's command.
type process struct {
	command *exec.Cmd
	exited  chan struct{}
}

// launch starts command with more variables. Its output is appended to the file log.
func launch(command, variables []string, log string) (*process, error) {
	out, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	p := &process{exec.Command(command[0], command[1:]...), make(chan struct{})}
	p.command.Env, p.command.Stdout, p.command.Stderr = append(os.Environ(), variables...), out, out
	if err := startGroup(p.command); err != nil {
		return nil, fmt.Errorf("start the desktop: %w", err)
	}
	go func() {
		_ = p.command.Wait() // ProcessState says how it ended
		close(p.exited)
	}()
	return p, nil
}

// kill ends the desktop as a crash would, with any wrapper that it was started through.
func (p *process) kill() {
	killGroup(p.command.Process)
	<-p.exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func tailOf(log string) string {
	text, _ := os.ReadFile(log) // there is none if the desktop was never started
	return strings.ToValidUTF8(string(text[max(len(text)-logTail, 0):]), "")
}
