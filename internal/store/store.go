// Package store says what Onceward needs from a database. The packages under
// adapters provide it, and test/conformance holds each to these contracts.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Store is the parts of one deployment's storage. They need not share a database.
type Store struct {
	Log         Log
	Payloads    Payloads
	Checkpoints Checkpoints
	Settings    Settings
	Presence    Presence
	// OutputHints is nil unless the store is Shared. Without it, nodes do not look for each other's live output.
	OutputHints OutputHints
	// Wall is the time of day, from which package clock makes Clock when a node opens the store.
	Wall  WallClock
	Clock Clock
	// Index is nil if the database itself indexes the log by stream.
	Index Index
	// Shared is true if other nodes may write to the store too.
	Shared bool
	// Sparse is true if positions rise with gaps.
	Sparse bool
}

var (
	// ErrUnavailable marks a failure to reach or write to the store. An append
	// that fails with it has certainly not been committed.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrUnknownCommit marks an append that may have been committed, or may yet
	// be. Only sending the same append again can tell.
	ErrUnknownCommit = errors.New("the store did not say whether it committed")
	// ErrConflict marks an append whose stream did not end where it expected.
	ErrConflict = errors.New("the stream has moved on")
	// ErrAbsent marks a payload or checkpoint that is not there.
	ErrAbsent = errors.New("not in the store")
)

// Append adds events to one stream, all or none.
type Append struct {
	Stream events.Stream
	// Expected is the stream's version before the append: 0 for a new stream.
	Expected int64
	// Records has at least one entry. All but their Position is filled in.
	Records []events.Record
	// Payloads are on disk no later than Records are.
	Payloads []Payload
}

// Appended is what became of one Append.
type Appended struct {
	// Last is the position of the append's last event, once that is on disk.
	Last events.Position
	// Err is nil, or wraps ErrConflict, ErrUnavailable or ErrUnknownCommit.
	Err error
}

// Log is the append-only log. It is safe for concurrent use.
type Log interface {
	// Append commits a batch, in one durable commit if the store can, and answers
	// for each entry in order. The entries name different streams, and a conflict
	// in one does not affect the rest. An entry that was committed before, with
	// the same event ids at the same version, is answered as it was then and
	// writes nothing. It gives up on a silent server, even if ctx never ends.
	Append(ctx context.Context, batch []Append) []Appended
	// ReadStream returns, in order, up to limit events of a stream whose version
	// is above after. It returns fewer only at the stream's end.
	ReadStream(ctx context.Context, stream events.Stream, after int64, limit int) ([]events.Record, error)
	// Last returns the newest event of a stream, at a cost that does not grow
	// with its length. An empty stream gives the zero Record.
	Last(ctx context.Context, stream events.Stream) (events.Record, error)
	// ReadAll returns, in commit order, up to limit events whose position is above
	// after. It returns fewer only at the log's end. It includes every append
	// acknowledged before the call, and no event ever turns up behind one that it
	// has returned.
	ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error)
	// Head returns the position of the newest event, or 0 if there is none.
	Head(ctx context.Context) (events.Position, error)
	// Watch calls changed soon after another node has appended, until ctx ends,
	// and reconnects by itself. It is a hint: readers poll as well. A log that no
	// other node can write returns at once.
	Watch(ctx context.Context, changed func())
}

// Payload is sealed content. It never changes, but can be erased.
type Payload struct {
	ID ulid.ULID
	// User is whose content it is, and Stream the stream whose event points to it (but see events.Uploads).
	User   string
	Stream events.Stream
	Sealed []byte
}

// Payloads holds content apart from the log, so that it can be erased.
type Payloads interface {
	// Put stores payloads durably. One whose id is already there is left as it is.
	Put(ctx context.Context, payloads []Payload) error
	// Get returns a payload, or ErrAbsent.
	Get(ctx context.Context, id ulid.ULID) (Payload, error)
	// List returns up to limit payloads whose id is above after, in id order and
	// without their Sealed bytes. Unless user is empty, it lists only that user's.
	List(ctx context.Context, user string, after ulid.ULID, limit int) ([]Payload, error)
	// Delete removes payloads. Ids that are not there are ignored.
	Delete(ctx context.Context, ids []ulid.ULID) error
	// Scrub removes what is left of deleted payloads from the store's files.
	Scrub(ctx context.Context) error
}

// Checkpoint is how far a reader of the log has come, and what it had made of it.
type Checkpoint struct {
	Name     string
	Version  int
	Position events.Position
	State    []byte
}

// Checkpoints keeps one Checkpoint a name. Losing the latest costs only a longer replay.
type Checkpoints interface {
	// Load returns the checkpoint of that name, or ErrAbsent.
	Load(ctx context.Context, name string) (Checkpoint, error)
	// Save replaces the checkpoint of the same name.
	Save(ctx context.Context, checkpoint Checkpoint) error
}

// Settings are small, durable values on which all nodes must agree.
type Settings interface {
	// Establish stores value unless name has one, and returns the one that stands.
	Establish(ctx context.Context, name string, value []byte) ([]byte, error)
	// Replace stores value whatever name had.
	Replace(ctx context.Context, name string, value []byte) error
	// All returns every setting, by name.
	All(ctx context.Context) (map[string][]byte, error)
}

// InTouchFor is the longest that a device which is there goes without a request.
const InTouchFor = 45 * onceward.Second

// Presence keeps when each device was last heard from. It is a hint.
type Presence interface {
	// Touch notes that the device was heard from. It neither blocks nor fails.
	Touch(device string, at onceward.Instant)
	// LastSeen returns the latest time that any node noted, or 0 if none is known.
	// Another node's may show up to a few seconds late. A device that another node has
	// heard from within InTouchFor may show as seen when that node last heard from any.
	LastSeen(ctx context.Context, device string) (onceward.Instant, error)
}

// OutputHints tells the other nodes which calls have new live output. Hints can be lost, so readers poll as well.
type OutputHints interface {
	// Send neither blocks nor fails.
	Send(callID string)
	// Receive has the other nodes' hints passed to printed, which must not block.
	Receive(printed func(callID string))
	// IsListening reports whether hints can arrive just now.
	IsListening() bool
}

// WallClock is the time of day at the store. It may be wrong, and be set at any moment.
type WallClock interface {
	Read(ctx context.Context) (time.Time, error)
}

// Clock tells the time on which all nodes agree, and by which every lease and
// deadline is measured. It does not block.
type Clock interface {
	Now() onceward.Instant
}
