package sqlite

import (
	"context"
	"database/sql"
	"fmt"
)

// A compaction swaps payloads with the empty retiring_payloads, and moves the live rows back in short
// transactions, between which appends go on. Every page of the old table is then freed and zeroed.
// It begins when half of the rows are tombstones, so it copies at most one row for each that was deleted.
const (
	// minTombstones keeps a small table from being compacted again and again.
	minTombstones = 1024

	selectSparseness = `SELECT (SELECT count(*) FROM payloads WHERE id >= ` + tombstones + `),
		(SELECT coalesce(max(rowid), 0) FROM payloads), EXISTS (SELECT 1 FROM retiring_payloads)`
	// selectStep finds where a step ends: after 500 rows or about 4 MiB.
	selectStep = `SELECT max(row) FROM (
		SELECT row, sum(size) OVER (ORDER BY row) - size AS before
		FROM (SELECT rowid AS row, length(sealed) AS size FROM retiring_payloads ORDER BY rowid LIMIT 500)
	) WHERE before < 4194304`
	idsOfStep = `SELECT id FROM retiring_payloads WHERE rowid <= ?1 AND +id < ` + tombstones
	moveStep  = `INSERT INTO payloads SELECT * FROM retiring_payloads WHERE rowid <= ?1 AND +id < ` + tombstones + `;
		DELETE FROM retiring_payloads WHERE rowid <= ?1; DELETE FROM retiring_owners WHERE block <= ?1 / 4096`
	// Even with no rows to delete, this zeroes the table's last page.
	clearRetiring = `DELETE FROM retiring_payloads; DELETE FROM retiring_owners;`
	swapNames     = `ALTER TABLE %[1]s RENAME TO swapping; ALTER TABLE %[2]s RENAME TO %[1]s; ALTER TABLE swapping RENAME TO %[2]s;`
)

// compactor decides when to compact. The writer's lock guards it.
type compactor struct {
	// untilCounting is how many more payloads are deleted before the tombstones are next counted.
	untilCounting int
}

// compactIfSparse counts deleted payloads, and begins a compaction if one is due. It runs in a transaction.
func (w *writer) compactIfSparse(deleted int) error {
	if w.untilCounting -= deleted; w.untilCounting > 0 {
		return nil
	}
	var buried, rows int
	var isUnderWay bool
	if err := w.conn.QueryRowContext(context.Background(), selectSparseness).Scan(&buried, &rows, &isUnderWay); err != nil {
		return err
	}
	if w.untilCounting = max(minTombstones, rows/2) - buried; w.untilCounting > 0 {
		return nil
	}
	w.untilCounting = minTombstones
	if w.compactInBackground(); isUnderWay {
		return nil
	}
	return w.exec(clearRetiring + fmt.Sprintf(swapNames, "payloads", "retiring_payloads") + fmt.Sprintf(swapNames, "payload_owners", "retiring_owners"))
}

// compactInBackground finishes the compaction that is under way once the writer is free.
// It ends when the writer is closed. After a failure, the next scrub, start or count of tombstones goes on with it.
func (w *writer) compactInBackground() {
	go func() { _ = w.finishCompaction(context.Background()) }()
}

// resumeCompaction goes on with a compaction that a migration began, or that a stop cut short.
func (w *writer) resumeCompaction(ctx context.Context) error {
	return w.locked(ctx, func() error {
		var isUnderWay bool
		err := w.conn.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM retiring_payloads)`).Scan(&isUnderWay)
		if isUnderWay {
			w.compactInBackground()
		}
		return err
	})
}

func (w *writer) finishCompaction(ctx context.Context) (err error) {
	for done := false; !done && err == nil; {
		err = w.transact(ctx, func() (err error) {
			done, err = w.compactionStep()
			return err
		})
	}
	return err
}

// compactionStep moves some rows out of the retiring table or, if there are none, clears it.
func (w *writer) compactionStep() (done bool, err error) {
	var last sql.NullInt64
	if err := w.conn.QueryRowContext(context.Background(), selectStep).Scan(&last); err != nil {
		return false, err
	}
	if !last.Valid {
		return true, w.exec(clearRetiring)
	}
	// A payload that was put again since the swap gives way to the first of its id.
	if err := w.exec(fmt.Sprintf(unindexWhere+";"+buryWhere+";", idsOfStep, idsOfStep)+moveStep, last.Int64); err != nil {
		return false, err
	}
	return false, w.noteAdded(ownersBlock)
}
