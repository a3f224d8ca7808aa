package telemetry_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/telemetry"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/servertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMetricsCountWhatHappened(t *testing.T) {
	s, ctx := servertest.Start(t), t.Context()
	scrape := func(key string) (int, string) {
		req := must(http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/metrics", nil))
		req.Header.Set("Authorization", "Bearer "+key)
		res := must(http.DefaultClient.Do(req))
		defer res.Body.Close()
		return res.StatusCode, string(must(io.ReadAll(res.Body)))
	}
	device := s.Device(t, "u")
	defer must(device.Doorbell(ctx)).Close()
	must(s.Admin.OpenTurn(ctx, "t", api.OpenTurn{User: "u", DeviceID: device.ID}))
	call := must(s.Admin.Submit(ctx, "t", api.Submit{Tool: "x", Approval: true, Slot: "s"}, 0))
	must(s.Admin.Decide(ctx, call.ID, onceward.Allow))
	must(s.Admin.CallAfter(ctx, call.ID, onceward.Queued, time.Minute))
	token := must(device.Claim(ctx, call.ID, api.Claim{})).ExecutionToken
	must(device.Complete(ctx, call.ID, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	must(s.Admin.Submit(ctx, "t", api.Submit{Tool: "x", Timeout: new(onceward.Millis(20))}, time.Minute))

	_, page := scrape(must(s.Admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAuditor})).Secret)
	for _, line := range []string{
		`onceward_calls_submitted_total 2`,
		`onceward_calls_settled_total{outcome="succeeded",reason=""} 1`,
		`onceward_calls_settled_total{outcome="not_started",reason="not_responding"} 1`,
		`onceward_call_wait_seconds_count{wait="approval"} 1`,
		`onceward_call_wait_seconds_count{wait="slot"} 1`,
		`onceward_call_wait_seconds_count{wait="start"} 1`,
		`onceward_call_run_seconds_bucket{le="300"} 1`,
		`onceward_deadline_lateness_seconds_count 1`,
		`onceward_node_devices_connected 1`,
		`onceward_projection_lag{projection="live"} 0`,
	} {
		assert.Contains(t, page, "\n"+line+"\n")
	}
	assert.Contains(t, page, `onceward_projection_lag{projection="calls"}`)
	assert.Regexp(t, `onceward_node_commit_events_count [1-9]`, page)

	agent := must(s.Admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAgent, User: "u"})).Secret
	for key, want := range map[string]int{"": http.StatusUnauthorized, agent: http.StatusForbidden, device.Session.Token: http.StatusForbidden} {
		status, _ := scrape(key)
		assert.Equal(t, want, status)
	}
}

func TestNoTracesAreExportedUnlessAnEndpointIsNamed(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
	provider, _, err := telemetry.ExportTraces(t.Context(), "test", "1", zerolog.Nop())
	require.NoError(t, err)
	assert.Nil(t, provider)
}

func TestATraceRunsFromTheBackendToTheDesktop(t *testing.T) {
	const traceID, backendSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	var spans sync.Map // by name
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		body := must(io.ReadAll(r.Body))
		assert.NoError(t, proto.Unmarshal(body, &export))
		assert.NotContains(t, string(body), "private")
		for _, source := range export.GetResourceSpans() {
			for _, scope := range source.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					spans.Store(span.GetName(), span)
				}
			}
		}
	}))
	defer web.Close()
	env := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + web.URL}
	s := e2e.StartServer(t, e2e.Command{Args: []string{"serve"}, Env: env})
	session := must(s.Admin.OpenSession(t.Context(), api.OpenSession{User: "u"}))
	desktop := e2e.Command{Args: []string{"desktop", "--state", t.TempDir(), "--server", s.URL, "--token", session.Token, "--allow", "terminal"}, Env: env}.Start(t)
	turn := s.Turn("u", desktop.Stderr.Await(`"device":"([^"]+)".*"ready for calls"`))

	traced := client.WithTraceparent(t.Context(), "00-"+traceID+"-"+backendSpan+"-01")
	require.Equal(t, onceward.Succeeded, must(s.Admin.Submit(traced, turn, e2e.Shell("echo private"), time.Minute)).Settlement.Outcome)
	desktop.Stop()
	s.Stop()

	parent := backendSpan
	for _, name := range []string{"POST /v1/turns/{turn}/calls", "run terminal"} {
		found, exported := spans.Load(name)
		require.True(t, exported, name)
		span := found.(*otlp.Span)
		assert.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()))
		assert.Equal(t, parent, hex.EncodeToString(span.GetParentSpanId()))
		parent = hex.EncodeToString(span.GetSpanId())
	}
}
