package eventlog

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// maxAttempts bounds the retries of a command whose stream keeps moving. Each
// lost race is another node's progress.
const maxAttempts = 64

// Snapshot is an aggregate as of one version of its stream.
type Snapshot[S domain.Aggregate[S]] struct {
	State   S
	Version int64
	// Time is that of the stream's last event.
	Time onceward.Instant
}

// Evolve returns the snapshot after one more event of its stream.
func (s Snapshot[S]) Evolve(e events.Event) Snapshot[S] {
	return Snapshot[S]{State: s.State.Evolve(e), Version: e.Version, Time: e.Time}
}

// Source loads aggregates of one kind, at least as new as the feed has consumed.
type Source[S domain.Aggregate[S]] interface {
	Load(ctx context.Context, stream events.Stream) (Snapshot[S], error)
	// Put offers a snapshot that has just been committed.
	Put(stream events.Stream, snapshot Snapshot[S])
}

// Command is one decision on one aggregate.
type Command[S domain.Aggregate[S]] struct {
	Actor, Cause, Trace string
	// Content is stored along with the events that point to it. The rest is dropped.
	Content []store.Payload
	// Attached is content that no event points to. It is stored if the command has any event.
	Attached []store.Payload
	// Decide runs in the writer, perhaps several times, so it must be quick and
	// free of effects. Its events are committed even if it also refuses.
	Decide func(state S, now onceward.Instant) ([]events.Data, error)
}

// Result is what a command did. It is given only once that is on disk.
type Result[S domain.Aggregate[S]] struct {
	// State is the aggregate just after the command, and Now the time of its decision.
	State  S
	Now    onceward.Instant
	Events []events.Data
}

// Repository runs commands on the aggregates of one kind: load, decide, append,
// and start over if the stream moved meanwhile.
type Repository[S domain.Aggregate[S]] struct {
	kind   events.Kind
	source Source[S]
	writer *Writer
}

// NewRepository returns the repository of the streams of that kind.
func NewRepository[S domain.Aggregate[S]](kind events.Kind, source Source[S], writer *Writer) Repository[S] {
	return Repository[S]{kind: kind, source: source, writer: writer}
}

// Load returns an aggregate as it stands.
func (r Repository[S]) Load(ctx context.Context, id string) (S, error) {
	snapshot, err := r.source.Load(ctx, r.kind.Stream(id))
	return snapshot.State, err
}

// Execute runs a command, and returns its refusal or the store's failure if
// there is one. Once the writer has the command, the end of ctx does not undo it.
func (r Repository[S]) Execute(ctx context.Context, id string, command Command[S]) (Result[S], error) {
	for range maxAttempts {
		p, err := r.propose(ctx, r.kind.Stream(id), command)
		switch {
		case err != nil:
			return Result[S]{}, err
		case p.postponed:
		case p.appended.Err == nil:
			// The commit stands even if the feed cannot read it back just now.
			_ = r.writer.feed.Reach(ctx, p.appended.Last)
			return p.result, p.refusal
		case !errors.Is(p.appended.Err, store.ErrConflict):
			return Result[S]{}, p.appended.Err
		default:
			if err := r.writer.feed.Sync(ctx); err != nil {
				return Result[S]{}, err
			}
		}
	}
	return Result[S]{}, fmt.Errorf("%w: the %s is too contended", store.ErrUnavailable, r.kind)
}

func (r Repository[S]) propose(ctx context.Context, stream events.Stream, command Command[S]) (*proposalOf[S], error) {
	loaded, err := r.source.Load(ctx, stream)
	if err != nil {
		return nil, err
	}
	p := &proposalOf[S]{Command: command, on: stream, source: r.source, loaded: loaded, done: make(chan struct{})}
	if err := r.writer.propose(ctx, p, p.done); err != nil {
		return nil, err
	}
	if !p.answered {
		return nil, errStopping
	}
	return p, nil
}
