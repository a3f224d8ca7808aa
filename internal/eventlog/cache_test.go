package eventlog_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

// overtakenLog calls meanwhile between reading a stream and returning it.
type overtakenLog struct {
	store.Log
	meanwhile func()
}

func (l overtakenLog) ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error) {
	defer l.meanwhile()
	return l.Log.ReadStream(ctx, stream, after, limit)
}

func TestAnEventThatOvertakesAReadIsNotMissed(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		s.Shared = true
		other := start(t, s)
		add := func() {
			_, err := other.Execute(t.Context(), "a", adding(1))
			require.NoError(t, err)
		}
		add()
		var n *node
		s.Log = overtakenLog{s.Log, sync.OnceFunc(func() {
			add()
			require.NoError(t, n.feed.Sync(t.Context()))
		})}
		n = start(t, s)
		require.NoError(t, n.feed.Sync(t.Context()))
		state, err := n.Load(t.Context(), "a")
		require.NoError(t, err)
		require.Equal(t, counter(2), state)
	})
}

func TestOnlyAFullCacheDropsARetiredStream(t *testing.T) {
	s, reads := memstore.New(), 0
	s.Log = overtakenLog{s.Log, func() { reads++ }}
	n := start(t, s)
	readsAfterRetiring := func(version int64, want counter) int {
		reads = 0
		n.cache.Retire("turn-a", version)
		result, err := n.Execute(t.Context(), "a", adding(1))
		require.NoError(t, err)
		require.Equal(t, want, result.State)
		return reads
	}
	require.Equal(t, 1, readsAfterRetiring(0, 1))
	require.Zero(t, readsAfterRetiring(1, 2))
	_, err := n.Execute(t.Context(), "large", adding(50_000))
	require.NoError(t, err)
	require.Zero(t, readsAfterRetiring(1, 3), "the stream goes on after that version")
	require.Equal(t, 1, readsAfterRetiring(3, 4))
}
