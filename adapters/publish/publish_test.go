package publish_test

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/publish"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

const (
	secret  = "whsec_c2l4dGVlbiBieXRlcyBvciBtb3JlLCBmb3IgdGVzdHM="
	timeout = 2 * time.Minute
)

// receiver is a webhook that checks signatures.
type receiver struct {
	url        string
	status     atomic.Int32 // unless 0, the answer to everything
	refuses    atomic.Value // an event type
	retryAfter atomic.Value // a header to send with status
	requests   atomic.Int32
	delay      atomic.Int64 // how long it takes over each
	accepted   chan api.LogEvent
}

func newReceiver(t *testing.T) *receiver {
	if testing.Short() {
		t.Skip("a sender works in rounds of a second")
	}
	r := &receiver{accepted: make(chan api.LogEvent, 1000)}
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return
		}
		r.requests.Add(1)
		time.Sleep(time.Duration(r.delay.Load()))
		var event api.LogEvent
		assert.NoError(t, verifier.Verify(body, req.Header))
		assert.NoError(t, api.Unmarshal(body, &event))
		assert.Equal(t, event.ID, req.Header.Get("Webhook-Id"))
		assert.NotContains(t, string(body), "private")
		switch status := int(r.status.Load()); {
		case status != 0:
			if value, set := r.retryAfter.Load().(string); set {
				w.Header().Set("Retry-After", value)
			}
			w.WriteHeader(status)
		case r.refuses.Load() == event.Type:
			w.WriteHeader(http.StatusUnprocessableEntity)
		default:
			r.accepted <- event
		}
	}))
	t.Cleanup(web.Close)
	r.url = web.URL + "/?token=private"
	return r
}

func (r *receiver) option(config *server.Config) {
	config.Publish.WebhookURL, config.Publish.WebhookSecret = r.url, secret
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(timeout):
		t.Fatal("nothing came")
	}
	return value
}

func (r *receiver) expect(t *testing.T, want []api.LogEvent) {
	t.Helper()
	for _, event := range want {
		require.Equal(t, event, next(t, r.accepted))
	}
}

// work settles a call in a new turn, and returns the log after position, as the stream of events has it.
func work(t *testing.T, s *servertest.Server, position int64) (logged []api.LogEvent) {
	turn := client.NewID()
	_, err := s.Admin.OpenTurn(t.Context(), turn, api.OpenTurn{User: "u"})
	require.NoError(t, err)
	_, err = s.Admin.Submit(t.Context(), turn, api.Submit{Tool: "x", Args: api.JSON(`{"a":"private"}`)}, 0)
	require.NoError(t, err)
	_, err = s.Admin.StopTurn(t.Context(), turn)
	require.NoError(t, err)
	for event, err := range s.Admin.Events(t.Context(), position) {
		require.NoError(t, err)
		if logged = append(logged, event); event.Type == "call.settled" && event.Stream == "turn-"+turn {
			break
		}
	}
	return logged
}

func last(log []api.LogEvent) int64 { return log[len(log)-1].Position }

// await returns the publisher once it is as wanted. Nothing signals a saved checkpoint.
func await(t *testing.T, s *servertest.Server, wanted func(api.Publisher) bool) (p api.Publisher) {
	t.Helper()
	require.Eventually(t, func() bool {
		list, err := s.Admin.Publishers(t.Context())
		if err == nil {
			p = list[0]
		}
		return err == nil && wanted(p)
	}, timeout, 50*time.Millisecond)
	return p
}

func TestAReceiverThatIsDownLosesNothingAcrossARestart(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	r.status.Store(http.StatusServiceUnavailable)
	first := servertest.Start(t, r.option)
	log := work(t, first, 0)
	stalled := await(t, first, func(p api.Publisher) bool { return p.Failure != "" })
	assert.Equal(t, api.Publisher{Name: "webhook", Failure: "the webhook answered with status 503", Poisoned: []api.PoisonedEvent{}}, stalled)

	r.status.Store(0)
	r.expect(t, log)
	await(t, first, func(p api.Publisher) bool { return p.Position == last(log) && p.Failure == "" })
	first.Stop()
	r.expect(t, work(t, servertest.Start(t, servertest.On(first.Config.StorageConfig), r.option), last(log)))
}

