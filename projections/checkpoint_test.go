package projections_test

import (
	"bytes"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
	"github.com/onceward/onceward/test/servertest"
)

// stopped stops a server, and passes change its store.
func stopped(t *testing.T, s *servertest.Server, change func(store.Store)) {
	s.Stop()
	storage := must(server.OpenStorage(t.Context(), s.Config.StorageConfig, s.Config.Log))
	change(storage.Store)
	require.NoError(t, storage.Close())
}

func TestADamagedCheckpointDoesNotBringBackARevokedKey(t *testing.T) {
	for name, damage := range map[string]func(c *store.Checkpoint, head events.Position){
		"position": func(c *store.Checkpoint, head events.Position) { c.Position = head },
		"state": func(c *store.Checkpoint, _ events.Position) {
			c.State = bytes.Clone(c.State)
			c.State[len(c.State)/2]++
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t)
			on := servertest.On(s.Config.StorageConfig)
			key := must(s.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAuditor}))
			var earlier store.Checkpoint
			stopped(t, s, func(s store.Store) { earlier = must(s.Checkpoints.Load(t.Context(), live.Name)) })
			s = servertest.Start(t, on)
			require.NoError(t, s.Admin.RevokeKey(t.Context(), key.ID))
			stopped(t, s, func(s store.Store) {
				damage(&earlier, must(s.Log.Head(t.Context())))
				require.NoError(t, s.Checkpoints.Save(t.Context(), earlier))
			})

			_, err := servertest.Start(t, on).Client(t, key.Secret).Projections(t.Context())
			require.Equal(t, onceward.CodeUnauthenticated, onceward.CodeOf(err))
		})
	}
}

func TestANodeDoesNotStartOnALogNewerThanItKnows(t *testing.T) {
	s := servertest.Start(t)
	stopped(t, s, func(s store.Store) {
		// What a binary leaves whose catalogue has one more version of an event.
		newer := events.Record{ID: ulid.Make(), Stream: "turn-t", Version: 1, Type: "turn.stopped", Schema: 99, JSON: []byte("{}")}
		appended := s.Log.Append(t.Context(), []store.Append{{Stream: newer.Stream, Records: []events.Record{newer}}})[0]
		require.NoError(t, appended.Err)
		require.NoError(t, s.Checkpoints.Save(t.Context(), store.Checkpoint{Name: live.Name, Version: live.Version + 1, Position: appended.Last}))
	})
	_, err := server.Open(t.Context(), s.Config)
	require.ErrorContains(t, err, "the log is newer than this binary")
}
