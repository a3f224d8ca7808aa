package scenarios_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/notify"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
)

// world is one node, and the faults that a story can turn on.
type world struct {
	t   require.TestingT
	ctx context.Context
	dir string

	db      *sqlite.DB
	broker  *server.Broker
	stop    func()
	desktop map[string]*desktop
	auditor api.Key
	backend api.Key
	agent   func() api.Key

	// appendsLeft is how many more appends reach the disk before the node is as good as dead.
	appendsLeft     atomic.Int64
	presenceIsDown  atomic.Bool
	deadlinesAreOff bool

	mu       sync.Mutex
	statuses map[string]string
	askedAt  []time.Time
}

type desktop struct {
	id, user, token string
	bell            *notify.Listener
}

const unlimited = 1 << 40

func newWorld(t require.TestingT, dir string) *world {
	w := &world{t: t, ctx: context.Background(), dir: dir, desktop: map[string]*desktop{}, statuses: map[string]string{}}
	w.agent = sync.OnceValue(func() api.Key {
		key, err := w.broker.Commands.Credentials.CreateKey(w.ctx, access.Server(), api.CreateKey{Role: onceward.RoleAgent, User: "u"})
		require.NoError(t, err)
		return key
	})
	w.start()
	backend, err := w.broker.Commands.Credentials.CreateKey(w.ctx, access.Server(), api.CreateKey{Role: onceward.RoleBackend})
	require.NoError(t, err)
	w.backend = backend
	return w
}

func (w *world) start() {
	var err error
	w.db, err = sqlite.Open(w.ctx, w.dir)
	require.NoError(w.t, err)
	w.appendsLeft.Store(unlimited)
	s := w.db.Store()
	s.Log, s.Presence, s.Checkpoints = mortalLog{s.Log, w}, flakyPresence{s.Presence, w}, mortalCheckpoints{s.Checkpoints, w}
	w.broker, err = server.OpenBroker(w.ctx, s, content.Secret{}, server.BrokerConfig{Status: w})
	require.NoError(w.t, err)

	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	var failure error
	running.Go(func() { failure = w.broker.Run(ctx) })
	if !w.deadlinesAreOff {
		running.Go(func() { w.broker.Deadlines.Run(ctx) })
	}
	w.stop = func() {
		cancel()
		running.Wait()
		require.NoError(w.t, errors.Join(failure, w.db.Close()))
	}
	synctest.Wait()
}

// kill ends the node without its last checkpoint.
func (w *world) kill() {
	w.appendsLeft.Store(0)
	w.stop()
}

func (w *world) close() { w.stop() }

// Settled is the status URL.
func (w *world) Settled(_ context.Context, execution string) (bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.askedAt = append(w.askedAt, time.Now())
	if w.statuses[execution] == "" {
		return false, errors.New("no answer")
	}
	return w.statuses[execution] == "settled", nil
}

type mortalLog struct {
	store.Log
	w *world
}

func (l mortalLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	var results []store.Appended
	for entry := range slices.Chunk(batch, 1) {
		if l.w.appendsLeft.Add(-1) < 0 {
			results = append(results, store.Appended{Err: store.ErrUnavailable})
		} else {
			results = append(results, l.Log.Append(ctx, entry)...)
		}
	}
	return results
}

type mortalCheckpoints struct {
	store.Checkpoints
	w *world
}

func (c mortalCheckpoints) Save(ctx context.Context, checkpoint store.Checkpoint) error {
	if c.w.appendsLeft.Load() <= 0 {
		return store.ErrUnavailable
	}
	return c.Checkpoints.Save(ctx, checkpoint)
}

type flakyPresence struct {
	store.Presence
	w *world
}

func (p flakyPresence) LastSeen(ctx context.Context, device string) (onceward.Instant, error) {
	if p.w.presenceIsDown.Load() {
		return 0, store.ErrUnavailable
	}
	return p.Presence.LastSeen(ctx, device)
}
