package cluster

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/pgtest"
)

func TestHoldsMeasureElapsedTimeWhenTheDatabasesClockIsSet(t *testing.T) {
	for name, log := range map[string]func(*testing.T) []string{
		"postgres":   func(*testing.T) []string { return nil },
		"eventstore": func(t *testing.T) []string { return []string{"--log", esdbtest.URL(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, database := t.Context(), pgtest.Start(t)
			setClock := database.FakeClock(t)
			flags := append(e2e.Postgres(database.Database(t)), log(t)...)
			first := e2e.Serve(t, flags...)
			hold := func(node *e2e.Server, slot, run string, lease onceward.Millis) (api.Slot, error) {
				return node.Admin.HoldSlot(ctx, slot, api.SlotRequest{ExecutionID: run, Lease: &lease})
			}
			_, err := hold(first, "long", "a", 10*onceward.Minute)
			require.NoError(t, err)

			setClock(24 * time.Hour)
			first.Stderr.Await(`wall clock was set`)
			second := e2e.Serve(t, flags...)
			first.Restart()
			for _, node := range []*e2e.Server{first, second} {
				_, err = hold(node, "long", "b", onceward.Second)
				assert.Equal(t, http.StatusConflict, client.StatusOf(err), "the slot passed on while its hold lasted")
			}
			_, err = hold(second, "short", "a", onceward.Second)
			require.NoError(t, err)

			second.Kill()
			setClock(0)
			first.Stderr.Await(`wall clock was set`)
			second.Restart()
			for run, node := range map[string]*e2e.Server{"b": first, "c": second} {
				var held api.Slot
				require.Eventually(t, func() bool {
					held, err = hold(node, "short", run, onceward.Second)
					return err == nil
				}, e2e.Timeout, 50*time.Millisecond, "a hold of a second never ended")
				assert.WithinDuration(t, time.Now(), held.Owner.Until, time.Minute)
			}
		})
	}
}
