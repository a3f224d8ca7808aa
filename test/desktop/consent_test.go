//go:build linux

package desktop

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

func write(path string) api.Submit {
	args, _ := api.Marshal(map[string]string{"path": path, "content": "written"})
	return api.Submit{Tool: "write_local_file", Args: args}
}

func read(path string) api.Submit {
	args, _ := api.Marshal(map[string]string{"path": path})
	return api.Submit{Tool: "read_local_file", Args: args}
}

// asks returns the call once it awaits approval, with the desktop's assessment. It fails if the call settles instead.
func (w *world) asks(call api.Call) api.Call {
	w.Helper()
	w.eventually(func() bool {
		now, err := w.backend.Call(w.ctx, call.ID, 0)
		if err == nil {
			call = now
		}
		return call.Assessment != nil || call.Settlement != nil
	})
	require.Nil(w, call.Settlement, "it did not ask")
	return call
}

func (w *world) answer(call api.Call, decision onceward.Decision) onceward.Outcome {
	_, err := w.backend.Decide(w.ctx, call.ID, decision)
	require.NoError(w, err)
	return w.settled(call).Outcome
}

func (w *world) grants() (grants []api.Grant) {
	for grant, err := range w.backend.Grants(w.ctx, user) {
		require.NoError(w, err)
		grants = append(grants, grant)
	}
	return grants
}

func (w *world) restartIn(root string) {
	w.end(syscall.SIGTERM)
	w.Roots = []string{root}
	w.start()
}

func TestARememberedCommandRunsUnaskedOnlyInTheFolderWhereItRan(t *testing.T) {
	for name, early := range map[string]bool{"answered as assessed": false, "answered while the desktop was away": true} {
		t.Run(name, func(t *testing.T) {
			w, other, remove := newWorld(t, time.Minute), t.TempDir(), shell("pwd; rm -rf out")
			require.NoError(t, os.Mkdir(filepath.Join(other, "out"), 0o700))
			w.Allow = nil
			w.start()
			if early {
				w.end(syscall.SIGTERM)
				call := w.submit(remove)
				_, err := w.backend.Decide(w.ctx, call.ID, onceward.AlwaysAllow)
				require.NoError(t, err)
				w.start()
				require.Equal(t, onceward.Succeeded, w.settled(call).Outcome)
			} else {
				require.Equal(t, onceward.Succeeded, w.answer(w.asks(w.submit(remove)), onceward.AlwaysAllow))
			}
			assert.Contains(t, w.grants()[0].Covers, w.root)
			assert.Equal(t, onceward.Succeeded, w.run(remove).Outcome)

			w.restartIn(other)
			call := w.asks(w.submit(remove))
			assert.Contains(t, call.Assessment.Covers, other)
			assert.DirExists(t, filepath.Join(other, "out"))
			assert.Equal(t, onceward.Succeeded, w.answer(call, onceward.AlwaysAllow))

			w.restartIn(w.root)
			assert.Equal(t, onceward.Succeeded, w.run(remove).Outcome, "the older grant stands too")
		})
	}
}

func TestAnApprovalDoesNotFollowTheDesktopToAnotherFolder(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.Allow = nil
	w.start()
	call := w.asks(w.submit(shell(effect)))
	w.end(syscall.SIGTERM)
	_, err := w.backend.Decide(w.ctx, call.ID, onceward.Allow)
	require.NoError(t, err)
	w.Roots = []string{t.TempDir()}
	w.start()
	assert.Contains(t, w.asks(call).Assessment.Covers, w.Roots[0])
}

