//go:build linux

package desktop

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward"
)

func TestKilledAroundEachRequest(t *testing.T) {
	for _, step := range []struct {
		route   string
		lands   bool
		outcome onceward.Outcome
		effects int
	}{
		{"claim", false, onceward.NotStarted, 0},
		{"claim", true, onceward.NotStarted, 0},
		{"complete", false, onceward.Succeeded, 1},
		{"complete", true, onceward.Succeeded, 1},
	} {
		t.Run(fmt.Sprint(step.route, " lands=", step.lands), func(t *testing.T) {
			w := newWorld(t, time.Minute)
			w.start()
			sprung := w.network.hold(step.route, step.lands)
			call := w.submit(shell(effect + "echo out"))
			<-sprung
			w.end(syscall.SIGKILL)
			w.start()

			settlement := w.settled(call)
			assert.Equal(t, step.outcome, settlement.Outcome)
			assert.Len(t, w.output(settlement.Data).Stdout, step.effects*len("out\n"))
			assert.Equal(t, onceward.Succeeded, w.run(shell("true")).Outcome)
			assert.Equal(t, step.effects, w.effects())
		})
	}
}

func TestKilledDuringTheAction(t *testing.T) {
	for name, command := range map[string]string{"one group": stubborn, "two groups": strayed} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, time.Minute)
			w.start()
			call := w.submit(shell(command))
			dead := w.awaitStubborn()
			w.end(syscall.SIGKILL)
			dead()

			w.start()
			settlement := w.settled(call)
			assert.Equal(t, onceward.OutcomeUnknown, settlement.Outcome)
			assert.Equal(t, onceward.Interrupted, settlement.Reason)
			assert.Equal(t, 1, w.effects())
		})
	}
}

func TestAResultThatMissedItsLeaseResolvesTheCall(t *testing.T) {
	w := newWorld(t, 3*time.Second)
	w.start()
	sprung := w.network.hold("complete", false)
	call := w.submit(shell(effect + "echo out"))
	<-sprung
	w.end(syscall.SIGKILL)
	assert.Equal(t, onceward.LeaseLapsed, w.settled(call).Reason)

	w.start()
	resolution := w.resolved(call)
	assert.Equal(t, onceward.FoundFinished, resolution.Finding)
	assert.Equal(t, "out\n", w.output(resolution.Data).Stdout)
	assert.Equal(t, 1, w.effects())
}

func TestFrozenPastTheLeaseItStopsTheActionOnWaking(t *testing.T) {
	w := newWorld(t, 3*time.Second)
	w.start()
	call := w.submit(shell(stubborn))
	dead := w.awaitStubborn()
	require.NoError(t, w.desktop.Process.Signal(syscall.SIGSTOP))
	assert.Equal(t, onceward.LeaseLapsed, w.settled(call).Reason)

	require.NoError(t, w.desktop.Process.Signal(syscall.SIGCONT))
	dead()
	assert.Equal(t, onceward.FoundInterrupted, w.resolved(call).Finding)
	assert.Equal(t, 1, w.effects())
}

func TestAJournalThatCannotGrowStartsNothing(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	require.Equal(t, onceward.Succeeded, w.run(shell("true")).Outcome)
	limitFiles := func(size uint64) {
		require.NoError(t, unix.Prlimit(w.desktop.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(100)
	settlement := w.run(shell(effect))
	assert.Equal(t, onceward.RefusedByDevice, settlement.Reason)
	assert.Contains(t, settlement.Message.String(), "cannot write its journal")
	assert.Zero(t, w.effects())

	limitFiles(unix.RLIM_INFINITY)
	assert.Equal(t, onceward.Succeeded, w.run(shell(effect)).Outcome)
	w.end(syscall.SIGKILL)
	w.start()
	assert.Equal(t, 1, w.effects())
}
