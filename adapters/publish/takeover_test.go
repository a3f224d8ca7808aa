package publish_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/publish"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/servertest"
)

// node is a publisher on a shared store, whose clock stands where the test puts it.
type node struct {
	store.Checkpoints
	*publish.Publishers
	now   atomic.Int64
	mute  atomic.Bool // saves are lost, as those of a node that has crashed
	loads atomic.Int64
	stop  func()
}

func (n *node) Now() onceward.Instant { return onceward.Instant(n.now.Load()) }

func (n *node) Load(ctx context.Context, name string) (store.Checkpoint, error) {
	n.loads.Add(1)
	return n.Checkpoints.Load(ctx, name)
}

func (n *node) Save(ctx context.Context, checkpoint store.Checkpoint) error {
	if n.mute.Load() {
		return nil
	}
	return n.Checkpoints.Save(ctx, checkpoint)
}

func startNode(t *testing.T, s *servertest.Server, checkpoints store.Checkpoints, r *receiver) *node {
	n, parts := &node{Checkpoints: checkpoints}, s.Store
	parts.Checkpoints, parts.Clock, parts.Shared = n, n, true
	var err error
	n.Publishers, err = publish.New(publish.Config{WebhookURL: r.url, WebhookSecret: secret}, parts, s.Broker.Feed(), s.ShowEvent, zerolog.Nop())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, n.Run(ctx)) })
	n.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(n.stop)
	return n
}

func (n *node) awaitSaved(t *testing.T, position int64) {
	t.Helper()
	require.Eventually(t, func() bool {
		list, err := n.List(t.Context())
		return err == nil && list[0].Position == position
	}, timeout, 50*time.Millisecond)
}

func TestAfterACrashAnotherNodeGoesOnFromTheCheckpoint(t *testing.T) {
	t.Parallel()
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		t.Parallel()
		r, s := newReceiver(t), servertest.Start(t, on)
		first, saved := startNode(t, s, s.Store.Checkpoints, r), work(t, s, 0)
		r.expect(t, saved)
		first.awaitSaved(t, last(saved))
		second := startNode(t, s, s.Store.Checkpoints, r)

		first.mute.Store(true)
		unsaved := work(t, s, last(saved))
		r.expect(t, unsaved)
		first.stop()
		unsent := work(t, s, last(unsaved))
		require.Empty(t, r.accepted, "the second node stands by while the first one's lease lasts")

		second.now.Add(int64(31 * onceward.Second))
		r.expect(t, append(unsaved, unsent...))
	})
}

func TestAPoisonedEventIsResentWhenItIsNoLongerInMemory(t *testing.T) {
	t.Parallel()
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		t.Parallel()
		r := newReceiver(t)
		r.refuses.Store("call.submitted")
		oneType := func(config *server.Config) { config.Publish.Types = []string{"call.submitted"} }
		s := servertest.Start(t, on, r.option, oneType)
		work(t, s, 0)
		poisoned := await(t, s, func(p api.Publisher) bool { return len(p.Poisoned) == 1 }).Poisoned[0]
		s.Stop()

		r.refuses.Store("")
		require.NoError(t, servertest.Start(t, on, r.option, oneType).Admin.ResendPoisoned(t.Context(), "webhook"))
		assert.Equal(t, poisoned.ID, next(t, r.accepted).ID)
	})
}

func TestACheckpointFromAnotherLogSkipsNothing(t *testing.T) {
	t.Parallel()
	for name, calls := range map[string]int{"a shorter log": 1, "a log that has grown again": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lost, restored := servertest.Start(t), servertest.Start(t)
			before := startNode(t, lost, lost.Store.Checkpoints, newReceiver(t))
			before.awaitSaved(t, last(work(t, lost, last(work(t, lost, 0)))))
			before.stop()

			log := work(t, restored, 0)
			for range calls - 1 {
				log = append(log, work(t, restored, last(log))...)
			}
			r := newReceiver(t)
			startNode(t, restored, lost.Store.Checkpoints, r)
			r.expect(t, log)
		})
	}
}
