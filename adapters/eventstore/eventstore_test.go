package eventstore_test

import (
	"bytes"
	"context"
	"errors"
	"sort"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/adapters/eventstore"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/transfer"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/esdbtest"
)

func newDatabase(t *testing.T) store.Store {
	db, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db.Store()
}

func attach(t *testing.T, url string, rest store.Store) (store.Store, error) {
	log, err := eventstore.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	return log.Attach(t.Context(), rest)
}

func open(t *testing.T, url string, rest store.Store) store.Store {
	s, err := attach(t, url, rest)
	require.NoError(t, err)
	return s
}

func appendOne(t *testing.T, s store.Store, entry store.Append) store.Appended {
	return s.Log.Append(t.Context(), []store.Append{entry})[0]
}

// head returns the log's head as soon as the log can be reached.
func head(t *testing.T, s store.Store) (position events.Position) {
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		position, err = s.Log.Head(t.Context())
		require.NoError(c, err)
	}, time.Minute, 10*time.Millisecond)
	return position
}

func TestConformance(t *testing.T) {
	url := esdbtest.URL(t) // one server, so each log lies among the events of others
	conformance.Run(t, func(t *testing.T) store.Store {
		s := open(t, url, newDatabase(t))
		s.Settings = newDatabase(t).Settings // without the log's own
		return s
	})
}

func TestOthersEventsArePassedOverOnce(t *testing.T) {
	server := esdbtest.Start(t)
	s := open(t, server.URL(), newDatabase(t))
	server.Chatter(100)
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 1))
	server.Chatter(5000)
	last := conformance.Commit(t, s.Log, conformance.Entry("turn-a", 1, 1))
	server.Chatter(5000)
	assert.Len(t, conformance.ReadAll(t, s.Log), 2)
	assert.Equal(t, last, head(t, s))

	before := server.Served()
	assert.Equal(t, last, head(t, s))
	assert.EqualValues(t, 1, server.Served()-before)
}

func TestAReadMayBeginBetweenEvents(t *testing.T) {
	s := open(t, esdbtest.URL(t), newDatabase(t))
	last := conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 100))
	all := conformance.ReadAll(t, s.Log)
	for after, want := range map[events.Position][]events.Record{
		1: all[:2], all[0].Position - 1: all[:2], all[40].Position + 1: all[41:43], last + 1: {}, last * 2: {},
	} {
		got, err := s.Log.ReadAll(t.Context(), after, 2)
		require.NoError(t, err)
		assert.Equal(t, want, got, after)
	}
}

func TestAReadFromAnyPositionAfterARestart(t *testing.T) {
	server, rest := esdbtest.Start(t), newDatabase(t)
	s := open(t, server.URL(), rest)
	for i := range int64(10) {
		conformance.Commit(t, s.Log, conformance.Entry("turn-a", 10*i, 10))
		server.Chatter(int(i * i))
	}
	all := conformance.ReadAll(t, s.Log)
	s = open(t, server.URL(), rest)
	rapid.Check(t, func(r *rapid.T) {
		near := rapid.SampledFrom(all).Draw(r, "near").Position
		after := max(0, near+events.Position(rapid.IntRange(-500, 500).Draw(r, "offset")))
		limit := rapid.IntRange(1, 40).Draw(r, "limit")
		want := all[sort.Search(len(all), func(i int) bool { return all[i].Position > after }):]
		got, err := s.Log.ReadAll(t.Context(), after, limit)
		require.NoError(r, err)
		require.Equal(r, want[:min(limit, len(want))], got)
	})
}

func TestAReadNearEitherEndOfALongLogReadsLittleOfIt(t *testing.T) {
	server, rest := esdbtest.Start(t), newDatabase(t)
	s := open(t, server.URL(), rest)
	first := conformance.Commit(t, s.Log, conformance.Entry("turn-a", 0, 2))
	server.Chatter(5000)
	last := conformance.Commit(t, s.Log, conformance.Entry("turn-a", 2, 2))

	restarted, before := open(t, server.URL(), rest), server.Served()
	for _, position := range []events.Position{last, first} {
		got, err := restarted.Log.ReadAll(t.Context(), position-1, 1)
		require.NoError(t, err)
		require.Len(t, got, 1)
		assert.Equal(t, position, got[0].Position)
	}
	assert.Less(t, server.Served()-before, int64(200))
}

