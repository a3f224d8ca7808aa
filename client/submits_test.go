package client_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

const (
	missing = `{"code":"not_found","detail":"no such turn"}`
	closed  = `{"code":"turn_closed","detail":"the turn is closed"}`
)

func turnIn(state string) reply { return answer(200, `{"id":"t","user":"ada","state":"`+state+`"}`) }

func unreachable(*http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func requireUnknown(t *testing.T, err error) {
	t.Helper()
	require.ErrorIs(t, err, client.ErrOutcomeUnknown)
	require.False(t, client.Temporary(err))
}

func TestACallThatTheServerHasLostIsUnknown(t *testing.T) {
	for name, replies := range map[string][]reply{
		"accepted, then missing":                          {answer(200, running), answer(404, missing)},
		"accepted, then its key is refused":               {answer(200, running), answer(401, `{"code":"unauthenticated"}`)},
		"unanswered, then its turn is missing":            {lost, answer(404, missing)},
		"unanswered, then its turn is ended":              {answer(502, ``), answer(409, closed), answer(404, missing), turnIn("ended")},
		"unanswered, then its turn is only stopped early": {lost, answer(404, missing), answer(404, missing), answer(200, `{"id":"t","state":"stopped"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			scripted(t, replies, func(t *testing.T, b *client.Backend, _ *script) {
				_, err := b.Run(t.Context(), "t", api.Submit{Key: "k"})
				requireUnknown(t, err)
				require.NotContains(t, []onceward.Code{onceward.CodeNotFound, onceward.CodeTurnClosed}, onceward.CodeOf(err))
			})
		})
	}
}

func TestARefusalThatProvesThatNothingRanStands(t *testing.T) {
	for name, replies := range map[string][]reply{
		"at once":                   {answer(409, closed)},
		"after a failed dial":       {unreachable, answer(409, closed)},
		"after a rate limit":        {answer(429, ``), answer(409, closed)},
		"from a turn that is whole": {lost, answer(409, closed), answer(404, missing), turnIn("stopped")},
	} {
		t.Run(name, func(t *testing.T) {
			scripted(t, replies, func(t *testing.T, b *client.Backend, _ *script) {
				_, err := b.Run(t.Context(), "t", api.Submit{Key: "k"})
				require.Equal(t, onceward.CodeTurnClosed, onceward.CodeOf(err))
			})
		})
	}
}

func TestANewStepThatIsRefusedCastsNoDoubtOnAnEarlierOne(t *testing.T) {
	scripted(t, []reply{answer(200, done), answer(200, done), answer(409, closed), answer(200, done)}, func(t *testing.T, b *client.Backend, _ *script) {
		_, err := b.Submit(t.Context(), "t", api.Submit{Key: "k"}, 0)
		require.NoError(t, err)
		_, err = b.Steps(t.Context(), "t", []api.Submit{{Key: "k"}, {Key: "new"}}, 0)
		require.Equal(t, onceward.CodeTurnClosed, onceward.CodeOf(err))
	})
}

func TestALostCallIsNotSubmittedToItsReopenedTurn(t *testing.T) {
	for name, replies := range map[string][]reply{
		"accepted":   {answer(200, done), turnIn("open"), answer(404, missing)},
		"unanswered": {lost, answer(404, missing), turnIn("open"), answer(404, missing), turnIn("open")},
	} {
		t.Run(name, func(t *testing.T) {
			scripted(t, replies, func(t *testing.T, b *client.Backend, s *script) {
				_, _ = b.Submit(t.Context(), "t", api.Submit{Key: "k"}, 0)
				_, err := b.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada"})
				require.NoError(t, err)
				_, err = b.Steps(t.Context(), "t", []api.Submit{{Key: "new"}, {Key: "k"}}, 0)
				requireUnknown(t, err)
				require.Empty(t, s.seen[len(s.seen)-1].body, "it only read")
			}, client.WithoutRetries())
		})
	}
}

func TestAnUnansweredSubmitCanBeRepeatedOnAnIntactTurn(t *testing.T) {
	scripted(t, []reply{lost, answer(404, missing), turnIn("open"), answer(200, done)}, func(t *testing.T, b *client.Backend, _ *script) {
		_, err := b.Run(t.Context(), "t", api.Submit{Key: "k"})
		require.True(t, client.Temporary(err))
		call, err := b.Run(t.Context(), "t", api.Submit{Key: "k"})
		require.NoError(t, err)
		require.Equal(t, onceward.Succeeded, call.Settlement.Outcome)
	}, client.WithoutRetries())
}

func TestWaitingForAMissingCallNeverSaysThatItDidNotRun(t *testing.T) {
	scripted(t, []reply{answer(404, missing)}, func(t *testing.T, b *client.Backend, _ *script) {
		_, err := b.Wait(t.Context(), "t.k")
		requireUnknown(t, err)
		require.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err), "the id may just be wrong")
	})
}

func TestRunCannotStopACallThatTheServerHasLost(t *testing.T) {
	scripted(t, []reply{answer(200, running), hang, answer(404, missing)}, func(t *testing.T, b *client.Backend, _ *script) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := b.Run(ctx, "t", api.Submit{Key: "k"})
		requireUnknown(t, err)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