func TestRefusedEventsWaitInThePoisonQueue(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	r.refuses.Store("call.submitted")
	someTypes := func(config *server.Config) { config.Publish.Types = []string{"call.submitted", "call.settled"} }
	s := servertest.Start(t, r.option, someTypes)
	log := work(t, s, 0)
	assert.Equal(t, "call.settled", next(t, r.accepted).Type)
	await(t, s, func(p api.Publisher) bool { return p.Position == last(log) })
	s.Stop()

	s = servertest.Start(t, servertest.On(s.Config.StorageConfig), r.option, someTypes)
	poisoned := await(t, s, func(p api.Publisher) bool { return len(p.Poisoned) == 1 }).Poisoned[0]
	assert.Contains(t, poisoned.Reason, "422")
	auditor, err := s.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAuditor})
	require.NoError(t, err)
	assert.Equal(t, onceward.CodeForbidden, onceward.CodeOf(s.Client(t, auditor.Secret).DiscardPoisoned(t.Context(), "webhook")))
	assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(s.Admin.ResendPoisoned(t.Context(), "amqp")))

	r.refuses.Store("call.settled")
	require.NoError(t, s.Admin.ResendPoisoned(t.Context(), "webhook"))
	assert.Equal(t, poisoned.ID, next(t, r.accepted).ID)
	work(t, s, 0)
	await(t, s, func(p api.Publisher) bool { return len(p.Poisoned) == 1 && p.Poisoned[0].Type == "call.settled" })
	require.NoError(t, s.Admin.DiscardPoisoned(t.Context(), "webhook"))
	await(t, s, func(p api.Publisher) bool { return len(p.Poisoned) == 0 })
}

func TestOneOfSeveralNodesSendsAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	r, shared := newReceiver(t), servertest.OnPostgres(t)
	first := servertest.Start(t, shared, r.option)
	log := work(t, first, 0)
	r.expect(t, log)
	second := servertest.Start(t, shared, r.option)
	for range 2 {
		log = work(t, second, last(log))
		r.expect(t, log)
		await(t, second, func(p api.Publisher) bool { return p.Position == last(log) })
	}
	first.Stop()
	r.expect(t, work(t, second, last(log)))
}

func TestBadSettingsAreRefusedWithoutQuotingSecrets(t *testing.T) {
	for want, config := range map[string]publish.Config{
		"must start with https://": {WebhookURL: "private", WebhookSecret: secret},
		"needs a secret":           {WebhookURL: "http://127.0.0.1:1"},
		"at least 24 bytes":        {WebhookURL: "http://127.0.0.1:1", WebhookSecret: "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 23))},
		"must have the form":       {AMQPURL: "http://u:private@127.0.0.1"},
		"no event has the type":    {Types: []string{"call.setled"}},
	} {
		_, err := server.Open(t.Context(), server.Config{StorageConfig: server.StorageConfig{Data: t.TempDir()}, Publish: config})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "private")
	}
}

func TestTheStreamResumesAndEndsWithItsKey(t *testing.T) {
	s := servertest.Start(t)
	log := work(t, s, 0)
	key, err := s.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAuditor})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/v1/events?after=0", nil)
	require.NoError(t, err)
	req.Header = http.Header{"Authorization": {"Bearer " + key.Secret}, "Last-Event-Id": {"2"}}
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	const start = ": connected\n\nid: 3\n"
	got := make([]byte, len(start))
	_, err = io.ReadFull(res.Body, got)
	require.NoError(t, err)
	assert.Equal(t, start, string(got))

	require.NoError(t, s.Admin.RevokeKey(ctx, key.ID))
	rest, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	assert.NotContains(t, string(rest), "key.revoked")

	_, err = client.Collect(s.Client(t, key.Secret).Events(ctx, 0))
	assert.Equal(t, onceward.CodeUnauthenticated, onceward.CodeOf(err))
	_, err = client.Collect(s.Admin.Events(ctx, last(log)+1000))
	assert.ErrorContains(t, err, "the log ends at position")
}

// cutter breaks each stream after so many bytes, which is in the middle of an event.
type cutter struct{ cuts atomic.Int32 }

func (c *cutter) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		c.cuts.Add(1)
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(res.Body, 700), res.Body}
	}
	return res, err
}

func TestTheClientFollowsTheLogThroughBrokenStreams(t *testing.T) {
	s, broken := servertest.Start(t), &cutter{}
	log := work(t, s, 0)
	var got []api.LogEvent
	for event, err := range s.Client(t, s.AdminKey, client.WithTransport(broken)).Events(t.Context(), 0) {
		require.NoError(t, err)
		if got = append(got, event); len(got) == len(log) {
			break
		}
	}
	assert.Equal(t, log, got)
	assert.Greater(t, broken.cuts.Load(), int32(1))
}
