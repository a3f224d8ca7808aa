package mcp_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

func TestARepeatIsNotSubmittedIfTheBackupHasItsTurnButNotItsCall(t *testing.T) {
	const args = `{"idempotencyKey":"k","n":1}`
	s := servertest.Start(t)
	device, key := s.Device(t, "u", work), agentKey(t, s, "u")
	backup := filepath.Join(t.TempDir(), "backup")
	must(server.Backup(t.Context(), s.Config.StorageConfig, backup, zerolog.Nop()))
	url, _ := hasty(t, s)
	turn, _ := onceward.SplitCallID(connect(t, url, key).call("work", args).Call)
	s.Stop()

	// The turn is opened on a restored copy, which is then restored again.
	storage := server.StorageConfig{Data: t.TempDir()}
	sealKey := must(os.ReadFile(filepath.Join(s.Config.Data, server.SealKeyFile)))
	require.NoError(t, os.WriteFile(filepath.Join(storage.Data, server.SealKeyFile), sealKey, 0o600))
	must(server.Restore(t.Context(), storage, bytes.NewReader(must(os.ReadFile(backup))), zerolog.Nop()))
	s = servertest.Start(t, servertest.On(storage))
	must(s.Client(t, key).OpenTurn(t.Context(), turn, api.OpenTurn{DeviceID: device.ID}))
	s.Stop()
	require.NoError(t, server.RestoreInPlace(t.Context(), storage, zerolog.Nop()))

	s = servertest.Start(t, servertest.On(storage))
	assert.Contains(t, connect(t, s.URL, key).call("work", args).words, "It was not submitted again")
}
