package supervisor

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/onceward/onceward/internal/uptime"
)

const (
	// clockTick is how soon after the computer wakes a deadline is noticed. Timers stand still in sleep.
	clockTick = 250 * time.Millisecond
	// killTick is the pause between rounds of KILL. A round can miss a process that is just being born.
	killTick = 20 * time.Millisecond
	// killTimeout is how long after the first KILL the desktop is told that something has survived.
	killTimeout = 10 * time.Second
	// ownGrace is the grace of a stop that the desktop did not ask for.
	ownGrace = time.Second
)

func init() {
	if len(os.Args) == 6 && os.Args[0] == Name {
		run(inherited(1), inherited(2), inherited(3), inherited(4), inherited(5))
		syscall.Exit(0) // os.Exit would run the hooks of a test binary
	}
}

func inherited(arg int) *os.File {
	number, _ := strconv.ParseUint(os.Args[arg], 10, 64) // the desktop wrote it
	return adoptFile(uintptr(number))
}

// run is the supervisor's whole life. It ignores errors in writing to the desktop:
// they mean that the desktop is dead, which the end of its orders shows too.
func run(fromDesktop, toDesktop, stdin, stdout, stderr *os.File) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	in, out := gob.NewDecoder(fromDesktop), gob.NewEncoder(toDesktop)
	var program Program
	if in.Decode(&program) != nil || out.Encode(true) != nil {
		return
	}
	processes, err := start(program, stdin, stdout, stderr)
	if err != nil {
		_ = out.Encode(err.Error())
		return
	}
	_ = errors.Join(stdin.Close(), stdout.Close(), stderr.Close()) // the program has its own copies
	_ = out.Encode("")

	orders := make(chan Order)
	go func() {
		defer close(orders)
		for {
			var order Order
			if in.Decode(&order) != nil {
				return
			}
			orders <- order
		}
	}()
	s := supervisor{tree: processes, out: out, noLeftovers: program.NoLeftovers, deadline: program.Deadline, exit: Exit{Code: Killed}}
	s.supervise(orders, signals)
}

func start(program Program, stdin, stdout, stderr *os.File) (*tree, error) {
	if at := program.Deadline.At; at != 0 && at <= uptime.SinceBoot() {
		return nil, errors.New("its deadline had passed")
	}
	cmd := exec.Command(program.Argv[0], program.Argv[1:]...)
	cmd.Dir, cmd.Env = program.Dir, append([]string{}, program.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	return startTree(cmd, program)
}

// supervisor is the state of one running program.
type supervisor struct {
	tree        *tree
	out         *gob.Encoder
	noLeftovers bool

	deadline Deadline
	// killAt is zero until a stop begins.
	killAt           time.Duration
	exit             Exit
	exited, reported bool
}

// supervise returns once the program and all its descendants have ended.
func (s *supervisor) supervise(orders <-chan Order, signals <-chan os.Signal) {
	exited, gone := make(chan Exit), make(chan struct{})
	go func() {
		defer close(gone)
		exit := s.tree.waitForProgram()
		if exited <- exit; exit.Leftovers {
			s.tree.waitForAll()
		}
	}()
	for {
		select {
		case order, ok := <-orders:
			if !ok {
				orders = nil
				s.stop(0)
			} else if !s.exited || order.Leftovers || s.killAt != 0 {
				s.deadline = order.Deadline
			}
		case <-signals:
			s.exit.Signalled = s.exit.Signalled || s.killAt == 0
			s.stop(ownGrace)
		case exit := <-exited:
			s.programExited(exit)
		case <-gone:
			s.report(false)
			_ = s.out.Encode(true)
			return
		case <-s.enforce():
		}
	}
}

func (s *supervisor) programExited(exit Exit) {
	s.exited, s.exit.Code = true, exit.Code
	switch {
	case s.killAt != 0, !exit.Leftovers: // reported when all are gone
	case s.noLeftovers:
		s.stop(ownGrace)
	default:
		s.deadline = Deadline{} // it bounds the call, which is over
		s.report(true)
	}
}

func (s *supervisor) stop(grace time.Duration) {
	s.deadline = Deadline{At: uptime.SinceBoot(), Grace: grace}
}

// enforce sends the signals that are due, and returns a timer for when to call it again.
func (s *supervisor) enforce() <-chan time.Time {
	now := uptime.SinceBoot()
	if due := s.deadline; due.At != 0 && due.At <= now {
		if s.killAt == 0 {
			if !s.exited {
				s.exit.StoppedAt = due.At
			}
			s.killAt = now + due.Grace
			if due.Grace > 0 {
				s.tree.terminate()
			}
		}
		s.killAt, s.deadline = min(s.killAt, now+due.Grace), Deadline{}
	}
	switch {
	case s.killAt == 0 && s.deadline.At == 0:
		return nil
	case s.killAt == 0:
		return time.After(min(s.deadline.At-now, clockTick))
	case now < s.killAt:
		return time.After(min(s.killAt-now, clockTick))
	case now < s.killAt+killTimeout:
		s.tree.kill()
		return time.After(killTick)
	default:
		s.report(true)
		s.tree.kill()
		return time.After(killTimeout)
	}
}

// report sends the Exit, once.
func (s *supervisor) report(leftovers bool) {
	if !s.reported {
		s.reported, s.exit.Leftovers = true, leftovers
		_ = s.out.Encode(s.exit)
	}
}
