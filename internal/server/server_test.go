package server_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/pgtest"
	"github.com/onceward/onceward/test/servertest"
)

func TestOpenWorkOutlastsARestartAndAChangeOfSealKey(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		old, current := content.NewSealKey(), content.NewSealKey()
		sealedWith := func(keys ...content.SealKey) servertest.Option {
			return func(config *server.Config) { config.SealKeys = keys }
		}
		first := servertest.Start(t, on, sealedWith(old))
		device := first.Device(t, "u")
		_, err := first.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "u", DeviceID: device.ID})
		require.NoError(t, err)
		_, err = first.Admin.Submit(t.Context(), "t", api.Submit{Key: "k", Tool: "x", Args: api.JSON(`{"n":1}`), Approval: true}, 0)
		require.NoError(t, err)
		first.Stop()
		servertest.Start(t, on, sealedWith(current, old)).Stop()

		_, err = server.Open(t.Context(), first.Config)
		require.ErrorContains(t, err, "the seal key is not the one")

		call, err := servertest.Start(t, on, sealedWith(current)).Admin.Call(t.Context(), "t.k", 0)
		require.NoError(t, err)
		assert.Equal(t, onceward.AwaitingApproval, call.State)
		assert.JSONEq(t, `{"n":1}`, string(call.Args))
	})
}

func TestKeysThatTheNodeMakesArePrivateAndSurviveAnEditor(t *testing.T) {
	first := servertest.Start(t)
	first.Stop()
	for _, name := range []string{server.AdminKeyFile, server.SealKeyFile} {
		path := filepath.Join(first.Config.Data, name)
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte("\ufeff"+string(text)+"\r\n"), 0o600))
	}
	assert.Equal(t, first.AdminKey, servertest.Start(t, servertest.On(first.Config.StorageConfig)).AdminKey)
}

func TestNoKeyIsMadeForAStoreThatIsSealedAlready(t *testing.T) {
	folder := server.StorageConfig{Data: t.TempDir()}
	servertest.Start(t, servertest.On(server.StorageConfig{Data: folder.Data, SealKeys: []content.SealKey{content.NewSealKey()}})).Stop()
	_, err := server.Open(t.Context(), server.Config{StorageConfig: folder})
	require.ErrorContains(t, err, "give --seal-key")
	assert.NoFileExists(t, filepath.Join(folder.Data, server.SealKeyFile))
}

func TestASharedDatabaseNeedsASealKey(t *testing.T) {
	_, err := server.Open(t.Context(), server.Config{StorageConfig: server.StorageConfig{Data: t.TempDir(), DB: pgtest.URL(t)}})
	require.ErrorContains(t, err, "--seal-key")
}

func TestALongPickupWindowLeavesAnIdleDesktopPresent(t *testing.T) {
	s := servertest.Start(t, func(config *server.Config) { config.Broker.PickupWindow = 5 * time.Minute })
	timings, err := s.Device(t, "ada").Register(t.Context(), api.Register{Name: "laptop", AppVersion: "1", Platform: "linux"})
	require.NoError(t, err)
	require.Equal(t, 40*time.Second, timings.Reconcile.Duration())
}
