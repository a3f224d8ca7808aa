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
const callAppend = `CALL onceward_append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`

func (l eventLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	if len(batch) == 0 {
		return nil
	}
	answers, err := l.append(ctx, batch)
	if err != nil {
		return slices.Repeat([]store.Appended{{Err: err}}, len(batch))
	}
	for _, answer := range answers {
		l.replicated.advance(answer.Last)
	}
	l.hints.appended()
	return answers
}

func (l eventLog) append(ctx context.Context, batch []store.Append) ([]store.Appended, error) {
	if err := l.appends.health.check(); err != nil {
		return nil, unavailable(err)
	}
	args := encodeBatch(batch)
	defer args.release()
	var sent bool
	var result appendResult
	_, err := l.appends.try(ctx, len(args.bytes), func(ctx context.Context, conn *pgx.Conn) error {
		sent = true
		return scanOne(query(ctx, conn, callAppend, args.list()...), &result.shifts, &result.storedPositions, &result.storedRecords)
	})
	switch {
	case err == nil:
		return result.answers(batch)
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
	shifts          []pgtype.Int8
	storedPositions []int64
	storedRecords   [][]byte
}

func (r appendResult) answers(batch []store.Append) ([]store.Appended, error) {
	stored := map[events.Stream][]events.Record{}
	for i, position := range r.storedPositions {
		record, err := packed.Read(events.Position(position), r.storedRecords[i])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", store.ErrUnknownCommit, err)
		}
		stored[record.Stream] = append(stored[record.Stream], record)
	}
	answers := make([]store.Appended, len(batch))
	for i, entry := range batch {
		if shift := r.shifts[i]; shift.Valid {
			answers[i].Last = events.Position(shift.Int64 + entry.Expected + int64(len(entry.Records)))
		} else {
			answers[i] = entry.Against(stored[entry.Stream])
		}
	}
	return answers, nil
}
