package bench_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

func dbosEcho(_ dbos.Context, body string) (string, error) { return body, nil }

// dbosQueue runs each call as a queued workflow. Workers and callers both poll:
// often when one call is in flight, and less often under load, where polls compete with work.
func dbosQueue(b *testing.B, inFlight int) system {
	pollQueue, pollResult := time.Millisecond, time.Millisecond
	if inFlight > 1 {
		pollQueue, pollResult = 10*time.Millisecond, 100*time.Millisecond
	}
	ctx := must(dbos.NewContext(context.Background(), dbos.Config{AppName: "bench", SystemDBPool: pool(b), Logger: slog.New(slog.DiscardHandler)}))
	dbos.RegisterWorkflow(ctx, dbosEcho)
	queue := must(dbos.RegisterQueue(ctx, "calls", dbos.WithQueueBasePollingInterval(pollQueue)))
	check(dbos.Launch(ctx))
	b.Cleanup(func() { check(dbos.Shutdown(ctx, 10*time.Second)) })
	body := string(object(200))
	return func(int) {
		must(must(dbos.RunWorkflow(ctx, dbosEcho, body, dbos.WithQueue(queue))).GetResult(dbos.WithHandlePollingInterval(pollResult)))
	}
}
