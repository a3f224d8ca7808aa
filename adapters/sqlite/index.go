package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// The index of streams has three parts, all derived from the events' records:
//
//   - streams gives each name an id, which is the position of its first event;
//   - marks point to a stream's newest event, and to every 64th;
//   - each event's columns hold its stream's id, its version, and the position of the event before it.
//
// A read starts at a mark and follows the chain back. To save each commit a page,
// marks are written only when the log's head passes a multiple of 64, and a read
// also searches the log's newest 64 events.
//
// Every lookup checks what it finds, since a wrong answer could run a call twice.
// The checksum of a row of streams covers the next row's name, which makes an
// absence checkable too. If the names are a, b and c, and b's row is deleted, a
// lookup of b finds a and c. The checksum of a was made for b, so it fails.

const (
	// indexEvery is both the distance between a stream's marks and how far they lag. Stored data depends on it.
	indexEvery = 64
	// endBlock is the block of the mark of a stream's newest event.
	endBlock = 0

	// selectNeighbours gives the row of a name, or else the one before it, and then
	// the next. The table always has a row for the empty name.
	selectNeighbours = `SELECT name, id, checksum FROM streams
		WHERE name >= (SELECT max(name) FROM streams WHERE name <= ?) ORDER BY name LIMIT 2`
	selectMark     = `SELECT version, position, checksum FROM marks WHERE stream = ? AND block = ?`
	selectUnmarked = `SELECT version, position FROM events
		WHERE position > (SELECT max(position) FROM events) - 64 AND stream = ? ORDER BY position DESC LIMIT 1`
	// selectChain walks back from position ?1, and gives the versions above ?2 and up to ?3, newest first.
	selectChain = `WITH RECURSIVE walk AS (
			SELECT * FROM events WHERE position = ?1
			UNION ALL SELECT events.* FROM walk JOIN events ON events.position = walk.previous
			WHERE walk.version - 1 > ?2 AND events.version = walk.version - 1
		) SELECT position, record FROM walk WHERE version <= ?3`
)

// streamRow is a row of streams.
type streamRow struct {
	name         string
	id, checksum int64
}

func (r streamRow) checksumBefore(next string) int64 { return checksum(r.name+"\x00"+next, r.id) }

// mark points to one event of a stream. The zero mark is the end of an empty stream.
type mark struct{ stream, version, position int64 }

func (m mark) checksumIn(block int64) int64 {
	return checksum("", m.stream, block, m.version, m.position)
}

// row returns the mark as a row of marks.
func (m mark) row(block int64) []any {
	return []any{m.stream, block, m.version, m.position, m.checksumIn(block)}
}

func checksum(text string, numbers ...int64) int64 {
	data := append(make([]byte, 0, len(text)+8*len(numbers)), text...)
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint64(data, uint64(n))
	}
	return int64(crc32.ChecksumIEEE(data))
}

func damaged(stream events.Stream) error {
	return fmt.Errorf("%w: the stream %q does not match its index", store.ErrDamaged, stream)
}

// index looks streams up. Its statements need not see the same commit, because the log only grows.
type index struct{ neighbours, marks, unmarked, chain *sql.Stmt }

func newIndex(p *preparer) index {
	return index{p.prepare(selectNeighbours), p.prepare(selectMark), p.prepare(selectUnmarked), p.prepare(selectChain)}
}

// find returns the row of a stream, or the row before its place if it has none, and the name of the next row.
func (x index) find(stream events.Stream) (row streamRow, next string, err error) {
	rows, err := x.neighbours.Query(string(stream))
	if err != nil {
		return row, "", unavailable(err)
	}
	defer rows.Close()
	var found [2]streamRow
	for i := 0; i < len(found) && err == nil && rows.Next(); i++ {
		err = rows.Scan(&found[i].name, &found[i].id, &found[i].checksum)
	}
	if err = cmp.Or(err, rows.Err()); err == nil && found[0].checksum != found[0].checksumBefore(found[1].name) {
		err = damaged(stream)
	}
	return found[0], found[1].name, unavailable(err)
}

// mark returns a mark that the stream must have.
func (x index) mark(stream events.Stream, id, block int64) (mark, error) {
	m, sum := mark{stream: id}, int64(0)
	err := x.marks.QueryRow(id, block).Scan(&m.version, &m.position, &sum)
	if errors.Is(err, sql.ErrNoRows) || err == nil && sum != m.checksumIn(block) {
		err = damaged(stream)
	}
	return m, unavailable(err)
}

// end points to the newest event of a stream.
func (x index) end(ctx context.Context, stream events.Stream) (mark, error) {
	if err := ctx.Err(); err != nil {
		return mark{}, unavailable(err)
	}
	row, _, err := x.find(stream)
	if err != nil || row.name != string(stream) || row.id == 0 {
		return mark{}, err
	}
	end := mark{stream: row.id}
	if err := x.unmarked.QueryRow(row.id).Scan(&end.version, &end.position); !errors.Is(err, sql.ErrNoRows) {
		return end, unavailable(err)
	}
	return x.mark(stream, row.id, endBlock)
}

// read returns, in order, up to limit events after a version, of a stream that ends at end.
func (x index) read(ctx context.Context, stream events.Stream, end mark, after int64, limit int) (found []events.Record, err error) {
	after, last := max(after, 0), min(rangeEnd(after, limit), end.version)
	if last <= after {
		return nil, nil
	}
	// An event that is 64 versions before the end is old enough to have its mark.
	start := end
	if block := (last + indexEvery - 1) / indexEvery; end.version >= (block+1)*indexEvery {
		if start, err = x.mark(stream, end.stream, block); err != nil {
			return nil, err
		}
	}
	if found, err = records(ctx, x.chain, start.position, after, last); err != nil {
		return nil, err
	}
	slices.Reverse(found)
	sound := int64(len(found)) == last-after
	for i, record := range found {
		sound = sound && record.Stream == stream && record.Version == after+1+int64(i)
	}
	if !sound {
		return nil, damaged(stream)
	}
	return found, nil
}
