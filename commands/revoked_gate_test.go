package commands_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

// turnOutage is a log that, while down, takes no append to a turn.
type turnOutage struct {
	store.Log
	down atomic.Bool
}

func (l *turnOutage) Append(ctx context.Context, batch []store.Append) []store.Appended {
	if kind, _ := batch[0].Stream.Split(); kind == events.Turns && l.down.Load() {
		return slices.Repeat([]store.Appended{{Err: store.ErrUnavailable}}, len(batch))
	}
	return l.Log.Append(ctx, batch)
}

// A revocation and the end of the device's turns are separate appends.
func TestNothingSlipsPastARevokedDeviceWhileItsTurnIsStillOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const laptop = "00000000-0000-4000-8000-000000000000"
		ctx, backend, s := t.Context(), access.Server(), memstore.New()
		log := &turnOutage{Log: s.Log}
		s.Log = log
		b, err := server.OpenBroker(ctx, s, content.Secret{}, server.BrokerConfig{})
		require.NoError(t, err)
		go func() { assert.NoError(t, b.Run(ctx)) }()

		session, err := b.Commands.Credentials.OpenSession(ctx, backend, api.OpenSession{User: "ada"})
		require.NoError(t, err)
		ada, err := b.Auth.Authenticate(ctx, session.Token)
		require.NoError(t, err)
		_, err = b.Commands.Devices.Register(ctx, ada, api.Register{
			DeviceID: laptop, Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1},
			Tools: []api.Tool{{Name: "risky", Approval: true}}, Approvals: onceward.ApprovalsLocal,
		})
		require.NoError(t, err)
		risky := api.Submit{Key: "before", Tool: "risky", Fallback: onceward.FallbackBackend}
		for _, turn := range []string{"a", "b"} {
			_, err = b.Commands.Calls.OpenTurn(ctx, backend, turn, api.OpenTurn{User: "ada", DeviceID: laptop})
			require.NoError(t, err)
			_, err = b.Commands.Calls.Submit(ctx, backend, turn, risky, queries.Wait{})
			require.NoError(t, err)
		}
		log.down.Store(true)
		require.ErrorIs(t, b.Commands.Devices.Revoke(ctx, backend, laptop), store.ErrUnavailable)
		log.down.Store(false)

		risky.Key = "after"
		_, err = b.Commands.Calls.Submit(ctx, backend, "a", risky, queries.Wait{})
		assert.Equal(t, onceward.CodeTurnClosed, onceward.CodeOf(err), "the call would have been offered ungated")
		decided, err := b.Commands.Calls.AnswerApproval(ctx, backend, "b.before", api.Decide{Decision: onceward.Allow})
		require.NoError(t, err)
		assert.False(t, decided.Applied, "only the device itself may allow its calls")
	})
}
