//go:build linux

package desktop

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// outlives leaves a process in a session of its own, which holds the pipe "alive" while it lives.
const outlives = `setsid sh -c 'trap "" TERM; echo; sleep 600' >alive 2>&1 &`

func (w *world) unconfirmed(call api.Call) []string {
	turn, err := w.backend.Turn(w.ctx, call.Turn)
	require.NoError(w, err)
	return turn.Unconfirmed
}

func (w *world) awaitReceipt(call api.Call) {
	w.eventually(func() bool { return len(w.unconfirmed(call)) == 0 })
}

func TestWhatACallLeavesRunningIsListedUntilItIsKnownToHaveEnded(t *testing.T) {
	for name, end := range map[string]func(*world, api.Call) error{
		"Stop of its turn": func(w *world, call api.Call) error { _, err := w.backend.StopTurn(w.ctx, call.Turn); return err },
		"Stop of the call": func(w *world, call api.Call) error { _, err := w.backend.StopCall(w.ctx, call.ID); return err },
		"Stop after the turn's end": func(w *world, call api.Call) error {
			turn, err := w.backend.EndTurn(w.ctx, call.Turn)
			require.NoError(w, err)
			require.Equal(w, []string{call.ID}, turn.Unconfirmed)
			_, err = w.backend.StopTurn(w.ctx, call.Turn)
			return err
		},
		"the desktop's exit":  func(w *world, _ api.Call) error { w.end(syscall.SIGTERM); return nil },
		"the desktop's crash": func(w *world, _ api.Call) error { w.end(syscall.SIGKILL); w.start(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, time.Minute)
			w.start()
			call := w.submit(shell(outlives))
			dead := w.awaitStubborn()
			require.Equal(t, onceward.Succeeded, w.settled(call).Outcome)
			require.Equal(t, []string{call.ID}, w.unconfirmed(call))

			require.NoError(t, end(w, call))
			dead()
			w.awaitReceipt(call)
		})
	}
}

func TestLeftoversThatEndByThemselvesOutliveTheLeaseAndAreReported(t *testing.T) {
	w := newWorld(t, time.Second)
	w.start()
	call := w.submit(shell("(sleep 2; " + effect + ") >/dev/null 2>&1 &"))
	require.Equal(t, onceward.Succeeded, w.settled(call).Outcome)
	w.awaitReceipt(call)
	assert.Equal(t, 1, w.effects())
}

func TestRevokingTheDeviceEndsWhatItsCallsLeftRunning(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	call := w.submit(shell(outlives))
	dead := w.awaitStubborn()
	w.settled(call)
	require.NoError(t, w.backend.RevokeDevice(w.ctx, w.deviceID))
	dead()
}
