package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/packed"
)

// The procedure is described where it is created, in migrations/postgres.
const callAppend = `CALL onceward_append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`

func (l eventLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	if len(batch) == 0 {
		return nil
	}
	answers, err := l.append(ctx, batch)
	if err != nil {
		return slices.Repeat([]store.Appended{{Err: err}}, len(batch))
	}
	l.hints.appended()
	return answers
}

func (l eventLog) append(ctx context.Context, batch []store.Append) ([]store.Appended, error) {
	if err := l.appends.health.silence(); err != nil {
		return nil, unavailable(err)
	}
	laid := layOut(batch, l.tips)
	defer laid.release()
	var sent bool
	var result appendResult
	_, err := l.appends.try(ctx, len(laid.bytes), func(ctx context.Context, conn *pgx.Conn) error {
		sent = true
		return scanOne(query(ctx, conn, callAppend, laid.args()...), &result.shifts, &result.keptPositions, &result.keptRecords)
	})
	switch {
	case err == nil:
		return result.answers(batch, l.tips)
	case !sent || precedesCommit(sqlState(err)):
		return nil, unavailable(err)
	default:
		return nil, fmt.Errorf("%w: %w", store.ErrUnknownCommit, err)
	}
}

// precedesCommit reports whether an error of that SQLSTATE proves that the
// procedure did not commit. Others, such as a cancellation, can come after it has.
func precedesCommit(state string) bool {
	return slices.ContainsFunc([]string{
		"22", "23", "54", // bad data, a broken constraint, a limit
		"40", "55P03", // a deadlock, a lock that was not freed in time
		"42",     // a missing object or privilege
		readOnly, // a standby
		"53100",  // a full disk
	}, func(prefix string) bool { return strings.HasPrefix(state, prefix) })
}

type appendResult struct {
	shifts        []pgtype.Int8
	keptPositions []int64
	keptRecords   [][]byte
}

func (r appendResult) answers(batch []store.Append, tips *tips) ([]store.Appended, error) {
	kept := map[events.Stream][]events.Record{}
	for i, position := range r.keptPositions {
		record, err := packed.Read(events.Position(position), r.keptRecords[i])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", store.ErrUnknownCommit, err)
		}
		kept[record.Stream] = append(kept[record.Stream], record)
	}
	answers := make([]store.Appended, len(batch))
	for i, entry := range batch {
		if shift := r.shifts[i]; shift.Valid {
			answers[i].Last = events.Position(shift.Int64 + entry.Expected + int64(len(entry.Records)))
			tips.note(entry, answers[i].Last)
		} else {
			answers[i] = entry.Against(kept[entry.Stream])
		}
	}
	return answers, nil
}
