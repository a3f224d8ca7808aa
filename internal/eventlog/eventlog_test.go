package eventlog_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
)

// counter counts the events of its stream.
type counter int

func (c counter) Evolve(events.Event) counter { return c + 1 }

func adding(n int) eventlog.Command[counter] {
	return eventlog.Command[counter]{Decide: func(counter, onceward.Instant) ([]events.Data, error) {
		return slices.Repeat([]events.Data{&events.TurnStopped{}}, n), nil
	}}
}

// scriptedLog passes each append through a function of the test's.
type scriptedLog struct {
	store.Log
	around func(commit func() []store.Appended) []store.Appended
}

func (l scriptedLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	return l.around(func() []store.Appended { return l.Log.Append(ctx, batch) })
}

type node struct {
	eventlog.Repository[counter]
	feed    *eventlog.Feed
	writer  *eventlog.Writer
	cache   *eventlog.Cache[counter]
	batches []int
	// stop ends the writer, and returns once it has.
	stop func()
}

func start(t *testing.T, s store.Store) *node {
	codec := events.NewCodec(events.Catalogue())
	cache := eventlog.NewCache[counter](s.Log, codec)
	n := &node{cache: cache}
	n.feed = eventlog.NewFeed(s, codec, 0, func(batch []events.Event) {
		cache.Follow(batch)
		n.batches = append(n.batches, len(batch))
	}, runtime.Gosched)
	n.writer = eventlog.NewWriter(s, n.feed, func(int, time.Duration) {})
	n.Repository = eventlog.NewRepository(events.Turns, cache, n.writer)
	var running sync.WaitGroup
	writing, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() { n.writer.Run(writing) })
	n.stop = func() { cancel(); writer.Wait() }
	t.Cleanup(n.stop)
	running.Go(func() { assert.NoError(t, n.feed.Run(t.Context())) })
	t.Cleanup(running.Wait)
	return n
}

func onStore(t *testing.T, test func(*testing.T, store.Store)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(context.Background(), dir)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		test(t, db.Store())
	})
}

func TestNodesThatRaceLoseNothing(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		s.Shared = true
		var mu sync.Mutex
		seen := map[counter]bool{}
		var racing sync.WaitGroup
		for _, n := range []*node{start(t, s), start(t, s)} {
			racing.Go(func() {
				for range 30 {
					result, err := n.Execute(t.Context(), "a", adding(1))
					assert.NoError(t, err)
					mu.Lock()
					seen[result.State] = true
					mu.Unlock()
				}
			})
		}
		racing.Wait()
		assert.Len(t, seen, 60, "two commands were decided on the same state")
	})
}

func TestAnUnknownCommitIsSettledOrSaidToBeUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		resend func(commit func() []store.Appended) []store.Appended
		want   error
	}{
		"the store is back": {resend: func(commit func() []store.Appended) []store.Appended { return commit() }},
		"the store is down": {resend: func(func() []store.Appended) []store.Appended { return []store.Appended{{Err: store.ErrUnavailable}} }, want: store.ErrUnknownCommit},
	} {
		t.Run(name, func(t *testing.T) {
			onStore(t, func(t *testing.T, s store.Store) {
				lost := false
				s.Log = scriptedLog{s.Log, func(commit func() []store.Appended) []store.Appended {
					if lost {
						return c.resend(commit)
					}
					commit()
					lost = true
					return []store.Appended{{Err: store.ErrUnknownCommit}}
				}}
				n := start(t, s)
				_, err := n.Execute(t.Context(), "a", adding(1))
				require.ErrorIs(t, err, c.want)
				require.NoError(t, n.feed.Await(t.Context(), 0))
				state, err := n.Load(t.Context(), "a")
				require.NoError(t, err)
				assert.Equal(t, counter(1), state)
			})
		})
	}
}

func TestAFeedNeverShowsHalfAnAppendAndReadsFromAnywhere(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		writing := start(t, s)
		for _, id := range []string{"a", "b", "c", "d"} {
			_, err := writing.Execute(t.Context(), id, adding(3000))
			require.NoError(t, err)
		}
		late := start(t, s)
		require.NoError(t, late.feed.Sync(t.Context()))
		for _, size := range late.batches {
			assert.Zero(t, size%3000)
		}
		for _, after := range []events.Position{0, 5000, 11998} {
			page, err := late.feed.Read(t.Context(), after, 2)
			require.NoError(t, err)
			require.Len(t, page, 2)
			assert.Equal(t, after+1, page[0].Position)
		}
	})
}

func TestAFeedStopsAtWhatItCannotTrust(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		_, err := start(t, s).Execute(t.Context(), "a", adding(1))
		require.NoError(t, err)
		ignore := func([]events.Event) {}
		require.ErrorIs(t, eventlog.NewFeed(s, events.NewCodec(nil), 0, ignore, runtime.Gosched).Run(t.Context()), events.ErrUnreadable)
		require.ErrorIs(t, eventlog.NewFeed(s, events.NewCodec(events.Catalogue()), 2, ignore, runtime.Gosched).Run(t.Context()), eventlog.ErrLogWentBack)
	})
}
