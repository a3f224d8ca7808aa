package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/api"
)

var storedCalls = flag.Int("calls", 10_000, "how many settled calls BenchmarkPages stores first")

// BenchmarkPages times each page, over HTTP, on a store of -calls calls.
func BenchmarkPages(b *testing.B) {
	const callsATurn = 100
	w := newWorld(b)
	var filling errgroup.Group
	filling.SetLimit(16)
	for n := range *storedCalls / callsATurn {
		filling.Go(func() error {
			turn, calls := fmt.Sprint("t", n), make([]api.Submit, callsATurn)
			for i := range calls {
				calls[i] = api.Submit{Key: fmt.Sprint("k", i), Tool: fmt.Sprint("tool", i%10)}
			}
			must(w.Admin.OpenTurn(b.Context(), turn, api.OpenTurn{User: fmt.Sprint("u", n%1000)}))
			must(w.Admin.Steps(b.Context(), turn, calls, 0))
			_, err := w.Admin.EndTurn(b.Context(), turn)
			return err
		})
	}
	require.NoError(b, filling.Wait())

	w.device = w.Device(b, "u1") // the first may be offline by now
	must(w.Admin.OpenTurn(b.Context(), "fresh", api.OpenTurn{User: "u1", DeviceID: w.device.ID}))
	for key, size := range map[string]int{"read": 500 << 10, "unread": 9 << 20} {
		id := must(w.Admin.Submit(b.Context(), "fresh", command(key, "make"), 0)).ID
		w.finish(id, w.claim(id), fmt.Sprintf(`{"stdout":%q}`, strings.Repeat("x", size)))
	}
	for range 100 {
		w.submit(api.Submit{Approval: true})
	}
	huge := w.submit(api.Submit{Key: "huge", Approval: true, Args: command("", strings.Repeat("x", 1000<<10)).Args})
	v := w.stranger()
	for v.post("/sign-in", url.Values{"key": {w.AdminKey}}).StatusCode == http.StatusServiceUnavailable {
		b.Log("the projections are catching up")
	}

	for _, path := range []string{
		"/", "/?period=day", "/?period=month", "/approvals", "/devices", "/slots", "/projections",
		"/conversation?turn=t0", "/calls", "/calls?user=u0&tool=tool3", "/calls?tool=tool3&outcome=succeeded",
		"/calls/t0.k50", "/calls/t0.k50?step=1", "/calls/fresh.read", "/calls/fresh.unread", "/calls/" + huge,
	} {
		b.Run(strings.ReplaceAll(path, "/", "_"), func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				start := time.Now()
				require.Equal(b, http.StatusOK, v.get(path).StatusCode)
				took = append(took, time.Since(start))
			}
			b.ReportMetric(slices.Max(took).Seconds()*1000, "worst-ms")
		})
	}
}
