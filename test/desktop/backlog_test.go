//go:build linux

package desktop

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/e2e"
)

// steps submits count copies of a call, a turn for each thousand, and returns them.
func (w *world) steps(submit api.Submit, count int) (calls []api.Call) {
	for chunk := range slices.Chunk(slices.Repeat([]api.Submit{submit}, count), onceward.MaxOpenCalls) {
		for i := range chunk {
			chunk[i].Key = strconv.Itoa(i)
		}
		turn, err := w.backend.OpenTurn(w.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: w.deviceID})
		require.NoError(w, err)
		submitted, err := w.backend.Steps(w.ctx, turn.ID, chunk, 0)
		require.NoError(w, err)
		calls = append(calls, submitted...)
	}
	return calls
}

func TestABacklogOfManyPagesIsRunWhole(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs thousands of calls")
	}
	for name, backlog := range map[string]struct{ undecided, reads int }{"of offers": {0, 3000}, "behind approvals": {500, 300}} {
		t.Run(name, func(t *testing.T) {
			// With so long a window, the desktop pulls unprompted too seldom to finish within the test's time.
			w := newWorld(t, time.Minute, func(config *server.Config) { config.Broker.PickupWindow = time.Hour })
			require.NoError(t, os.WriteFile(w.at("notes.txt"), []byte("text"), 0o600))
			w.start()
			w.steps(write("notes.txt"), backlog.undecided)
			for _, call := range w.steps(read("notes.txt"), backlog.reads) {
				settlement := w.settled(call)
				require.Equal(t, onceward.Succeeded, settlement.Outcome, settlement.Reason)
			}
		})
	}
}

func TestUnansweredCallsCostTheDesktopNoMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it stores 400 MB of arguments")
	}
	w := newWorld(t, time.Minute)
	w.start()
	args, err := api.Marshal(api.WriteFileArgs{Path: "large.txt", Content: new(strings.Repeat("x", 1_000_000))})
	require.NoError(t, err)
	var last api.Call
	for range 400 {
		last = w.submit(api.Submit{Tool: api.WriteFileTool, Args: args})
	}
	w.eventually(func() bool {
		call, err := w.backend.Call(w.ctx, last.ID, 0)
		return err == nil && call.Assessment != nil
	})
	assert.Less(t, e2e.PeakMiB(t, w.desktop.Process.Pid), 200)
}

func TestCallsThatWaitToRunCostTheDesktopNoMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it stores 300 MB of arguments")
	}
	w := newWorld(t, time.Minute)
	w.policy("tools.terminal = 'allow'\ntools.write_local_file = 'allow'")
	w.start()
	var commands, writes []api.Call
	for range 32 { // as many as run at once
		commands = append(commands, w.submit(shell("sleep 600")))
	}
	content := strings.Repeat("x", 1_000_000)
	args, err := api.Marshal(api.WriteFileArgs{Path: "large.txt", Content: &content})
	require.NoError(t, err)
	for range 300 {
		writes = append(writes, w.submit(api.Submit{Tool: api.WriteFileTool, Args: args}))
	}
	w.eventually(func() bool {
		last, err := w.backend.Call(w.ctx, writes[len(writes)-1].ID, 0)
		return err == nil && last.State == onceward.Running
	})
	assert.Less(t, e2e.PeakMiB(t, w.desktop.Process.Pid), 200)

	_, err = w.backend.StopCall(w.ctx, commands[0].ID)
	require.NoError(t, err)
	require.Equal(t, onceward.Succeeded, w.settled(writes[0]).Outcome)
	written, err := os.Stat(w.at("large.txt"))
	require.NoError(t, err)
	assert.EqualValues(t, len(content), written.Size())
}
