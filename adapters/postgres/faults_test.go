package postgres

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/pgtest"
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func appendOne(t *testing.T, s store.Store, entry store.Append) store.Appended {
	return s.Log.Append(t.Context(), []store.Append{entry})[0]
}

// recovered waits until s takes appends again.
func recovered(t *testing.T, s store.Store) {
	t.Helper()
	entry := conformance.Entry(events.Turns.Stream(ulid.Make().String()), 0, 1)
	eventually(t, func() bool { return appendOne(t, s, entry).Err == nil })
}

func requireUnavailable(t *testing.T, s store.Store) {
	t.Helper()
	ctx := t.Context()
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(s.Log.Head(ctx)), failure(s.Log.Last(ctx, "turn-a")), failure(s.Log.ReadAll(ctx, 0, 1)),
		failure(s.Payloads.Get(ctx, ulid.Make())), s.Payloads.Put(ctx, nil), s.Payloads.Scrub(ctx),
		failure(s.Checkpoints.Load(ctx, "inbox")), failure(s.Settings.All(ctx)), failure(s.Presence.LastSeen(ctx, "stranger")),
	} {
		require.ErrorIs(t, err, store.ErrUnavailable, "operation %d", i)
	}
}

func proxied(t *testing.T, url string) (*conformance.Proxy, string) {
	proxy := conformance.NewProxy(t, pgtest.Addr(t, url))
	return proxy, pgtest.Via(t, url, proxy.Addr)
}

func TestLostConnections(t *testing.T) {
	url := pgtest.URL(t)
	proxy, via := proxied(t, url)
	conformance.RunLostConnections(t, proxy, node(t, via).Store().Log, node(t, url).Store().Log)
}

func TestAFrozenNodeHoldsUpNoOther(t *testing.T) {
	url := pgtest.URL(t)
	proxy, via := proxied(t, url)
	frozen, other := node(t, via).Store(), node(t, url).Store()
	// The driver ends a request with Sync, the message on which a plain statement commits.
	const sync = "S\x00\x00\x00\x04"
	entry, answer, caught := conformance.Entry("turn-frozen", 0, 1), make(chan store.Appended), proxy.Catch("turn-frozen")
	go func() { answer <- appendOne(t, frozen, entry) }()
	request := <-caught
	require.Equal(t, sync, string(request.Bytes[len(request.Bytes)-len(sync):]))
	_, err := request.Server.Write(request.Bytes[:len(request.Bytes)-len(sync)])
	require.NoError(t, err)

	eventually(t, func() bool { return len(conformance.ReadAll(t, other.Log)) == 1 })
	conformance.Commit(t, other.Log, conformance.Entry("turn-other", 0, 1))
	require.NoError(t, request.Client.Close())
	conformance.RequireHonest(t, frozen.Log, entry, <-answer)
}

// A trigger stands in for the disk, and fails the append after its events are written.
func TestAFullDiskRefusesAndRecovers(t *testing.T) {
	db := node(t, pgtest.URL(t))
	_, err := db.Views().Exec(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER disk_full BEFORE INSERT ON onceward_payloads EXECUTE FUNCTION fail()`)
	require.NoError(t, err)
	entry := conformance.Entry("turn-a", 0, 1)
	entry.Payloads = []store.Payload{conformance.Payload("ada", []byte("sealed"))}
	answer := appendOne(t, db.Store(), entry)
	require.ErrorIs(t, answer.Err, store.ErrUnavailable)

	_, err = db.Views().Exec(`DROP FUNCTION fail CASCADE`)
	require.NoError(t, err)
	conformance.RequireHonest(t, db.Store().Log, entry, answer)
}

func TestARestartedServer(t *testing.T) {
	server := pgtest.Start(t)
	s := node(t, server.Database(t)).Store()
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 2))
	before := conformance.ReadAll(t, s.Log)

	server.Crash()
	requireUnavailable(t, s)
	entry := conformance.Entry("turn-a", 2, 1)
	answer := appendOne(t, s, entry)
	require.Error(t, answer.Err)
	s.Presence.Touch("laptop", onceward.InstantOf(time.Now()))

	server.Restart(t)
	assert.Equal(t, before, conformance.ReadAll(t, s.Log))
	recovered(t, s)
	conformance.RequireHonest(t, s.Log, entry, answer)
}

func TestASilentServer(t *testing.T) {
	t.Parallel()
	proxy, via := proxied(t, pgtest.URL(t))
	db := nodeWithTimeout(t, via+"&connect_timeout=2", 2*time.Second)
	s := db.Store()
	recovered(t, s)

	proxy.Silence(true)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := s.Log.Head(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	entry := conformance.Entry("turn-a", 0, 1)
	answer := appendOne(t, s, entry)
	require.Error(t, answer.Err)

	eventually(t, db.health.silent.Load)
	requireUnavailable(t, s)
	assert.ErrorContains(t, appendOne(t, s, entry).Err, "not answering", "refused without a wait")

	proxy.Silence(false)
	recovered(t, s)
	conformance.RequireHonest(t, s.Log, entry, answer)
}

func TestFailoverToASynchronousStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.Start(t)
	url := primary.Database(t)
	standby := primary.Standby(t)
	s := node(t, pgtest.Via(t, url, standby.Addr, primary.Addr)+"&target_session_attrs=read-write").Store()
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 3))
	before := conformance.ReadAll(t, s.Log)

	// What the standby lacks is neither acknowledged nor shown, even when sent again.
	standby.Stop()
	entry := conformance.Entry("turn-a", 3, 1)
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		require.Error(t, s.Log.Append(ctx, []store.Append{entry})[0].Err)
		cancel()
	}
	assert.Equal(t, before, conformance.ReadAll(t, s.Log))

	primary.Crash()
	standby.Restart(t)
	requireUnavailable(t, s)
	standby.Promote(t)
	recovered(t, s)
	assert.Equal(t, before, conformance.ReadAll(t, s.Log)[:len(before)])
	conformance.RequireHonest(t, s.Log, entry, store.Appended{Err: store.ErrUnknownCommit})
}

func TestAReadOnlyServerRefusesAppendsForCertain(t *testing.T) {
	db := node(t, pgtest.URL(t))
	_, err := db.appends.try(t.Context(), 0, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET default_transaction_read_only = on`)
		return err
	})
	require.NoError(t, err)
	entry := conformance.Entry("turn-a", 0, 1)
	answer := appendOne(t, db.Store(), entry)
	require.ErrorIs(t, answer.Err, store.ErrUnavailable)
	conformance.RequireHonest(t, db.Store().Log, entry, answer)
}

func TestServerDefaultsWeakenNothing(t *testing.T) {
	url := pgtest.URL(t)
	pgtest.Exec(t, url, `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
		EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
	END $$`)
	s := node(t, pgtest.PgBouncer(t, url)).Store() // No setting of a session can help there.
	pgtest.Exec(t, url, `CREATE FUNCTION synced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		ASSERT current_setting('synchronous_commit') = 'on';
		RETURN NULL;
	END $$`)
	for _, table := range []string{"events", "payloads", "settings"} {
		pgtest.Exec(t, url, `CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON onceward_`+table+
			` INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION synced()`)
	}
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for version := range int64(20) {
				assert.NoError(t, appendOne(t, s, conformance.Entry(events.Turns.Stream(fmt.Sprint(writer)), version, 1)).Err)
				assert.NoError(t, s.Payloads.Put(t.Context(), []store.Payload{conformance.Payload("ada", nil)}))
				_, err := s.Settings.Establish(t.Context(), fmt.Sprint(version), nil)
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
}
