package process_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/internal/uptime"
)

// stubborn says that it is up, and then lives until it is killed.
const stubborn = `sh -c 'trap "" TERM; echo up; exec sleep 600'`

// escapes are the ways in which a child leaves its parent's group, session or line of descent.
var escapes = map[string]string{
	"background":          stubborn + " &",
	"group of its own":    "timeout 600 " + stubborn + " &",
	"setsid":              "setsid " + stubborn + " &",
	"double fork":         "(setsid " + stubborn + " &);",
	"with no environment": "(env -i setsid nohup " + stubborn + " &);",
}

// script is a running shell script. Every process in it holds its output open.
type script struct {
	*process.Group
	output *os.File
}

// start returns once the script has printed its first line.
func start(t *testing.T, text string, program process.Program) (_ script, firstLine string) {
	t.Helper()
	output, stdout, err := os.Pipe()
	require.NoError(t, err)
	program.Argv, program.Env = []string{"sh", "-c", text}, os.Environ()
	group, err := process.Start(program, process.Streams{Stdout: stdout})
	require.NoError(t, err)
	t.Cleanup(func() { group.StopWithin(0); process.CloseAll(output) })
	process.CloseAll(stdout)
	firstLine, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return script{group, output}, strings.TrimSpace(firstLine)
}

// isDead asks the kernel, without waiting, whether the last process has let go of the output.
func (s script) isDead(t *testing.T) bool {
	t.Helper()
	polled := []unix.PollFd{{Fd: int32(s.output.Fd())}}
	_, _ = unix.Poll(polled, 0)
	return polled[0].Revents&unix.POLLHUP != 0
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func TestAStopIsOverOnlyWhenEveryDescendantIsDead(t *testing.T) {
	for name, escape := range escapes {
		t.Run(name, func(t *testing.T) {
			s, _ := start(t, escape+" sleep 600", process.Program{})
			s.StopWithin(20 * time.Millisecond)
			exit, err := s.Wait()
			require.NoError(t, err)
			assert.True(t, s.isDead(t))
			assert.True(t, isClosed(s.Done()))
			assert.False(t, exit.Leftovers)
			assert.NotZero(t, exit.StoppedAt)
		})
	}
}

func TestLeftoversOutliveTheDeadlineButNotAStop(t *testing.T) {
	for name, escape := range escapes {
		t.Run(name, func(t *testing.T) {
			s, _ := start(t, escape+" exit 3", process.Program{})
			exit, err := s.Wait()
			require.NoError(t, err)
			assert.Equal(t, process.Exit{Code: 3, Leftovers: true}, exit)

			s.SetDeadline(process.Deadline{At: uptime.SinceBoot()})
			assert.Never(t, func() bool { return isClosed(s.Done()) }, 50*time.Millisecond, 10*time.Millisecond)
			assert.False(t, s.isDead(t))
			s.StopWithin(time.Hour)
			s.StopWithin(0)
			<-s.Done()
			assert.True(t, s.isDead(t))
		})
	}
}

func TestLeftoversThatEndByThemselvesAreDone(t *testing.T) {
	s, _ := start(t, "echo up; (setsid sleep 0.1 &)", process.Program{})
	<-s.Done()
	assert.True(t, s.isDead(t))
}

func TestNoLeftoversEndsThemWithTheProgram(t *testing.T) {
	s, _ := start(t, "(setsid sleep 600 &); echo up; exit 3", process.Program{NoLeftovers: true})
	exit, err := s.Wait()
	require.NoError(t, err)
	assert.Equal(t, process.Exit{Code: 3}, exit)
	assert.True(t, s.isDead(t))
}

func TestAProcessThatKeepsHandingOverToAChildIsCaught(t *testing.T) {
	s, _ := start(t, `trap "" TERM; hop() { hop & }; echo up; hop`, process.Program{})
	s.StopWithin(0)
	<-s.Done()
	assert.True(t, s.isDead(t))
}

func TestASuspendedProcessGetsToTidyUp(t *testing.T) {
	s, pid := start(t, `trap "exit 5" TERM; echo $$; while :; do sleep 0.01; done`, process.Program{})
	signal(t, pid, syscall.SIGSTOP)
	s.StopWithin(time.Hour)
	exit, _ := s.Wait()
	assert.Equal(t, 5, exit.Code)
}

func signal(t *testing.T, pid string, signal syscall.Signal) {
	t.Helper()
	id, err := strconv.Atoi(pid)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(id, signal))
}

func TestATerminatedSupervisorStopsItsProgram(t *testing.T) {
	s, supervisor := start(t, "(setsid sleep 600 &); echo $PPID; sleep 600", process.Program{})
	signal(t, supervisor, syscall.SIGTERM)
	exit, err := s.Wait()
	require.NoError(t, err)
	assert.True(t, exit.Signalled && !exit.Leftovers && s.isDead(t))
}

func TestAKilledSupervisorConfirmsNothing(t *testing.T) {
	s, supervisor := start(t, "sleep 600 & echo $PPID; wait", process.Program{})
	signal(t, supervisor, syscall.SIGKILL)
	exit, err := s.Wait()
	require.ErrorIs(t, err, process.ErrLost)
	assert.True(t, exit.Leftovers)
	_, err = io.ReadAll(s.output) // what stayed in the session is killed all the same
	require.NoError(t, err)
	assert.False(t, isClosed(s.Done()))
}

func TestNothingStartsAfterItsDeadline(t *testing.T) {
	dir := t.TempDir()
	_, err := process.Start(process.Program{Argv: []string{"/bin/sh", "-c", ": >ran"}, Dir: dir, Deadline: process.Deadline{At: uptime.SinceBoot()}}, process.Streams{})
	require.ErrorContains(t, err, "deadline")
	assert.NoFileExists(t, dir+"/ran")
}

func TestAProgramInheritsOnlyItsThreeStreams(t *testing.T) {
	_, open := start(t, "for fd in 3 4 5 6 7 8 9; do [ -e /proc/$$/fd/$fd ] && printf $fd; done; echo", process.Program{})
	assert.Empty(t, open)
}

func ExampleStart() {
	program := process.Program{Argv: []string{"sh", "-c", "setsid sleep 600 & exit 3"}, Env: process.Environment()}
	group, err := process.Start(program, process.Streams{})
	if err != nil {
		panic(err)
	}
	exit, _ := group.Wait()
	fmt.Println("exit code:", exit.Code, "leftovers:", exit.Leftovers)
	group.Stop()
	<-group.Done()
	// Output: exit code: 3 leftovers: true
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		group, err := process.Start(process.Program{Argv: []string{"/bin/true"}}, process.Streams{})
		require.NoError(b, err)
		<-group.Done()
	}
}
