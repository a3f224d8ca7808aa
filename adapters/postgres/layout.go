package postgres

import (
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/packed"
)

// maxLent is the size past which a layout's room is not kept for the next append.
const maxLent = 1 << 20

var layouts = sync.Pool{New: func() any { return new(layout) }}

// layout is a batch as the arguments of onceward_append. All content is in one
// string of bytes, which the driver and the server each copy once.
type layout struct {
	streams                []string
	expected, heads, sizes []int64
	vouchedHead            events.Position
	vouched                []bool

	events   pieces
	versions []int64

	payloads               pieces
	ids                    pgtype.FlatArray[pgtype.UUID]
	owners, payloadStreams []string

	bytes []byte
}

// pieces are parts of a layout's bytes, each of one entry. SQL counts both from 1.
type pieces struct{ entries, starts, lengths []int32 }

func (p *pieces) add(entry, start, end int) {
	p.entries, p.starts, p.lengths = append(p.entries, int32(entry+1)), append(p.starts, int32(start+1)), append(p.lengths, int32(end-start))
}

func (p *pieces) emptied() pieces { return pieces{p.entries[:0], p.starts[:0], p.lengths[:0]} }

// layOut returns the layout of a batch. The caller releases it.
func layOut(batch []store.Append, tips *tips) *layout {
	l := layouts.Get().(*layout)
	l.vouchedHead, l.vouched = tips.vouch(batch)
	for i, entry := range batch {
		l.streams, l.expected = append(l.streams, string(entry.Stream)), append(l.expected, entry.Expected)
		l.heads, l.sizes = append(l.heads, int64(entry.Head)), append(l.sizes, int64(len(entry.Records)))
		for j := range entry.Records {
			start := len(l.bytes)
			l.bytes = packed.Append(l.bytes, &entry.Records[j])
			l.events.add(i, start, len(l.bytes))
			l.versions = append(l.versions, entry.Expected+int64(j+1))
		}
		for _, payload := range entry.Payloads {
			start := len(l.bytes)
			l.bytes = append(l.bytes, payload.Sealed...)
			l.payloads.add(i, start, len(l.bytes))
			l.ids, l.owners = append(l.ids, uuid(payload.ID)), append(l.owners, payload.User)
			l.payloadStreams = append(l.payloadStreams, string(payload.Stream))
		}
	}
	return l
}

func (l *layout) args() []any {
	return []any{
		l.streams, l.expected, l.heads, l.sizes, int64(l.vouchedHead), l.vouched,
		l.events.entries, l.versions, l.events.starts, l.events.lengths,
		l.payloads.entries, l.ids, l.owners, l.payloadStreams, l.payloads.starts, l.payloads.lengths, l.bytes,
	}
}

func (l *layout) release() {
	if cap(l.bytes) > maxLent {
		return
	}
	*l = layout{
		streams: l.streams[:0], expected: l.expected[:0], heads: l.heads[:0], sizes: l.sizes[:0],
		events: l.events.emptied(), versions: l.versions[:0],
		payloads: l.payloads.emptied(), ids: l.ids[:0], owners: l.owners[:0], payloadStreams: l.payloadStreams[:0], bytes: l.bytes[:0],
	}
	layouts.Put(l)
}
