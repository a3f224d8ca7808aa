package bench_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

type carelessLoad struct {
	name    string
	callers int
	do      func(ctx context.Context, agent *client.Backend, turn string)
}

// BenchmarkFairness times one user's calls while an agent key of another makes the worst loads that it can.
func BenchmarkFairness(b *testing.B) {
	gated := slices.Repeat([]api.Submit{{Tool: "tool", Approval: true}}, onceward.MaxOpenCalls)
	large := api.Submit{Tool: "tool", Approval: true, Args: api.JSON(`{"a":"` + strings.Repeat("x", onceward.MaxArgsBytes-10) + `"}`)}
	// Refusals are the point, so these drop their errors.
	loads := []carelessLoad{
		{"steps of 1,000 gated calls", 500, func(ctx context.Context, agent *client.Backend, turn string) {
			_, _ = agent.Steps(ctx, turn, gated, 0)
			_, _ = agent.StopTurn(ctx, turn)
		}},
		{"calls of 1 MiB", 100, func(ctx context.Context, agent *client.Backend, turn string) {
			_, _ = agent.Submit(ctx, turn, large, 0)
		}},
		{"short reads and Stops", 500, func(ctx context.Context, agent *client.Backend, turn string) {
			_, _ = agent.Steps(ctx, turn, gated[:10], 0)
			for range 20 {
				_, _ = client.Collect(agent.Approvals(ctx, "someone-else"))
				_, _ = agent.StopChat(ctx, "careless", "no-such-chat")
			}
		}},
		{"waits", 6000, func(ctx context.Context, agent *client.Backend, turn string) {
			_, _ = agent.Steps(ctx, turn, gated[:1], time.Hour)
		}},
	}
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) { beside(b, load) })
	}
}

func beside(b *testing.B, load carelessLoad) {
	s := e2e.Serve(b)
	d := s.Desktop("user", "--allow", "terminal")
	turn := s.Turn("user", d.ID)
	victim := func() samples {
		var taken samples
		for end := time.Now().Add(2 * *level); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
			taken = append(taken, timed(func() { succeed(b, s.Admin, turn, e2e.Shell("true")) }))
		}
		return taken
	}
	quiet := victim()

	key := must(s.Admin.CreateKey(b.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "careless"})).Secret
	agent := must(client.NewBackend(s.URL, key))
	ctx, stop := context.WithCancel(b.Context())
	var callers sync.WaitGroup
	for range scaled(load.callers) {
		callers.Go(func() {
			for ctx.Err() == nil {
				if opened, err := agent.OpenTurn(ctx, client.NewID(), api.OpenTurn{}); err == nil {
					load.do(ctx, agent, opened.ID)
				}
			}
		})
	}
	loaded := victim()
	stop()
	callers.Wait()
	agent.Close()
	note("Beside "+load.name, "%s; quiet %s: %.1fx at p99; the node's peak %.0f MiB",
		loaded, quiet, float64(loaded.quantile(0.99))/float64(quiet.quantile(0.99)), mebibytes(s.Pid(), "VmHWM"))
}
