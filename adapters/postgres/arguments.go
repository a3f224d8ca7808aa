package postgres

import (
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/packed"
)

// maxPooledBytes is the size past which a buffer is not reused for the next append.
const maxPooledBytes = 1 << 20

var argsPool = sync.Pool{New: func() any { return new(appendArgs) }}

// appendArgs is a batch as the arguments of onceward_append. All content is in one
// string of bytes, which the driver and the server each copy once.
type appendArgs struct {
	streams         []string
	expected, sizes []int64

	events   spans
	versions []int64

	payloads               spans
	ids                    pgtype.FlatArray[pgtype.UUID]
	owners, payloadStreams []string

	bytes []byte
}

// spans are ranges of appendArgs.bytes, each belonging to one entry. SQL counts both from 1.
type spans struct{ entries, starts, lengths []int32 }

func (s *spans) add(entry, start, end int) {
	s.entries, s.starts, s.lengths = append(s.entries, int32(entry+1)), append(s.starts, int32(start+1)), append(s.lengths, int32(end-start))
}

func (s *spans) emptied() spans { return spans{s.entries[:0], s.starts[:0], s.lengths[:0]} }

// encodeBatch returns the arguments for a batch. The caller releases them.
func encodeBatch(batch []store.Append) *appendArgs {
	a := argsPool.Get().(*appendArgs)
	for i, entry := range batch {
		a.streams, a.expected = append(a.streams, string(entry.Stream)), append(a.expected, entry.Expected)
		a.sizes = append(a.sizes, int64(len(entry.Records)))
		for j := range entry.Records {
			start := len(a.bytes)
			a.bytes = packed.Append(a.bytes, &entry.Records[j])
			a.events.add(i, start, len(a.bytes))
			a.versions = append(a.versions, entry.Expected+int64(j+1))
		}
		for _, payload := range entry.Payloads {
			start := len(a.bytes)
			a.bytes = append(a.bytes, payload.Sealed...)
			a.payloads.add(i, start, len(a.bytes))
			a.ids, a.owners = append(a.ids, uuid(payload.ID)), append(a.owners, payload.User)
			a.payloadStreams = append(a.payloadStreams, string(payload.Stream))
		}
	}
	return a
}

func (a *appendArgs) list() []any {
	return []any{
		a.streams, a.expected, a.sizes,
		a.events.entries, a.versions, a.events.starts, a.events.lengths,
		a.payloads.entries, a.ids, a.owners, a.payloadStreams, a.payloads.starts, a.payloads.lengths, a.bytes,
	}
}

func (a *appendArgs) release() {
	if cap(a.bytes) > maxPooledBytes {
		return
	}
	*a = appendArgs{
		streams: a.streams[:0], expected: a.expected[:0], sizes: a.sizes[:0],
		events: a.events.emptied(), versions: a.versions[:0],
		payloads: a.payloads.emptied(), ids: a.ids[:0], owners: a.owners[:0], payloadStreams: a.payloadStreams[:0], bytes: a.bytes[:0],
	}
	argsPool.Put(a)
}
