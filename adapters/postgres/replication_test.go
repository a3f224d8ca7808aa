package postgres

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

// replicatedPair returns a database on a primary, and its synchronous standby.
func replicatedPair(t *testing.T) (url string, primary, standby *pgtest.Server) {
	primary = pgtest.Start(t)
	return primary.Database(t), primary, primary.Standby(t)
}

// endWaits calls a function such as pg_cancel_backend on every session that waits for the standby, until stop is called.
func endWaits(t *testing.T, url, function string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	var ending sync.WaitGroup
	ending.Go(func() {
		defer conn.Close(t.Context())
		for sleep.For(ctx, 5*time.Millisecond) {
			_, _ = conn.Exec(t.Context(), `SELECT `+function+`(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
		}
	})
	return func() { cancel(); ending.Wait() }
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	t.Cleanup(cancel)
	return ctx
}

// requireNotShown requires that each way of reading the log fails, or ends at position 1.
func requireNotShown(t *testing.T, log store.Log) {
	t.Helper()
	var reads sync.WaitGroup
	ctx := briefly(t)
	check := func(name string, last events.Position, err error) {
		if err != nil {
			assert.ErrorIs(t, err, store.ErrUnavailable, name)
		} else {
			assert.EqualValues(t, 1, last, name)
		}
	}
	reads.Go(func() { head, err := log.Head(ctx); check("Head", head, err) })
	reads.Go(func() { last, err := log.Last(ctx, "turn-a"); check("Last", last.Position, err) })
	reads.Go(func() { all, err := log.ReadAll(ctx, 0, 9); check("ReadAll", events.Position(len(all)), err) })
	reads.Go(func() {
		all, err := log.ReadStream(ctx, "turn-a", 0, 9)
		check("ReadStream", events.Position(len(all)), err)
	})
	reads.Wait()
}

func TestNothingIsAcknowledgedOrShownThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings, pooler []string
		pooled           bool
		endBy            string
	}{
		"statement_timeout":        {settings: []string{"statement_timeout = 300"}},
		"statement_timeout pooled": {settings: []string{"statement_timeout = 300", "lock_timeout = 200"}, pooled: true},
		"warnings hidden":          {settings: []string{"client_min_messages = error"}, pooled: true, endBy: "pg_cancel_backend"},
		"cancel requests":          {endBy: "pg_cancel_backend"},
		"ended sessions":           {endBy: "pg_terminate_backend"}, // as by transaction_timeout
		"synchronous_commit":       {settings: []string{"synchronous_commit = local"}},
		"query_timeout":            {pooler: []string{"query_timeout = 0.5"}, pooled: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			direct, _, standby := replicatedPair(t)
			first := conformance.Entry("turn-a", 0, 1)
			conformance.Commit(t, node(t, direct).Store().Log, first)
			for _, setting := range c.settings {
				pgtest.Exec(t, direct, `ALTER ROLE CURRENT_USER SET `+setting)
			}
			url := direct
			if c.pooled {
				url = pgtest.PgBouncer(t, direct, c.pooler...)
			}
			writer, reader := node(t, url).Store(), node(t, url).Store()
			standby.Stop()
			stopEnding := func() {}
			if c.endBy != "" {
				stopEnding = endWaits(t, direct, c.endBy)
			}

			entry, content := conformance.Entry("turn-a", 1, 1), []store.Payload{conformance.Payload("ada", nil)}
			require.ErrorIs(t, writer.Log.Append(briefly(t), []store.Append{entry})[0].Err, store.ErrUnknownCommit)
			assert.Error(t, writer.Payloads.Put(briefly(t), content))
			for _, s := range []store.Store{writer, reader} {
				assert.Error(t, s.Log.Append(briefly(t), []store.Append{entry})[0].Err, "a repeat that may find its own commit")
				assert.Error(t, s.Payloads.Put(briefly(t), content), "a repeat that writes nothing")
				requireNotShown(t, s.Log)
			}

			stopEnding()
			standby.Restart(t)
			eventually(t, func() bool { return appendOne(t, writer, entry).Last == 2 })
			eventually(t, func() bool { head, _ := reader.Log.Head(t.Context()); return head == 2 })
		})
	}
}

// Recovery makes a commit visible that was still waiting for the standby at the crash.
func TestARestartedPrimaryShowsNothingThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	url, primary, standby := replicatedPair(t)
	s := node(t, pgtest.Via(t, url, primary.Addr, standby.Addr)).Store()
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 1))
	standby.Stop()
	var appending sync.WaitGroup
	appending.Go(func() {
		assert.ErrorIs(t, appendOne(t, s, conformance.Entry("turn-a", 1, 1)).Err, store.ErrUnknownCommit)
	})
	pgtest.Exec(t, url, `DO $$ BEGIN
		WHILE NOT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep') LOOP
			PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
		END LOOP;
	END $$`)
	primary.Crash()
	appending.Wait()
	primary.Restart(t)

	backup, err := OpenForBackup(t.Context(), url+"&connect_timeout=30", zerolog.Nop())
	require.NoError(t, err)
	assert.Len(t, conformance.ReadAll(t, backup.Store().Log), 2, "a backup does not need the standby")
	require.NoError(t, backup.Close())
	requireNotShown(t, s.Log)

	primary.Crash()
	standby.Restart(t)
	standby.Promote(t)
	eventually(t, func() bool { head, _ := s.Log.Head(t.Context()); return head == 1 })
}

func TestANodeReadsWhatAnotherHasHadReplicated(t *testing.T) {
	t.Parallel()
	url, _, _ := replicatedPair(t)
	writer, reader := node(t, url).Store().Log, node(t, url).Store().Log
	for version := range int64(5) {
		conformance.Commit(t, writer, conformance.Entry("turn-a", version, 1))
		last, err := reader.Last(t.Context(), "turn-a")
		require.NoError(t, err)
		assert.Equal(t, version+1, last.Version)
	}
}
