package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/servertest"
)

func TestTheIdleIntervalKeepsADesktopFromCountingAsOffline(t *testing.T) {
	for offlineAfter, want := range map[time.Duration]time.Duration{0: 40 * time.Second, time.Minute: 24 * time.Second, 20 * time.Second: 10 * time.Second} {
		s := servertest.Start(t, func(config *server.Config) { config.Broker.OfflineAfter = offlineAfter })
		timings, err := s.Device(t, "ada").Register(t.Context(), api.Register{Name: "laptop", AppVersion: "1", Platform: "linux"})
		require.NoError(t, err)
		assert.Equal(t, want, timings.IdleReconcile.Duration(), "offline after %s", offlineAfter)
	}
}

func TestAnIdleDesktopOnTheConnectionPullsSeldom(t *testing.T) {
	t.Parallel()
	const reconcile = 100 * time.Millisecond
	s := servertest.Start(t, func(config *server.Config) { config.Broker.PickupWindow = reconcile * 3 / 2 })
	session, err := s.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"})
	require.NoError(t, err)
	executor, err := desktop.New(desktop.Config{Server: s.URL, Token: session.Token, DeviceID: uuid.NewString(), Journal: &journal.Memory{}})
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, executor.Run(t.Context())) })

	var seen []time.Time
	require.Eventually(t, func() bool {
		for device := range s.Admin.Devices(t.Context(), "ada") {
			seen = slices.Compact(append(seen, device.LastSeenAt))
		}
		return len(seen) >= 8 // the first few are of its registering and connecting
	}, time.Minute, 10*time.Millisecond)
	assert.Greater(t, seen[7].Sub(seen[6]), 3*reconcile)
}

func TestADoorbellMovesToTheConnectionOnceThereIsOne(t *testing.T) {
	need.Time(t, "it waits for a heartbeat")
	t.Parallel()
	s := servertest.Start(t)
	registered := s.Device(t, "ada")
	address, err := url.Parse(s.URL)
	require.NoError(t, err)
	var isBusy atomic.Bool
	forward := httputil.NewSingleHostReverseProxy(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isBusy.Load() && r.Header.Get("Upgrade") != "" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	device, err := client.NewDevice(proxy.URL, registered.Session.Token, registered.ID)
	require.NoError(t, err)
	t.Cleanup(device.Close)

	isBusy.Store(true)
	bell, err := device.Doorbell(t.Context())
	require.NoError(t, err)
	require.False(t, bell.IsMultiplexed())
	isBusy.Store(false)
	_, err = device.Inbox(t.Context())
	require.NoError(t, err)
	ring, err := bell.Next()
	require.NoError(t, err)
	assert.Empty(t, ring.ToolCallIDs, "it asks for a pull")
	assert.True(t, bell.IsMultiplexed())

	turn, err := s.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada", DeviceID: registered.ID})
	require.NoError(t, err)
	call, err := s.Admin.Submit(t.Context(), turn.ID, api.Submit{Tool: onceward.TerminalTool}, 0)
	require.NoError(t, err)
	ring, err = bell.Next()
	require.NoError(t, err)
	assert.Equal(t, []string{call.ID}, ring.ToolCallIDs)
}

func TestAnErasureAsksItsUsersDesktopsToPull(t *testing.T) {
	s := servertest.Start(t)
	bell, err := s.Device(t, "ada").Doorbell(t.Context())
	require.NoError(t, err)
	_, err = s.Admin.Erase(t.Context(), "ada")
	require.NoError(t, err)
	ring, err := bell.Next()
	require.NoError(t, err)
	assert.Empty(t, ring.ToolCallIDs)
}
