// Package process runs a program together with all that it starts, as one group
// that can be stopped, that obeys a deadline even while the desktop is suspended,
// and that does not outlive the desktop. Each group has a [supervisor] process.
package process

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/desktop/internal/process/supervisor"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/uptime"
)

// These are as the supervisor defines them.
type (
	// Program is what to run.
	Program = supervisor.Program
	// Deadline says when a program is stopped if it is still running.
	Deadline = supervisor.Deadline
	// Exit is how a program ended.
	Exit = supervisor.Exit
)

// Streams are a program's standard streams. A nil one is the null device. The caller closes its own copies.
type Streams struct{ Stdin, Stdout, Stderr *os.File }

// ErrLost says that a group's supervisor was killed, so that what became of its processes is not known.
var ErrLost = errors.New("the process that supervised it was killed")

// Group is a running program and its descendants. It implements [tool.Leftovers].
type Group struct {
	mu     sync.Mutex
	orders *gob.Encoder
	// stopping keeps a later deadline from replacing the order to stop.
	stopping bool

	exited, done chan struct{}
	exit         Exit
	err          error
}

// Start starts a program in a new session, which lacks the desktop's terminal: it can neither
// read the desktop's prompt nor type into it. After an error nothing ran.
func Start(program Program, streams Streams) (*Group, error) {
	cmd, orders, reports, err := startSupervisor(program.Env, streams)
	if err != nil {
		return nil, fmt.Errorf("start a supervisor: %w", err)
	}
	release := func() {
		CloseAll(orders, reports)
		_ = cmd.Wait() // its reports say it all
	}
	g := &Group{orders: gob.NewEncoder(orders), exited: make(chan struct{}), done: make(chan struct{})}
	in := gob.NewDecoder(reports)
	if g.orders.Encode(program) != nil || in.Decode(new(bool)) != nil {
		release()
		return nil, fmt.Errorf("its supervisor ended at once (%s)", cmd.ProcessState)
	}
	var refusal string
	if in.Decode(&refusal) == nil && refusal != "" { // after an error it may have started, and is lost
		release()
		return nil, errors.New(refusal)
	}
	go func() {
		defer release()
		g.follow(in, cmd.Process.Pid)
	}()
	return g, nil
}

// follow reads the supervisor's last two reports.
func (g *Group) follow(in *gob.Decoder, pid int) {
	if in.Decode(&g.exit) != nil {
		g.exit, g.err = Exit{Code: supervisor.Killed, Leftovers: true}, ErrLost
		supervisor.KillSession(pid)
		close(g.exited)
		return
	}
	if !g.exit.Leftovers {
		close(g.done)
		close(g.exited)
		return
	}
	close(g.exited)
	if in.Decode(new(bool)) != nil {
		supervisor.KillSession(pid)
		return
	}
	close(g.done)
}

// isLibrary is true if the executable is another language's program, which would not become a supervisor.
var isLibrary = sync.OnceValue(func() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && s.Value != "exe" && s.Value != "pie"
	})
})

func startSupervisor(env []string, streams Streams) (cmd *exec.Cmd, orders, reports *os.File, err error) {
	if isLibrary() {
		return nil, nil, nil, errors.New("the desktop is built as a library, and needs to be in a Go executable")
	}
	ordersOut, orders, ordersErr := os.Pipe()
	reports, reportsIn, reportsErr := os.Pipe()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	defer CloseAll(ordersOut, reportsIn, null)
	files := []*os.File{ordersOut, reportsIn, streams.Stdin, streams.Stdout, streams.Stderr}
	for i := range files {
		if files[i] == nil {
			files[i] = null
		}
	}
	if err = errors.Join(ordersErr, reportsErr, err); err == nil {
		cmd, err = supervisorCommand(files)
	}
	if err == nil {
		cmd.Env = append([]string{}, env...)
		err = cmd.Start()
	}
	if err != nil {
		CloseAll(orders, reports)
	}
	return cmd, orders, reports, err
}

// CloseAll closes ends of pipes. Nothing is buffered in them, and nil is harmless.
func CloseAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Exited is closed when the program has ended by itself, or else when a stop has run its course.
func (g *Group) Exited() <-chan struct{} { return g.exited }

// Wait waits for Exited. Its only error is ErrLost.
func (g *Group) Wait() (Exit, error) {
	<-g.exited
	return g.exit, g.err
}

// Done is closed once the program and all its descendants are known to have ended.
// If the supervisor is killed, that is never known.
func (g *Group) Done() <-chan struct{} { return g.done }

// SetDeadline replaces the deadline. It has no effect on what a program that has exited left running.
func (g *Group) SetDeadline(deadline Deadline) { g.send(supervisor.Order{Deadline: deadline}) }

// Stop is StopWithin with the default grace.
func (g *Group) Stop() { g.StopWithin(tool.DefaultGrace) }

// StopWithin has TERM sent to all of the group, and KILL after grace. It does not wait.
func (g *Group) StopWithin(grace time.Duration) {
	g.send(supervisor.Order{Deadline: Deadline{At: uptime.SinceBoot(), Grace: grace}, Leftovers: true})
}

func (g *Group) send(order supervisor.Order) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stopping && !order.Leftovers {
		return
	}
	g.stopping = order.Leftovers
	_ = g.orders.Encode(order) // it fails only if the supervisor has ended, which follow sees
}
