//go:build linux

package desktop

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
)

func (w *world) together(submits ...api.Submit) []api.Call {
	turn, err := w.backend.OpenTurn(w.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: w.deviceID})
	require.NoError(w, err)
	calls, err := w.backend.Steps(w.ctx, turn.ID, submits, 0)
	require.NoError(w, err)
	return calls
}

func TestTheCallsOfAStepRunInOrder(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	calls := w.together(
		api.Submit{Tool: api.WriteFileTool, Args: api.JSON(`{"path":"order","content":"written\n"}`)},
		shell("sleep 0.2; echo first >>order"), shell("echo second >>order"),
		api.Submit{Tool: api.ReadFileTool, Args: api.JSON(`{"path":"order"}`)},
	)
	_, err := w.backend.Decide(w.ctx, calls[0].ID, onceward.Allow)
	require.NoError(t, err)
	assert.Contains(t, string(w.settled(calls[3]).Data), `written\nfirst\nsecond\n`)

	// The first could not end if the second waited for it.
	reader, writer := shell("cat alive"), shell("echo beside >alive")
	writer.Parallel = true
	assert.Equal(t, "beside\n", w.output(w.settled(w.together(reader, writer)[0]).Data).Stdout)
}

func TestABackgroundCommandThatIsGivenBackStillHoldsUpLaterCalls(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.policy(`commands.ask = ["sleep"]`)
	w.start()
	server := terminalCall(api.TerminalCommand{Command: "sleep 600", Background: true})
	server.Timeout = new(50 * onceward.Second) // so that no renewal can extend its lease
	calls := w.together(server, shell(effect))
	w.asks(calls[0])
	later, err := w.backend.Call(w.ctx, calls[1].ID, 0)
	require.NoError(t, err)
	require.Equal(t, onceward.Queued, later.State)

	_, err = w.backend.Decide(w.ctx, calls[0].ID, onceward.Allow)
	require.NoError(t, err)
	assert.Equal(t, onceward.Succeeded, w.settled(later).Outcome)
	first, err := w.backend.Call(w.ctx, calls[0].ID, 0)
	require.NoError(t, err)
	assert.Equal(t, onceward.Running, first.State)
}

func TestALiveDesktopIsKnownAgainAfterItsUserIsErased(t *testing.T) {
	w := newWorld(t, time.Minute, func(config *server.Config) { config.Broker.PickupWindow = time.Second })
	w.start()
	described := func() api.Device {
		devices, err := client.Collect(w.backend.Devices(w.ctx, user))
		require.NoError(t, err)
		return devices[0]
	}
	before := described()
	_, err := w.backend.Erase(w.ctx, user)
	require.NoError(t, err)
	w.eventually(func() bool {
		erasure, err := w.backend.Erasure(w.ctx, user)
		now := described()
		assert.NotEmpty(t, now.Name)
		assert.Len(t, now.Tools, len(before.Tools))
		return err == nil && !erasure.FinishedAt.IsZero() && now.Name == before.Name && now.Tools[0].Description != ""
	})
}
