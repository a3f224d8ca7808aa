package sqlite

import (
	"context"
	"database/sql"
)

const (
	// selectStep finds where a step ends: after 500 rows or about 4 MiB.
	selectStep = `SELECT max(row) FROM (
		SELECT row, sum(size) OVER (ORDER BY row) - size AS before
		FROM (SELECT rowid AS row, length(sealed) AS size FROM retiring_payloads ORDER BY rowid LIMIT 500)
	) WHERE before < 4194304`
	moveStep = `REPLACE INTO payloads SELECT * FROM retiring_payloads WHERE rowid <= ?1;
		DELETE FROM retiring_payloads WHERE rowid <= ?1`
	// Even with no rows to delete, this zeroes the table's last page.
	clearRetiring = `DELETE FROM retiring_payloads;`
	swapTables    = `ALTER TABLE payloads RENAME TO swapping;
		ALTER TABLE retiring_payloads RENAME TO payloads;
		ALTER TABLE swapping RENAME TO retiring_payloads`
)

// Scrub moves every payload to a clean table, so that all pages of the old one
// are freed and zeroed. secure_delete alone is not enough: it misses the copies
// that a row left behind when SQLite moved it between pages.
//
// It takes as long as there is content, in short transactions between which appends go on.
func (p payloads) Scrub(ctx context.Context) error {
	// The first pass finishes any scrub that was cut short.
	for _, atEnd := range []string{clearRetiring + swapTables, clearRetiring} {
		for empty := false; !empty; {
			err := p.writer.transact(ctx, func() (err error) {
				empty, err = p.writer.retire(atEnd)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return p.writer.truncateWAL(ctx)
}

// retire moves some rows out of the retiring table or, if there are none, runs atEnd.
func (w *writer) retire(atEnd string) (empty bool, err error) {
	var last sql.NullInt64
	if err := w.conn.QueryRowContext(context.Background(), selectStep).Scan(&last); err != nil {
		return false, err
	}
	if !last.Valid {
		return true, w.exec(atEnd)
	}
	return false, w.exec(moveStep, last.Int64)
}