func TestARememberedWriteCoversOnlyOrdinaryFiles(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	call := w.asks(w.submit(write("notes.txt")))
	assert.Contains(t, call.Assessment.Covers, "ordinary files")
	require.Equal(t, onceward.Succeeded, w.answer(call, onceward.AlwaysAllow))
	assert.Equal(t, onceward.Succeeded, w.run(write("more.txt")).Outcome)

	for _, path := range []string{".bashrc", ".git/hooks/pre-commit", ".bashrc"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(w.at(path)), 0o700))
		call := w.asks(w.submit(write(path)))
		assert.True(t, call.Assessment.Once, path)
		assert.NotEmpty(t, call.Assessment.Why, path)
		assert.Equal(t, onceward.Succeeded, w.answer(call, onceward.AlwaysAllow), path)
	}
	assert.Len(t, w.grants(), 1)
}

func TestReadingASecretAsksWithTheClockStopped(t *testing.T) {
	w := newWorld(t, time.Minute)
	for _, name := range []string{".env", ".env.example"} {
		require.NoError(t, os.WriteFile(w.at(name), []byte("A=1"), 0o600))
	}
	w.start()
	assert.Equal(t, onceward.Succeeded, w.run(read(".env.example")).Outcome)
	assert.Equal(t, onceward.NotStarted, w.answer(w.asks(w.submit(read(".env"))), onceward.Skip))

	secret := read(".env")
	secret.Timeout, secret.Slot = new(3*onceward.Second), "files"
	call := w.asks(w.submit(secret))
	time.Sleep(secret.Timeout.Duration())
	assert.Equal(t, onceward.Succeeded, w.answer(call, onceward.Allow))
}

func TestACommandThatARuleAllowsIsNeverGated(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.Allow = nil
	w.policy("commands.allow = ['pwd']")
	w.start()
	call := w.submit(shell("pwd"))
	require.Equal(t, onceward.Succeeded, w.settled(call).Outcome)
	history, err := w.backend.CallHistory(w.ctx, call.ID, api.Moment{})
	require.NoError(t, err)
	assert.Empty(t, history.Actors.Decided)

	assert.Equal(t, onceward.Succeeded, w.answer(w.asks(w.submit(shell("id"))), onceward.Allow))
	handedOn := shell("id")
	handedOn.Fallback = onceward.FallbackBackend
	assert.Equal(t, onceward.AwaitingApproval, w.submit(handedOn).State, "the backend would not ask")
}

func TestAGrantServesOnlyTheCallerThatItWasGivenTo(t *testing.T) {
	w := newWorld(t, time.Minute)
	w.start()
	inChat := func(caller *client.Backend) api.Call {
		turn, err := caller.OpenTurn(w.ctx, client.NewID(), api.OpenTurn{User: user, DeviceID: w.deviceID, ChatID: "cli"})
		require.NoError(t, err)
		call, err := caller.Submit(w.ctx, turn.ID, write("notes.txt"), 0)
		require.NoError(t, err)
		return call
	}
	newKey := func(request api.CreateKey) (*client.Backend, string) {
		key, err := w.backend.CreateKey(w.ctx, request)
		require.NoError(t, err)
		caller, err := client.NewBackend(w.Server, key.Secret)
		require.NoError(t, err)
		t.Cleanup(caller.Close)
		return caller, key.ID
	}
	agent, backend := api.CreateKey{Role: onceward.RoleAgent, User: user}, api.CreateKey{Role: onceward.RoleBackend}
	first, firstID := newKey(agent)
	second, _ := newKey(agent)
	product, _ := newKey(backend)
	for i, caller := range []*client.Backend{w.backend, first, second, product} {
		decision := []onceward.Decision{onceward.AllowChat, onceward.AlwaysAllow}[i%2]
		require.Equal(t, onceward.Succeeded, w.answer(w.asks(inChat(caller)), decision))
		assert.Equal(t, onceward.Succeeded, w.settled(inChat(caller)).Outcome)
	}
	rotated, _ := newKey(backend)
	assert.Equal(t, onceward.Succeeded, w.settled(inChat(rotated)).Outcome)

	require.NoError(t, w.backend.RevokeKey(w.ctx, firstID))
	assert.Len(t, w.grants(), 3)
}
