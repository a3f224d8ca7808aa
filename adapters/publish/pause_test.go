package publish_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

// awaitFailure returns once the node's publisher shows a failure with that text.
func (n *node) awaitFailure(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool {
		list, err := n.List(t.Context())
		return err == nil && strings.Contains(list[0].Failure, text)
	}, timeout, 50*time.Millisecond)
}

// awaitRounds returns once the node has begun two more rounds, each with a read of its two checkpoints.
func (n *node) awaitRounds(t *testing.T) {
	t.Helper()
	want := n.loads.Load() + 5
	require.Eventually(t, func() bool { return n.loads.Load() >= want }, timeout, 50*time.Millisecond)
}

func TestRetryAfterIsHeededAcrossARestart(t *testing.T) {
	t.Parallel()
	for name, header := range map[string]string{"seconds": "3600", "date": time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, s := newReceiver(t), servertest.Start(t)
			r.status.Store(http.StatusTooManyRequests)
			r.retryAfter.Store(header)
			first, log := startNode(t, s, s.Store.Checkpoints, r), work(t, s, 0)
			first.awaitFailure(t, "asked for a pause")
			first.stop()

			r.status.Store(0)
			second := startNode(t, s, s.Store.Checkpoints, r)
			second.now.Add(int64(30 * onceward.Minute))
			second.awaitRounds(t)
			require.EqualValues(t, 1, r.requests.Load())
			second.now.Add(int64(31 * onceward.Minute))
			r.expect(t, log)
		})
	}
}

func TestAWebhookThatIsGoneIsSentNothingMore(t *testing.T) {
	t.Parallel()
	for name, resume := range map[string]func(*testing.T, *servertest.Server, *node, *receiver) *receiver{
		"until a resend": func(t *testing.T, _ *servertest.Server, n *node, gone *receiver) *receiver {
			require.NoError(t, n.Resend(t.Context(), "webhook"))
			return gone
		},
		"until its URL changes": func(t *testing.T, s *servertest.Server, n *node, _ *receiver) *receiver {
			n.stop()
			moved := newReceiver(t)
			startNode(t, s, s.Store.Checkpoints, moved)
			return moved
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, s := newReceiver(t), servertest.Start(t)
			r.status.Store(http.StatusGone)
			n, log := startNode(t, s, s.Store.Checkpoints, r), work(t, s, 0)
			n.awaitFailure(t, "410")
			r.status.Store(0)
			n.now.Add(int64(365 * 24 * onceward.Hour))
			require.NoError(t, n.Discard(t.Context(), "webhook"))
			n.awaitRounds(t)
			require.EqualValues(t, 1, r.requests.Load())
			n.awaitFailure(t, "410")

			resume(t, s, n, r).expect(t, log)
		})
	}
}

func TestAReceiverMayTakeFifteenSeconds(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	r.delay.Store(int64(15 * time.Second))
	s := servertest.Start(t, r.option, func(config *server.Config) { config.Publish.Types = []string{"call.settled"} })
	log := work(t, s, 0)
	done := await(t, s, func(p api.Publisher) bool { return p.Position == last(log) || p.Failure != "" })
	assert.Empty(t, done.Failure)
	assert.EqualValues(t, 1, r.requests.Load())
}
