//go:build linux

package desktop

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/pgtest"
	"github.com/onceward/onceward/test/servertest"
)

// clockOff gives a server a database whose clock, which the server goes by, is off by some hours.
func clockOff(t *testing.T, hours int) servertest.Option {
	onPostgres := servertest.OnPostgres(t)
	return func(config *server.Config) {
		onPostgres(config)
		pgtest.Exec(t, config.DB,
			fmt.Sprintf(`CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz
				RETURN pg_catalog.clock_timestamp() + interval '%d hours'`, hours),
			`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$`)
	}
}

func TestAClockSevenHoursOffChangesNothing(t *testing.T) {
	for _, hours := range []int{-7, 7} {
		t.Run(fmt.Sprint(hours), func(t *testing.T) {
			w := newWorld(t, 6*time.Second, clockOff(t, hours))
			w.start()
			call := w.submit(shell(effect))
			assert.InDelta(t, hours, time.Until(call.SubmittedAt).Hours(), 0.1, "the clocks differ")
			assert.Equal(t, onceward.Succeeded, w.settled(call).Outcome)

			// It outlasts a lease, and is stopped by the desktop when its budget ends.
			hanging := shell(effect + "echo partial; sleep 600")
			hanging.Timeout = new(8 * onceward.Second)
			settlement := w.run(hanging)
			assert.Equal(t, onceward.TimedOut, settlement.Reason)
			assert.Equal(t, "partial\n", w.output(settlement.Data).Stdout)
			assert.Equal(t, 2, w.effects())
		})
	}
}
