package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"math"

	"github.com/onceward/onceward/internal/store"
)

// A stream's events are a chain, which a read follows back from a mark: the
// newest event in a block of 64 versions. The marks and the index of payloads
// are brought up to date only when the log's head passes a multiple of 64, so
// that the commits in between write fewer pages. Stored data depends on both numbers.
const (
	indexEvery = 64

	// endOfBlock is the newest event of stream ?1 in the block of version ?2, or before it.
	// A marked event that is gone gives NULLs, which fail the read.
	endOfBlock = `streams LEFT JOIN events ON position = coalesce(
			(SELECT position FROM events WHERE position > (SELECT max(position) FROM events) - 64
				AND stream = streams.id AND version / 64 <= ?2 / 64 ORDER BY position DESC),
			(SELECT position FROM marks WHERE stream = streams.id AND block <= ?2 / 64 ORDER BY block DESC)
		) WHERE name = ?1`
	// anyVersion makes endOfBlock the end of the stream.
	anyVersion int64 = math.MaxInt64

	updateMarks = `INSERT OR REPLACE INTO marks
		SELECT stream, version / 64, position FROM events WHERE position > ? AND stream > 0 ORDER BY position`
	moveRecent = `INSERT OR IGNORE INTO payloads SELECT * FROM recent_payloads; DELETE FROM recent_payloads`

	// mostRecentBytes keeps large content from being written twice.
	mostRecentBytes = 2048
)

// checkUnmarked fails if one of the newest events is gone. With no mark
// pointing to it, its stream would seem to end earlier than it did.
func checkUnmarked(ctx context.Context, db *sql.DB) error {
	const whole = `SELECT count(*) = min(?1, coalesce(max(position), 0)) FROM events WHERE position > (SELECT max(position) FROM events) - ?1`
	var isWhole bool
	if err := db.QueryRowContext(ctx, whole, indexEvery).Scan(&isWhole); err != nil || isWhole {
		return err
	}
	return errors.New("one of the log's newest events is missing: restore the store from a backup")
}

// index brings the indexes up to date, if the head has passed a multiple of indexEvery since it was at before.
func (a *appender) index(before int64) (done bool, err error) {
	marked := before - before%indexEvery
	if a.head-marked < indexEvery {
		return false, nil
	}
	if _, err = a.mark.Exec(marked); err == nil {
		err = a.indexRecent()
	}
	return true, err
}

// indexRecent moves the recent payloads in with the rest.
func (a *appender) indexRecent() (err error) {
	if !a.noneRecent {
		_, err = a.moveRecent.Exec()
		a.noneRecent = true
	}
	return err
}

// addPayloads writes payloads. Unless they must be indexed, it leaves the small ones to a later commit to index.
func (a *appender) addPayloads(payloads []store.Payload, indexed bool) error {
	for i := range payloads {
		p, table := &payloads[i], a.payloads
		if !indexed && len(p.Sealed) <= mostRecentBytes {
			table, a.noneRecent = a.recent, false
		}
		table.add(p.ID[:], p.User, string(p.Stream), blob(p.Sealed))
	}
	if err := a.recent.flush(); err != nil {
		return err
	}
	return a.payloads.flush()
}
