package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// script is a server that gives its replies in turn, and then the last one for ever.
type script struct {
	replies []reply
	seen    []seen
}

type reply func(*http.Request) (*http.Response, error)

type seen struct {
	url, body string
	at        time.Time
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	s.seen = append(s.seen, seen{r.URL.String(), string(body), time.Now()})
	return s.replies[min(len(s.seen), len(s.replies))-1](r)
}

func answer(status int, body string, header ...string) reply {
	return func(*http.Request) (*http.Response, error) {
		res := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		if header != nil {
			res.Header.Set(header[0], header[1])
		}
		return res, nil
	}
}

func lost(*http.Request) (*http.Response, error) { return nil, errors.New("connection reset") }

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

const (
	running = `{"id":"t.k","state":"running"}`
	stopped = `{"id":"t.k","state":"settled","settlement":{"outcome":"not_started","reason":"stopped"}}`
	done    = `{"id":"t.k","state":"settled","settlement":{"outcome":"succeeded"}}`
)

// scripted runs test on a fake clock, against a server that gives these replies.
func scripted(t *testing.T, replies []reply, test func(*testing.T, *client.Backend, *script), options ...client.Option) {
	synctest.Test(t, func(t *testing.T) {
		server := &script{replies: replies}
		backend, err := client.NewBackend("http://broker.test/base/", "key", append(options, client.WithTransport(server))...)
		require.NoError(t, err)
		test(t, backend, server)
	})
}

func TestASubmitIsRepeatedUnderTheKeyThatWasMintedForIt(t *testing.T) {
	scripted(t, []reply{lost, hang, answer(503, ``, "Retry-After", "3"), answer(200, done)}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Submit(t.Context(), "t", api.Submit{Tool: "x"}, 0)
		require.NoError(t, err)
		require.Len(t, s.seen, 4)
		require.Regexp(t, `^{"key":"\w{26}","tool":"x","args":{}}$`, s.seen[0].body)
		require.Equal(t, s.seen[0].body, s.seen[3].body)
		require.GreaterOrEqual(t, s.seen[3].at.Sub(s.seen[2].at), 3*time.Second)
	}, client.WithRetryFor(time.Minute))
}

func TestAClaimIsRepeatedUnderTheTokenThatWasMintedForIt(t *testing.T) {
	scripted(t, []reply{lost, answer(200, `{}`)}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Claim(t.Context(), "t.k", api.Claim{})
		require.NoError(t, err)
		require.Regexp(t, `"executionToken":"\w{22,}"`, s.seen[0].body)
		require.Equal(t, s.seen[0].body, s.seen[1].body)
	})
}

func TestWhatHasNoKeyIsRepeatedOnlyAfterARateLimit(t *testing.T) {
	scripted(t, []reply{answer(429, ``), lost}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.CreateKey(t.Context(), api.CreateKey{})
		require.ErrorContains(t, err, "connection reset")
		require.Len(t, s.seen, 2)
	})
}

func TestRetriesEnd(t *testing.T) {
	scripted(t, []reply{answer(502, `<html>`)}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Turn(t.Context(), "t")
		require.Equal(t, 502, client.StatusOf(err))
		require.True(t, client.Temporary(err))
		require.InDelta(t, 28, time.Since(s.seen[0].at).Seconds(), 2)
	})
	scripted(t, []reply{lost}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Wait(t.Context(), "t.k")
		require.Error(t, err)
		require.Len(t, s.seen, 1)
	}, client.WithoutRetries())
}

func TestALongWaitOutlastsTheIdleTimeoutOfAProxy(t *testing.T) {
	cut := func(r *http.Request) (*http.Response, error) {
		time.Sleep(time.Minute)
		return answer(504, `<html>`)(r)
	}
	scripted(t, []reply{cut, cut, cut, answer(200, done)}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Call(t.Context(), "t.k", 5*time.Minute)
		require.NoError(t, err)
		require.Contains(t, s.seen[3].url, "waitMs=120000")
	})
}

