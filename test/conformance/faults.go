package conformance

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// RunLostConnections tests a log that reaches its server through proxy, with
// connections that break during an append. The other log is another node's.
func RunLostConnections(t *testing.T, proxy *Proxy, log, other store.Log) {
	// send starts an append, and returns once the proxy holds its request.
	send := func(t *testing.T, stream events.Stream) (store.Append, *Request, <-chan store.Appended) {
		entry, answer := Entry(stream, 0, 2), make(chan store.Appended, 1)
		caught := proxy.Catch(string(stream))
		go func() { answer <- appendOne(t, log, entry) }()
		return entry, <-caught, answer
	}
	deliver := func(t *testing.T, request *Request) {
		_, err := request.Server.Write(request.Bytes)
		require.NoError(t, err)
		<-request.Answered
	}
	t.Run("before the request arrives", func(t *testing.T) {
		entry, request, answer := send(t, "turn-never-arrived")
		require.NoError(t, request.Client.Close())
		RequireHonest(t, log, entry, <-answer)
	})
	t.Run("before the answer arrives", func(t *testing.T) {
		entry, request, answer := send(t, "turn-never-answered")
		deliver(t, request)
		require.NoError(t, request.Client.Close())
		RequireHonest(t, log, entry, <-answer)
	})
	t.Run("and the request arrives after its repeat", func(t *testing.T) {
		entry, request, answer := send(t, "turn-repeated")
		require.NoError(t, request.Client.Close())
		RequireHonest(t, log, entry, <-answer)
		before := ReadAll(t, other)
		deliver(t, request)
		require.Equal(t, before, ReadAll(t, other))
	})
	t.Run("and the request is overtaken", func(t *testing.T) {
		entry, request, answer := send(t, "turn-slow")
		require.NoError(t, request.Client.Close())
		reported := <-answer
		Commit(t, other, Entry("turn-fast", 0, 1))
		followed := ReadAll(t, other)
		deliver(t, request)
		RequireHonest(t, log, entry, reported)
		require.Equal(t, followed, ReadAll(t, other)[:len(followed)], "an event turned up behind the follower")
	})
}

// RequireHonest checks the answer to an append that met a fault, once log works
// again. The answer must be true, and sending the entry again must leave it in
// the log exactly once.
func RequireHonest(t testing.TB, log store.Log, entry store.Append, answer store.Appended) {
	t.Helper()
	stored, err := log.ReadStream(t.Context(), entry.Stream, entry.Expected, len(entry.Records)+1)
	require.NoError(t, err)
	switch {
	case answer.Err == nil:
		require.Equal(t, entry.Records, unplaced(stored), "acknowledged, but not in the log")
	case errors.Is(answer.Err, store.ErrUnavailable):
		require.NotErrorIs(t, answer.Err, store.ErrUnknownCommit)
		require.Empty(t, stored, "said not to be committed, but in the log")
	default:
		require.ErrorIs(t, answer.Err, store.ErrUnknownCommit)
	}
	last := Commit(t, log, entry)
	stored, err = log.ReadStream(t.Context(), entry.Stream, entry.Expected, len(entry.Records)+1)
	require.NoError(t, err)
	require.Equal(t, entry.Records, unplaced(stored))
	require.Equal(t, last, stored[len(stored)-1].Position)
}
