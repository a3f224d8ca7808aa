package eventstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
)

const (
	// maxAppendBytes is the server's default MaxAppendSize.
	maxAppendBytes = 1 << 20
	// appenders is how many appends are under way at once, for the server to flush together.
	appenders = 64
	// appendTimeout is how long a batch may take, once its payloads are stored.
	appendTimeout = 5 * time.Second
)

// Append stores the batch's payloads, and then appends to each stream by itself.
// The payloads of an entry that fails stay behind as orphans.
func (l *Log) Append(ctx context.Context, batch []store.Append) []store.Appended {
	var payloads []store.Payload
	for _, entry := range batch {
		payloads = append(payloads, entry.Payloads...)
	}
	var unstored error
	if len(payloads) > 0 {
		unstored = l.rest.Payloads.Put(ctx, payloads)
	}
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	answers := make([]store.Appended, len(batch))
	var together errgroup.Group
	together.SetLimit(appenders)
	for i, entry := range batch {
		if unstored != nil && len(entry.Payloads) > 0 {
			// Not wrapped: whatever became of the payloads, the events are certainly not committed.
			answers[i].Err = fmt.Errorf("%w: store the content: %s", store.ErrUnavailable, unstored.Error())
			continue
		}
		together.Go(func() error {
			answers[i] = l.appendOne(ctx, entry)
			return nil
		})
	}
	_ = together.Wait() // failures are in answers
	return answers
}

func (l *Log) appendOne(ctx context.Context, entry store.Append) store.Appended {
	proposed, size := make([]esdb.EventData, len(entry.Records)), 0
	for i, record := range entry.Records {
		proposed[i] = proposal(record)
		size += len(proposed[i].Data) + len(proposed[i].Metadata) + 2*len(record.Type) // as the server counts
	}
	if size > maxAppendBytes {
		return store.Appended{Err: fmt.Errorf("%w: %d events of %s come to %d bytes, and EventStoreDB takes 1 MiB at once: submit fewer calls together",
			store.ErrUnavailable, len(proposed), entry.Stream, size)}
	}
	written, err := l.write(ctx, l.prefix+string(entry.Stream), entry.Expected, proposed...)
	switch {
	case err == nil && written.CommitPosition > 0 && written.CommitPosition <= math.MaxInt64:
		return store.Appended{Last: events.Position(written.CommitPosition)}
	case err == nil: // The answer to a repeat may have no position.
		var stored []events.Record
		if stored, err = l.ReadStream(ctx, entry.Stream, entry.Expected, len(entry.Records)); err == nil {
			return entry.Against(stored)
		}
	case is(err, esdb.ErrorCodeWrongExpectedVersion):
		return entry.Against(nil)
	case errors.Is(err, store.ErrUnavailable):
		return store.Appended{Err: err}
	}
	return store.Appended{Err: fmt.Errorf("%w: %s", store.ErrUnknownCommit, err.Error())}
}

// write appends to a stream that holds count events.
func (l *Log) write(ctx context.Context, stream string, count int64, proposed ...esdb.EventData) (*esdb.WriteResult, error) {
	options := esdb.AppendToStreamOptions{ExpectedRevision: esdb.NoStream{}}
	if count > 0 {
		options.ExpectedRevision = esdb.Revision(uint64(count - 1))
	}
	written, err := use(ctx, l.link, func(ctx context.Context, c *connection) (*esdb.WriteResult, error) {
		return c.client.AppendToStream(ctx, stream, options, proposed...)
	})
	if is(err, esdb.ErrorCodeWrongExpectedVersion) {
		l.awaitWinner(ctx, stream, count)
	}
	return written, err
}

// awaitWinner waits until the append that caused a conflict can be read.
//
// The server checks revisions against all that it has written, but serves only what
// it has replicated and indexed. Say that A and B both append to a stream of 3 events.
// B is refused at once, while A's event is still on its way to the followers. Were B
// to reload now, it would find 3 events, decide the same, and be refused again.
func (l *Log) awaitWinner(ctx context.Context, stream string, count int64) {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	pauses := backoff.ExponentialBackOff{InitialInterval: time.Millisecond, MaxInterval: 100 * time.Millisecond, Multiplier: 2}
	for {
		last, err := l.readStream(ctx, stream, esdb.ReadStreamOptions{From: esdb.End{}, Direction: esdb.Backwards}, 1)
		var readable int64
		if len(last) > 0 {
			readable = int64(last[0].EventNumber) + 1
		}
		if err != nil || readable != count || !sleep.For(ctx, pauses.NextBackOff()) {
			return // the conflict stands in any case
		}
	}
}
