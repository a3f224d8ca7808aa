// Package export writes the log, or part of it, as a file that proves itself, and verifies such files.
//
// An export is JSON Lines: a header with a signed checkpoint, then batches. A batch
// is a signed list of leaves followed by their events. Between its leaves it gives
// the hashes of the subtrees that the export leaves out, so the batches cover the
// tree from left to right, and one pass yields the checkpoint's root.
package export

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"iter"
	"math/bits"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

const (
	formatName    = "onceward-export"
	formatVersion = 1
	batchSize     = 256
)

type header struct {
	Format     string          `json:"format"`
	Version    int             `json:"version"`
	Scope      api.ExportScope `json:"scope"`
	Checkpoint string          `json:"checkpoint"`
}

// line is any line after the header: a batch, a chunk, or else an event.
type line struct {
	Batch *batch `json:"batch,omitzero"`
	// Chunk is a part of the file that the last event added. A whole file would make too long a line.
	Chunk *attachment `json:"chunk,omitzero"`

	Position events.Position `json:"position,omitzero"`
	Stream   events.Stream   `json:"stream,omitzero"`
	Version  int64           `json:"version,omitzero"`
	ID       ulid.ULID       `json:"id,omitzero"`
	Type     string          `json:"type,omitzero"`
	Schema   int             `json:"schema,omitzero"`
	Time     time.Time       `json:"time,omitzero"`
	Actor    string          `json:"actor,omitzero"`
	Cause    string          `json:"cause,omitzero"`
	Trace    string          `json:"trace,omitzero"`
	Data     api.JSON        `json:"data,omitzero"`
	// Content has an entry for each of events.Refs but a file's chunks, if the scope asks for content.
	Content []attachment `json:"content,omitzero"`
}

// attachment is one payload: as Text if it is UTF-8, and otherwise as Bytes.
type attachment struct {
	ID     ulid.ULID `json:"id"`
	Erased bool      `json:"erased,omitzero"`
	// Later is set with Erased if the erasure was requested after the export's checkpoint.
	Later bool `json:"later,omitzero"`
	// Lost marks content that is gone though it was not erased.
	Lost  bool   `json:"lost,omitzero"`
	Salt  []byte `json:"salt,omitzero"`
	Text  string `json:"text,omitzero"`
	Bytes []byte `json:"bytes,omitzero"`
}

// refsOf returns the content that goes in an event's own line, and that which follows it, a line each.
func refsOf(data events.Data) (inline, chunks []events.Ref) {
	if file, ok := data.(*events.CallFileAdded); ok {
		return []events.Ref{file.Entry}, file.Chunks
	}
	return events.Refs(data), nil
}

type batch struct {
	// Indexes, Positions and Hashes each have an entry for every event that follows.
	Indexes   []int64           `json:"indexes"`
	Positions []events.Position `json:"positions"`
	Hashes    []byte            `json:"hashes"`
	// Proof holds the hashes of the subtrees left out before each leaf and, in the last batch, after them all.
	Proof []byte `json:"proof"`
	Last  bool   `json:"last,omitzero"`
	// IndexFault, in the last batch of a whole export, is the first damage that the server found in its index of streams.
	IndexFault string `json:"indexFault,omitzero"`
	Signature  []byte `json:"signature"`
}

func lineOf(r events.Record) line {
	return line{
		Position: r.Position, Stream: r.Stream, Version: r.Version, ID: r.ID, Type: r.Type, Schema: r.Schema,
		Time: r.Time.Time(), Actor: r.Actor, Cause: r.Cause, Trace: r.Trace, Data: r.JSON,
	}
}

func (l *line) record() events.Record {
	return events.Record{
		Position: l.Position, Stream: l.Stream, Version: l.Version, ID: l.ID, Type: l.Type, Schema: l.Schema,
		Time: onceward.InstantOf(l.Time), Actor: l.Actor, Cause: l.Cause, Trace: l.Trace, JSON: l.Data,
	}
}

// chain is what a batch's signature covers: the header, every batch so far, and
// which content was said to be erased. So no batch fits another place or export.
type chain struct{ sum hash.Hash }

func newChain(h header) (chain, error) {
	encoded, err := api.Marshal(h)
	c := chain{sha256.New()}
	c.add('h', encoded)
	return c, err
}

func (c chain) add(tag byte, field []byte) {
	c.sum.Write(binary.BigEndian.AppendUint64([]byte{tag}, uint64(len(field))))
	c.sum.Write(field)
}

func (c chain) addAbsence(a attachment) {
	if a.Erased {
		c.add('e', a.ID[:])
	}
	if a.Later {
		c.add('a', a.ID[:])
	}
	if a.Lost {
		c.add('m', a.ID[:])
	}
}

// addBatch returns the message to sign. It has no newline, so it cannot pass for a checkpoint.
func (c chain) addBatch(b *batch) []byte {
	c.add('i', packed(b.Indexes))
	c.add('p', packed(b.Positions))
	c.add('l', b.Hashes)
	c.add('s', b.Proof)
	if b.IndexFault != "" {
		c.add('x', []byte(b.IndexFault))
	}
	if b.Last {
		c.add('z', nil)
	}
	return hex.AppendEncode([]byte(formatName+" "), c.sum.Sum(nil))
}

func packed[T ~int64](numbers []T) []byte {
	all := make([]byte, 0, 8*len(numbers))
	for _, number := range numbers {
		all = binary.BigEndian.AppendUint64(all, uint64(number))
	}
	return all
}

// subtrees yields the level and number of the fewest whole subtrees that cover the
// leaves from one index up to another, with none that straddles split.
func subtrees(from, to, split int64) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for from < to {
			end := to
			if from < split {
				end = min(to, split)
			}
			level := min(bits.TrailingZeros64(uint64(from)), bits.Len64(uint64(end-from))-1)
			if !yield(level, from>>level) {
				return
			}
			from += 1 << level
		}
	}
}
