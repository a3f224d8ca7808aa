package bench_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type riverCall struct {
	Caller int
	Body   json.RawMessage
}

func (riverCall) Kind() string { return "call" }

// riverWith runs each call as a job. River's own completer batches on a timer;
// with inTransaction the worker commits the completion itself instead.
func riverWith(inTransaction bool) func(*testing.B, int) system {
	return func(b *testing.B, _ int) system {
		db, ctx, done, body := pool(b), b.Context(), newMailboxes(), object(200)
		driver := riverpgxv5.New(db)
		must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})).Migrate(ctx, rivermigrate.DirectionUp, nil))
		workers := river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[riverCall]) error {
			check(river.RecordOutput(ctx, job.Args.Body))
			if inTransaction {
				check(pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
					_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
					return err
				}))
				done[job.Args.Caller] <- struct{}{}
			}
			return nil
		}))
		queue := must(river.NewClient(driver, &river.Config{
			Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4 * busy}},
			FetchCooldown: time.Millisecond, FetchPollInterval: time.Millisecond, Logger: slog.New(slog.DiscardHandler),
		}))
		if !inTransaction {
			completed, _ := queue.SubscribeConfig(&river.SubscribeConfig{ChanSize: 4 * busy, Kinds: []river.EventKind{river.EventKindJobCompleted}})
			go func() {
				for event := range completed {
					var call riverCall
					check(json.Unmarshal(event.Job.EncodedArgs, &call))
					done[call.Caller] <- struct{}{}
				}
			}()
		}
		check(queue.Start(context.Background()))
		b.Cleanup(func() { check(queue.Stop(context.Background())) })
		return func(caller int) {
			must(queue.Insert(ctx, riverCall{Caller: caller, Body: body}, nil))
			<-done[caller]
		}
	}
}

// riverTuned uses whichever way of completing is the faster at that load.
func riverTuned(b *testing.B, inFlight int) system { return riverWith(inFlight == 1)(b, inFlight) }