func TestAConflictIsReportedOnlyOnceItsWinnerCanBeRead(t *testing.T) {
	server := esdbtest.Start(t)
	s, winner := open(t, server.URL(), newDatabase(t)), conformance.Entry("turn-a", 0, 1)
	written, lost := make(chan struct{}), make(chan struct{})
	server.BeforeCommit(func() {
		polled := server.Reads() + 3
		close(written)
		for server.Reads() < polled {
			select {
			case <-lost:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	var racing sync.WaitGroup
	defer racing.Wait()
	defer close(lost)
	racing.Go(func() { assert.NoError(t, appendOne(t, s, winner).Err) })
	<-written

	require.ErrorIs(t, appendOne(t, s, conformance.Entry("turn-a", 0, 1)).Err, store.ErrConflict)
	reloaded, err := s.Log.Last(t.Context(), "turn-a")
	require.NoError(t, err)
	assert.Equal(t, winner.Records[0].ID, reloaded.ID)
}

func TestAnOutageIsRefusedAndOutlasted(t *testing.T) {
	server := esdbtest.Start(t)
	s := open(t, server.URL(), newDatabase(t))
	entry := conformance.Entry("turn-a", 0, 2)
	server.Stop()
	var readers sync.WaitGroup
	for range 20 {
		readers.Go(func() {
			_, err := s.Log.Head(t.Context())
			assert.ErrorIs(t, err, store.ErrUnavailable)
		})
	}
	readers.Wait()
	answer := appendOne(t, s, entry)
	assert.ErrorIs(t, answer.Err, store.ErrUnavailable)

	server.Restart(t)
	head(t, s)
	conformance.RequireHonest(t, s.Log, entry, answer)
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a timeout")
	}
	t.Parallel()
	proxy := conformance.NewProxy(t, esdbtest.Start(t).Addr)
	s := open(t, "esdb://"+proxy.Addr+"?tls=false&defaultDeadline=3600000", newDatabase(t))
	entry := conformance.Entry("turn-a", 0, 1)
	caught := proxy.Catch("turn-a") // nothing more passes on that connection
	answer := s.Log.Append(t.Context(), []store.Append{entry})[0]
	<-caught
	assert.ErrorIs(t, answer.Err, store.ErrUnknownCommit)
	assert.ErrorContains(t, answer.Err, "deadline exceeded", "it gave up by itself")

	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second) // before gRPC's keepalive would notice
	defer cancel()
	_, err := s.Log.Head(ctx)
	require.NoError(t, err)
	conformance.RequireHonest(t, s.Log, entry, answer)
}

func TestALostAnswerIsSettledByARepeat(t *testing.T) {
	server := esdbtest.Start(t)
	s := open(t, server.URL(), newDatabase(t))
	entry := conformance.Entry("turn-a", 0, 2)
	server.AfterCommit(server.Stop)
	answer := appendOne(t, s, entry)
	assert.ErrorIs(t, answer.Err, store.ErrUnknownCommit)

	server.Restart(t)
	assert.NotZero(t, head(t, s))
	conformance.RequireHonest(t, s.Log, entry, answer)
}

func TestAStaleFollowerIsNeverRead(t *testing.T) {
	follower, rest := esdbtest.Start(t), newDatabase(t)
	s := open(t, follower.URL(), rest)
	other := open(t, follower.Demote(t).URL(), rest)
	last := conformance.Commit(t, other.Log, conformance.Entry("turn-a", 0, 1))
	assert.Equal(t, last, head(t, s))
	conformance.Commit(t, s.Log, conformance.Entry("turn-a", 1, 1))
}

func TestWatchSubscribesAgain(t *testing.T) {
	server, rest := esdbtest.Start(t), newDatabase(t)
	rest.Shared = true
	s, changed := open(t, server.URL(), rest), make(chan struct{}, 16)
	go s.Log.Watch(t.Context(), func() { changed <- struct{}{} })
	<-changed
	server.Restart(t)
	<-changed
	conformance.Commit(t, open(t, server.URL(), rest).Log, conformance.Entry("turn-a", 0, 1))
	<-changed
}

func TestAnAppendPastTheServersLimitIsRefused(t *testing.T) {
	s := open(t, esdbtest.URL(t), newDatabase(t))
	answer := appendOne(t, s, conformance.Entry("turn-a", 0, 20_000))
	assert.ErrorIs(t, answer.Err, store.ErrUnavailable)
	assert.ErrorContains(t, answer.Err, "1 MiB")
	assert.Zero(t, head(t, s))
}

type unsurePayloads struct{ store.Payloads }

func (unsurePayloads) Put(context.Context, []store.Payload) error { return store.ErrUnknownCommit }

func TestNoEventIsWrittenWithoutItsPayload(t *testing.T) {
	rest := newDatabase(t)
	rest.Payloads = unsurePayloads{}
	s, entry := open(t, esdbtest.URL(t), rest), conformance.Entry("turn-a", 0, 1)
	entry.Payloads = []store.Payload{conformance.Payload("ada", nil)}
	err := appendOne(t, s, entry).Err
	assert.True(t, errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrUnknownCommit), err)
	assert.Zero(t, head(t, s))
}

func TestAnotherServerIsRefused(t *testing.T) {
	rest := newDatabase(t)
	open(t, esdbtest.URL(t), rest)
	_, err := attach(t, esdbtest.Start(t).URL(), rest)
	assert.ErrorContains(t, err, "not the one that holds this store's log")
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	server := esdbtest.Start(t)
	server.Stop()
	for _, url := range []string{"esdb://admin:hunter2@%zz", "http://admin:hunter2@" + server.Addr, "esdb://admin:hunter2@" + server.Addr} {
		_, err := eventstore.Connect(t.Context(), url)
		require.ErrorContains(t, err, "EventStoreDB")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestALogIsNeverRenumbered(t *testing.T) {
	url := esdbtest.URL(t)
	for name, move := range map[string][2]store.Store{
		"from": {open(t, url, newDatabase(t)), newDatabase(t)},
		"to":   {newDatabase(t), open(t, url, newDatabase(t))},
	} {
		var backup bytes.Buffer
		conformance.Commit(t, move[0].Log, conformance.Entry("turn-a", 0, 2))
		_, err := transfer.Backup(t.Context(), move[0], &backup)
		require.NoError(t, err)
		_, err = transfer.Restore(t.Context(), bytes.NewReader(backup.Bytes()), move[1], nil)
		assert.ErrorIs(t, err, transfer.ErrRenumbered, name)
		assert.Zero(t, head(t, move[1]), name)
	}
}
