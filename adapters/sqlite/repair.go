package sqlite

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	rebuildPage = 4096

	emptyIndex = `DELETE FROM marks; DELETE FROM streams; INSERT INTO streams VALUES ('', 0, ?)`
	// updateChains takes rows of position, previous, version and stream.
	updateChains = `UPDATE events SET previous = column2, version = column3, stream = column4 FROM (%s)
		WHERE position = column1 AND (previous, version, stream) <> (column2, column3, column4)`

	// selectBrokenChains gives the events that do not follow the one that they point
	// to, and the old enough events of every 64th version that have no mark.
	selectBrokenChains = `SELECT e.position FROM events AS e LEFT JOIN events AS p ON p.position = e.previous
		WHERE iif(e.version = 1, (e.previous, e.stream) <> (0, e.position), (p.stream, p.version + 1) IS NOT (e.stream, e.version))
		OR e.version % 64 = 0 AND e.position <= (SELECT max(position) FROM events) - 64
			AND NOT EXISTS (SELECT 1 FROM marks WHERE stream = e.stream AND block = e.version / 64)`
)

// indexRepair is the store.Index of a data folder.
type indexRepair struct {
	reader *reader
	writer *writer
}

// ensure rebuilds an index that does not give the log's newest events: one that is
// new, or out of date as a whole. Its cost does not otherwise grow with the log.
func (x indexRepair) ensure(ctx context.Context, s store.Store) error {
	head, err := s.Log.Head(ctx)
	if err != nil {
		return err
	}
	_, _, err = x.reader.index.find("")
	sound := err == nil
	if err := s.CheckStreams(ctx, max(0, head-2*indexEvery), head, func(string) { sound = false }); err != nil || sound {
		return err
	}
	return x.Rebuild(ctx)
}

func (x indexRepair) Rebuild(ctx context.Context) error {
	return x.writer.transact(ctx, func() error { return x.writer.rebuildIndex(ctx) })
}

func (w *writer) rebuildIndex(ctx context.Context) error {
	var head int64
	if err := w.readHead.QueryRow().Scan(&head); err != nil {
		return err
	}
	if err := w.exec(emptyIndex, streamRow{}.checksumBefore("")); err != nil {
		return err
	}
	chains := w.statements.multirow(updateChains, 4)
	for w.forget(); w.head < head; {
		page, err := records(ctx, w.readAll, w.head, w.head+rebuildPage)
		if err != nil {
			return err
		}
		rows, err := w.indexPage(page)
		if err == nil {
			err = errors.Join(chains.Exec(rows), w.writeMarks())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// indexPage adds the next events to the index, and returns their rows for updateChains.
// It refuses a log that lacks an event, since the new index would hide that.
func (a *appender) indexPage(page []events.Record) (rows []any, err error) {
	for _, record := range page {
		end, err := a.endOf(record.Stream, record.Version == 1)
		if err != nil {
			return nil, err
		}
		if int64(record.Position) != a.head+1 || record.Version != end.version+1 {
			break
		}
		next := a.extend(record.Stream, end)
		rows = append(rows, next.position, end.position, next.version, next.stream)
	}
	if len(page) == 0 || a.head != int64(page[len(page)-1].Position) {
		return nil, fmt.Errorf("the event at position %d is missing, or out of place in its stream: restore the store from a backup", a.head+1)
	}
	return rows, nil
}

func (x indexRepair) Check(ctx context.Context, report func(fault string)) error {
	for _, check := range []func(context.Context, func(string)) error{x.checkNames, x.checkMarks, x.checkChains} {
		if err := check(ctx, report); err != nil {
			return err
		}
	}
	return nil
}

func (x indexRepair) checkNames(ctx context.Context, report func(string)) error {
	const query = `SELECT name, id, checksum, lead(name, 1, '') OVER (ORDER BY name) FROM streams
		UNION ALL SELECT '', 0, 0, '' WHERE NOT EXISTS (SELECT 1 FROM streams WHERE name = '')`
	var row streamRow
	var next string
	return x.reader.each(ctx, query, nil, []any{&row.name, &row.id, &row.checksum, &next}, func() {
		if row.checksum != row.checksumBefore(next) {
			report(fmt.Sprintf("streams: the row of %q is wrong, or the one after it is", row.name))
		}
	})
}

func (x indexRepair) checkMarks(ctx context.Context, report func(string)) error {
	const query = `SELECT m.stream, block, m.version, position, checksum, (e.stream, e.version) IS (m.stream, m.version)
		FROM marks AS m LEFT JOIN events AS e USING (position)`
	var m mark
	var block, sum int64
	var pointsToItsEvent bool
	return x.reader.each(ctx, query, nil, []any{&m.stream, &block, &m.version, &m.position, &sum, &pointsToItsEvent}, func() {
		if sum != m.checksumIn(block) || !pointsToItsEvent {
			report(fmt.Sprintf("marks: block %d of stream %d is wrong", block, m.stream))
		}
	})
}

func (x indexRepair) checkChains(ctx context.Context, report func(string)) error {
	var position int64
	return x.reader.each(ctx, selectBrokenChains, nil, []any{&position}, func() {
		report(fmt.Sprintf("events: position %d is wrongly linked or marked", position))
	})
}
