package httpapi_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

// deafNode gets no hints, and the fake clock never brings its next poll. So it
// learns of another node's events only if a request makes it ask.
type deafNode struct {
	store.Log
	t      *testing.T
	broker *server.Broker
	api    *httpapi.API
}

func (n *deafNode) Watch(context.Context, func()) {}

func startDeafNode(t *testing.T, s store.Store) *deafNode {
	n := &deafNode{Log: s.Log, t: t}
	s.Log = n
	var err error
	n.broker, err = server.OpenBroker(t.Context(), s, content.Secret{}, server.BrokerConfig{Log: zerolog.Nop()})
	require.NoError(t, err)
	n.api = httpapi.New(n.broker.APIConfig())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, n.broker.Run(t.Context())) })
	t.Cleanup(running.Wait)
	return n
}

func (n *deafNode) status(key api.Key, method, path, body string) int {
	request, answer := httptest.NewRequestWithContext(n.t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+key.Secret)
	n.api.ServeHTTP(answer, request)
	return answer.Code
}

func (n *deafNode) open(key api.Key, turn string) int {
	return n.status(key, http.MethodPut, "/v1/turns/"+turn, `{"user":"ada"}`)
}

func (n *deafNode) submit(key api.Key, turn, call string) int {
	return n.status(key, http.MethodPost, "/v1/turns/"+turn+"/calls", fmt.Sprintf(`{"key":%q,"tool":"echo"}`, call))
}

func (n *deafNode) newKey() api.Key {
	key, err := n.broker.Commands.Credentials.CreateKey(n.t.Context(), access.Server(), api.CreateKey{Role: onceward.RoleBackend})
	require.NoError(n.t, err)
	return key
}

// afterWritingAlone runs test on a node that has made every append so far, beside one that has been idle.
func afterWritingAlone(t *testing.T, test func(t *testing.T, alone, other *deafNode, key api.Key)) {
	synctest.Test(t, func(t *testing.T) {
		s := memstore.New()
		alone, other := startDeafNode(t, s), startDeafNode(t, s)
		key := alone.newKey()
		require.Equal(t, http.StatusOK, alone.open(key, "t"))
		require.Equal(t, http.StatusOK, alone.submit(key, "t", "c0"))
		require.NoError(t, other.broker.Feed().Sync(t.Context()))
		test(t, alone, other, key)
	})
}

func TestAKeyRevokedOnAnotherNodeIsRefusedAtOnce(t *testing.T) {
	for name, request := range map[string]func(*deafNode, api.Key) int{
		"a new call":  func(n *deafNode, key api.Key) int { return n.submit(key, "t", "new") },
		"a repeat":    func(n *deafNode, key api.Key) int { return n.submit(key, "t", "c0") },
		"a refusal":   func(n *deafNode, key api.Key) int { return n.submit(key, "missing", "new") },
		"a bad body":  func(n *deafNode, key api.Key) int { return n.status(key, http.MethodPut, "/v1/turns/new", "[]") },
		"a bad query": func(n *deafNode, key api.Key) int { return n.open(key, "new?unknown=1") },
		"a new turn":  func(n *deafNode, key api.Key) int { return n.open(key, "new") },
	} {
		t.Run(name, func(t *testing.T) {
			afterWritingAlone(t, func(t *testing.T, alone, other *deafNode, key api.Key) {
				require.NoError(t, other.broker.Commands.Credentials.RevokeKey(t.Context(), access.Server(), key.ID))
				assert.Equal(t, http.StatusUnauthorized, request(alone, key))
				head, err := alone.Head(t.Context())
				require.NoError(t, err)
				assert.Equal(t, other.broker.Feed().Position(), head, "the request wrote something")
			})
		})
	}
}

func TestWhatAnotherNodeMadeCanBeUsedAtOnce(t *testing.T) {
	afterWritingAlone(t, func(t *testing.T, alone, other *deafNode, _ api.Key) {
		assert.Equal(t, http.StatusOK, alone.submit(other.newKey(), "t", "new"))
	})
	afterWritingAlone(t, func(t *testing.T, alone, other *deafNode, key api.Key) {
		require.Equal(t, http.StatusNotFound, alone.submit(key, "later", "new"))
		require.Equal(t, http.StatusOK, other.open(key, "later"))
		assert.Equal(t, http.StatusOK, alone.submit(key, "later", "new"))
	})
}
