package server_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
	"github.com/onceward/onceward/test/memstore"
)

// slowStart runs meanwhile during each read from the start of the log.
type slowStart struct {
	store.Log
	meanwhile func()
}

func (l slowStart) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	if after == 0 {
		l.meanwhile()
	}
	return l.Log.ReadAll(ctx, after, limit)
}

func TestRequestsGoOnWhileARebuiltViewReadsTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), memstore.New()
		var b *server.Broker
		start := func() {
			var err error
			b, err = server.OpenBroker(ctx, s, content.Secret{}, server.BrokerConfig{})
			require.NoError(t, err)
			go func(b *server.Broker) { assert.NoError(t, b.Run(ctx)) }(b)
		}
		open := func(turn string) {
			_, err := b.Commands.Calls.OpenTurn(ctx, access.Server(), turn, api.OpenTurn{User: "ada"})
			require.NoError(t, err)
		}
		start()
		open("stored")
		require.NoError(t, b.View().Save(ctx, s.Checkpoints))
		s.Log = slowStart{s.Log, func() { open("meanwhile") }}
		start()
		open("recent")

		require.NoError(t, b.Adopt(ctx, live.New()))
		assert.Len(t, b.View().ListTurns("ada"), 3)
	})
}
