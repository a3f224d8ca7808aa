package sqlite

import (
	"context"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/internal/store/multirow"
)

// secure_delete zeroes what a row held, but misses the copies that the row left behind when
// SQLite moved it between pages. SQLite moves rows when a deletion leaves a page too empty. It does
// not when a row is added at the end, or shrinks. So no row of payloads is ever deleted: it shrinks
// to a tombstone, and no copy of it exists. compact.go reclaims the space.
const (
	// tombstones sorts after the id of every payload, and begins that of every tombstone.
	tombstones = `x'ffffffffffffffff'`

	// In these two, %s stands for a set of ids. A tombstone's id ends in the digits of its rowid.
	unindexWhere = `DELETE FROM payload_owners WHERE (block, user, id) IN (SELECT rowid / 4096, user, id FROM payloads WHERE id IN (%s))`
	buryWhere    = `UPDATE payloads SET id = unhex('ffffffffffffffff' || substr(hex(zeroblob(8)) || rowid, -16)), user = '', stream = '', sealed = x'' WHERE id IN (%s)`
)

// eraser removes payloads inside the writer's transaction.
type eraser struct{ unindex, bury, deleteRetiring *multirow.Statement }

func newEraser(p *preparer) eraser {
	return eraser{p.multirow(unindexWhere, 1), p.multirow(buryWhere, 1), p.multirow(`DELETE FROM retiring_payloads WHERE id IN (%s)`, 1)}
}

func (p payloads) Delete(ctx context.Context, ids []ulid.ULID) error {
	keys := make([]any, len(ids))
	for i := range ids {
		keys[i] = ids[i][:]
	}
	w := p.writer
	return p.change(ctx, func() error {
		for _, statement := range []*multirow.Statement{w.deleteRetiring, w.unindex, w.bury} {
			if err := statement.Exec(keys); err != nil {
				return err
			}
		}
		return w.compactIfSparse(len(ids))
	})
}

// Scrub empties the only places where deleted content can remain: the WAL, and a table that is being compacted.
func (p payloads) Scrub(ctx context.Context) error {
	if err := p.writer.finishCompaction(ctx); err != nil {
		return err
	}
	return p.writer.truncateWAL(ctx)
}
