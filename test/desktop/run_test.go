//go:build linux

package desktop

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

func TestStopKillsTheWholeGroupAndIsConfirmed(t *testing.T) {
	for name, command := range map[string]string{"one group": stubborn, "two groups": strayed} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, time.Minute)
			w.start()
			call := w.submit(shell(command))
			dead := w.awaitStubborn()
			_, err := w.backend.StopTurn(w.ctx, call.Turn)
			require.NoError(t, err)
			dead()

			assert.Equal(t, "partial\n", w.output(w.resolved(call).Data).Stdout)
			turn, err := w.backend.Turn(w.ctx, call.Turn)
			require.NoError(t, err)
			assert.Empty(t, turn.Unconfirmed)
		})
	}
}

func TestAHangingCommandReportsItsOwnTimeout(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	submit := shell("echo partial; sleep 600")
	submit.Timeout = new(8 * onceward.Second) // the least that leaves the report a whole second
	settlement := w.run(submit)
	assert.Equal(t, onceward.TimedOut, settlement.Reason)
	assert.Equal(t, "partial\n", w.output(settlement.Data).Stdout)
}

func TestAShutdownStopsItsCommandsAndSaysSo(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	call := w.submit(shell(stubborn))
	dead := w.awaitStubborn()
	w.end(syscall.SIGTERM)
	dead()
	assert.Contains(t, w.settled(call).Message.String(), "shut down")
}

func TestAGibibyteOfOutputTakesLittleMemory(t *testing.T) {
	w := newWorld(t, 6*time.Second)
	w.start()
	before := e2e.PeakMiB(t, w.desktop.Process.Pid)
	// The pause outlasts a lease, so the call also needs its renewals.
	settlement := w.run(shell("echo head; head -c 1073741824 /dev/zero; sleep 6; echo tail; exit 3"))
	output := w.output(settlement.Data)
	assert.Equal(t, onceward.Failed, settlement.Outcome)
	assert.Equal(t, 3, output.ExitCode)
	assert.EqualValues(t, 1<<30+10, output.StdoutBytes)
	assert.True(t, output.Truncated && strings.HasPrefix(output.Stdout, "head\n") && strings.HasSuffix(output.Stdout, "tail\n"))
	assert.Less(t, e2e.PeakMiB(t, w.desktop.Process.Pid)-before, 128, "MiB, with room for the race detector")
}

func TestCredentialsAreOutOfReach(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	env := w.output(w.run(shell("env")).Data).Stdout
	assert.True(t, strings.Contains(env, "PATH="))
	assert.False(t, strings.Contains(env, w.Token) || strings.Contains(env, "ONCEWARD_"))

	read := func(path string) onceward.Outcome {
		return w.run(api.Submit{Tool: "read_local_file", Args: api.JSON(`{"path":"` + path + `"}`)}).Outcome
	}
	require.NoError(t, os.WriteFile(w.at("note"), nil, 0o600))
	assert.Equal(t, onceward.Succeeded, read("note"))
	assert.Equal(t, onceward.NotStarted, read("state/device.json"))
}

func TestRulesAnswerAndTheRestWaits(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.Allow = nil
	w.policy("commands = {allow = ['echo *'], deny = ['rm']}")
	w.start()
	compound := w.asks(w.submit(shell(effect + "true")))
	assert.Equal(t, "hello\n", w.output(w.run(shell("echo hello")).Data).Stdout)
	assert.Equal(t, onceward.RefusedByDevice, w.run(shell(effect+"rm note")).Reason)
	assert.Zero(t, w.effects())

	decided, err := w.backend.Decide(w.ctx, compound.ID, onceward.Allow)
	require.NoError(t, err)
	assert.True(t, decided.Applied)
	assert.Equal(t, onceward.Succeeded, w.settled(compound).Outcome)
	assert.Equal(t, 1, w.effects())
}

func TestADeadMCPServerShowsAndStartsNothing(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.policy("tools.'web__*' = 'allow'\nmcp.web.command = 'false'")
	w.start()
	devices, err := client.Collect(w.backend.Devices(w.ctx, user))
	require.NoError(t, err)
	tools := devices[0].Tools
	assert.Contains(t, tools[len(tools)-1].Unavailable, `"web" is not running`)

	settlement := w.run(api.Submit{Tool: "web__open"})
	assert.Equal(t, onceward.NotStarted, settlement.Outcome)
	assert.Contains(t, settlement.Message.String(), "web")
}

func TestPairingIsRememberedForOneServerAndOneProcess(t *testing.T) {
	w := newWorld(t, time.Minute)
	pair := func() {
		pairing, err := w.backend.CreatePairing(w.ctx, user)
		require.NoError(t, err)
		w.Token, w.PairingCode = "", pairing.Code
		w.start()
	}
	pair()
	first, running := w.deviceID, w.desktop
	assert.Contains(t, w.launch(), "another desktop is already using")
	w.desktop = running
	for _, name := range []string{"", "/device.json", "/journal"} {
		info, err := os.Stat(w.StateDir + name)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, name)
	}
	for _, w.PairingCode = range []string{w.PairingCode, ""} {
		w.end(syscall.SIGTERM)
		w.start()
		assert.Equal(t, first, w.deviceID)
	}

	require.NoError(t, w.backend.RevokeDevice(w.ctx, first))
	lastWords, _ := w.says.ReadString('\n')
	assert.Contains(t, lastWords, "pair it again")
	assert.Contains(t, w.launch(), "pair it again")
	w.Server += "/elsewhere"
	assert.Contains(t, w.launch(), "is not paired with")

	w.Server = w.network.URL
	pair()
	assert.NotEqual(t, first, w.deviceID)
	assert.Equal(t, onceward.Succeeded, w.run(shell("true")).Outcome)
}
