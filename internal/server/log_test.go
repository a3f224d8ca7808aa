package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/servertest"
)

func TestAFullTurnIsSubmittedAndStoppedWithinEventStoreDBsLimit(t *testing.T) {
	s := servertest.Start(t, servertest.On(server.StorageConfig{Data: t.TempDir(), LogURL: esdbtest.URL(t)}),
		func(config *server.Config) { config.Broker.PickupWindow = time.Hour })
	backend := s.Client(t, s.AdminKey, client.WithoutRetries())
	ctx := client.WithTraceparent(t.Context(), "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	turn, err := backend.OpenTurn(ctx, "full", api.OpenTurn{User: "ada"})
	require.NoError(t, err)
	steps := make([]api.Submit, onceward.MaxOpenCalls)
	for i := range steps {
		steps[i] = api.Submit{Key: fmt.Sprintf("%0128d", i), Tool: "terminal"}
	}
	calls, err := backend.Steps(ctx, turn.ID, steps, 0)
	require.NoError(t, err)
	_, err = backend.StopTurn(ctx, turn.ID)
	require.NoError(t, err)
	last, err := backend.Call(ctx, calls[len(calls)-1].ID, 0)
	require.NoError(t, err)
	require.Equal(t, onceward.Stopped, last.Settlement.Reason)
}