func TestARefusalIsFinalAndKeepsItsCode(t *testing.T) {
	for _, body := range []string{`{"code":"mismatch","detail":"no"}`, `{"code":"mismatch","error":"no"}`} {
		scripted(t, []reply{answer(409, body)}, func(t *testing.T, b *client.Backend, s *script) {
			_, err := b.Run(t.Context(), "t", api.Submit{})
			require.EqualError(t, err, "no")
			require.Equal(t, onceward.CodeMismatch, onceward.CodeOf(err))
			require.Equal(t, 409, client.StatusOf(err))
			require.Len(t, s.seen, 1)
		})
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	scripted(t, []reply{answer(307, ``, "Location", "http://broker.test/elsewhere"), answer(200, `{}`)}, func(t *testing.T, b *client.Backend, s *script) {
		_, err := b.Turn(t.Context(), "t")
		require.Equal(t, 307, client.StatusOf(err))
		require.Len(t, s.seen, 1)
	})
}

func TestAnIDCannotNameAnotherRoute(t *testing.T) {
	scripted(t, []reply{answer(200, `{}`)}, func(t *testing.T, b *client.Backend, s *script) {
		for id, want := range map[string]string{"../keys?x": "..%2Fkeys%3Fx", "..": "%2E."} {
			_, err := b.Slot(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, "http://broker.test/base/v1/slots/"+want, s.seen[len(s.seen)-1].url)
		}
	})
}

func TestListsFollowTheirCursor(t *testing.T) {
	pages := []reply{answer(200, `{"items":[{"id":"a"}],"nextCursor":"a&"}`), answer(200, `{"items":[{"id":"b"}]}`)}
	scripted(t, pages, func(t *testing.T, b *client.Backend, s *script) {
		grants, err := client.Collect(b.Grants(t.Context(), "ada"))
		require.NoError(t, err)
		require.Equal(t, []api.Grant{{ID: "a"}, {ID: "b"}}, grants)
		require.Contains(t, s.seen[1].url, "?cursor=a%26&limit=1000&user=ada")
	})
}

func TestRunOutlastsAnOutage(t *testing.T) {
	start := time.Time{}
	backAfterAnHour := func(r *http.Request) (*http.Response, error) {
		if time.Since(start) < time.Hour {
			return lost(r)
		}
		return answer(200, done)(r)
	}
	scripted(t, []reply{answer(200, running), backAfterAnHour}, func(t *testing.T, b *client.Backend, _ *script) {
		start = time.Now()
		call, err := b.Run(t.Context(), "t", api.Submit{Key: "k"})
		require.NoError(t, err)
		require.Equal(t, onceward.Succeeded, call.Settlement.Outcome)
	})
}

func TestRunSpendsItsDeadlineAsTheBudgetAndThenStopsTheCall(t *testing.T) {
	overtaken := answer(404, `{"code":"not_found"}`)
	scripted(t, []reply{hang, overtaken, answer(200, stopped)}, func(t *testing.T, b *client.Backend, s *script) {
		ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
		defer cancel()
		call, err := b.Run(ctx, "t", api.Submit{Key: "k", Timeout: new(onceward.Hour)})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, onceward.Stopped, call.Settlement.Reason)
		require.Contains(t, s.seen[0].body, `"timeoutMs":7000`)
		require.Contains(t, s.seen[2].url, "/v1/calls/t.k/stop")
	})
}

func TestRunSaysWhenItCouldNotStopTheCall(t *testing.T) {
	scripted(t, []reply{hang, lost}, func(t *testing.T, b *client.Backend, _ *script) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := b.Run(ctx, "t", api.Submit{Key: "k"})
		require.ErrorIs(t, err, context.Canceled)
		require.ErrorContains(t, err, "t.k may still run")
	})
}

func TestADoorbellNoticesAHalfOpenSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, server := io.Pipe()
		device, err := client.NewDevice("http://broker.test", "token", "id", client.WithTransport(&script{replies: []reply{
			func(*http.Request) (*http.Response, error) {
				return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
			},
		}}))
		require.NoError(t, err)
		go func() {
			_, _ = io.WriteString(server, ": connected\r\n\r\n")
			for range 8 {
				time.Sleep(15 * time.Second)
				_, _ = io.WriteString(server, ": heartbeat\n\nevent: novel\ndata: 1\n\n")
			}
			_, _ = io.WriteString(server, "event: inbox_changed\ndata: {\"reason\":\ndata: \"call\"}\n\n")
		}()
		bell, err := device.Doorbell(t.Context())
		require.NoError(t, err)
		defer bell.Close()

		ring, err := bell.Next()
		require.NoError(t, err)
		require.Equal(t, api.RingCall, ring.Reason)
		lastHeard := time.Now()
		_, err = bell.Next()
		require.ErrorIs(t, err, client.ErrSilent)
		require.Equal(t, 40*time.Second, time.Since(lastHeard))
	})
}

func TestTheServerMustBeAURL(t *testing.T) {
	for _, server := range []string{"", "127.0.0.1:7420", "localhost:7420", "ftp://broker.test", "http://"} {
		_, err := client.NewBackend(server, "key")
		require.ErrorContains(t, err, "such as http://127.0.0.1:7420")
	}
}
