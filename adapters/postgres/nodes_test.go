package postgres

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

// bothWays runs test on a direct connection, and through PgBouncer.
func bothWays(t *testing.T, test func(t *testing.T, url string)) {
	t.Run("direct", func(t *testing.T) { t.Parallel(); test(t, pgtest.URL(t)) })
	t.Run("pooled", func(t *testing.T) { t.Parallel(); test(t, pgtest.PgBouncer(t, pgtest.URL(t))) })
}

func TestNodesStartTogether(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, url string) {
		for range 2 {
			var nodes sync.WaitGroup
			for range 6 {
				nodes.Go(func() {
					if db, err := open(t.Context(), url+"&connect_timeout=30", zerolog.Nop(), time.Minute, migrations.Postgres.Apply); assert.NoError(t, err) {
						assert.NoError(t, db.Close())
					}
				})
			}
			nodes.Wait()
			// The second round finds the table of versions in place, as an upgrade does.
			pgtest.Exec(t, url, `DO $$ DECLARE name text; BEGIN
				FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'onceward_migrations' LOOP
					EXECUTE format('DROP TABLE IF EXISTS %I CASCADE', name);
				END LOOP;
				FOR name IN SELECT oid::regprocedure FROM pg_proc WHERE pronamespace = 'public'::regnamespace LOOP
					EXECUTE 'DROP ROUTINE ' || name;
				END LOOP;
				DELETE FROM onceward_migrations WHERE version_id > 0;
			END $$`)
		}
	})
}

// watch returns a function that waits until s is told of a change and finds count events.
func watch(t *testing.T, s store.Store) (await func(count int)) {
	changed := make(chan struct{}, 1)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() {
		s.Log.Watch(t.Context(), func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
	})
	return func(count int) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for {
			select {
			case <-ctx.Done():
				t.Fatalf("not told of event %d", count)
			case <-changed:
				if head, err := s.Log.Head(ctx); err == nil && int(head) >= count {
					return
				}
			}
		}
	}
}

func TestANodeHearsOfAnothersAppends(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, url string) {
		writer, await := node(t, url).Store(), watch(t, node(t, url).Store())
		await(0)
		for version := range 20 {
			conformance.Commit(t, writer.Log, conformance.Entry("turn-a", int64(version), 1))
			await(version + 1)
		}
		pgtest.Exec(t, url, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
			WHERE datname = current_database() AND starts_with(application_name, '`+watcherPrefix+`')`)
		conformance.Commit(t, writer.Log, conformance.Entry("turn-a", 20, 1))
		await(21)
	})
}

func TestALoneNodeSendsNoHints(t *testing.T) {
	db := node(t, pgtest.URL(t))
	watch(t, db.Store())(0)
	require.NoError(t, db.probe(t.Context()))
	assert.False(t, db.hints.watched.Load())
}

func TestPresenceIsShared(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, url string) {
		first, second, reader := node(t, url), node(t, url), node(t, url).Store()
		now := onceward.InstantOf(time.Now())
		reader.Presence.Touch("laptop", now.Add(-onceward.Hour))
		first.presence.Touch("laptop", now)
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		first.presence.flush(ended, time.Minute) // A failed flush loses nothing.
		eventually(t, func() bool {
			seen, err := reader.Presence.LastSeen(t.Context(), "laptop")
			return err == nil && seen == now
		})

		second.presence.Touch("laptop", now.Add(-onceward.Minute))
		second.presence.flush(t.Context(), time.Minute)
		seen, err := node(t, url).presence.LastSeen(t.Context(), "laptop")
		require.NoError(t, err)
		assert.Equal(t, now, seen, "an older time does not replace a newer")
	})
}
