package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/multirow"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	// endsCached bounds the memory that is spent on saving each append a lookup.
	endsCached = 1 << 14
	// maxRecentBytes keeps large content out of recent_payloads, from where it would be written a second time.
	maxRecentBytes = 2048

	moveRecent = `INSERT OR IGNORE INTO payloads SELECT * FROM recent_payloads; DELETE FROM recent_payloads`
)

// appender adds to the log inside the writer's transaction. No other connection
// writes, so what it remembers is true until a transaction fails.
type appender struct {
	index                                    index
	readHead, readAll, addStream, moveRecent *sql.Stmt
	indexOwners                              *sql.Stmt
	events, marks, payloads, recent          *multirow.Statement

	head int64 // 0 until it is known
	// unmarked has the ends of the streams that have grown since marks were last
	// written, and newMarks the rows for their events of every 64th version.
	unmarked map[events.Stream]mark
	newMarks []any
	// ends caches the ends of other streams.
	ends       *simplelru.LRU[events.Stream, mark]
	noneRecent bool // whether recent_payloads is known to be empty
	// untilIndexing is how many more payloads are added before indexOwners next runs.
	untilIndexing int
}

func newAppender(p *preparer) appender {
	ends, _ := simplelru.NewLRU[events.Stream, mark](endsCached, nil) // Only a size below 1 fails.
	return appender{
		index:       newIndex(p),
		readHead:    p.prepare(selectHead),
		readAll:     p.prepare(selectAll),
		addStream:   p.prepare(`REPLACE INTO streams (name, id, checksum) VALUES (?, ?, ?), (?, ?, ?)`),
		moveRecent:  p.prepare(moveRecent),
		indexOwners: p.prepare(indexOwners),
		events:      p.multirow(`INSERT OR FAIL INTO events (position, previous, version, stream, record) %s`, 5),
		marks:       p.multirow(`REPLACE INTO marks (stream, block, version, position, checksum) %s`, 5),
		payloads:    p.multirow(`INSERT OR IGNORE INTO payloads (id, user, stream, sealed) %s`, 4),
		recent:      p.multirow(`INSERT OR FAIL INTO recent_payloads (id, user, stream, sealed) %s`, 4),
		unmarked:    map[events.Stream]mark{},
		ends:        ends,
	}
}

// forget drops what may have been rolled back.
func (a *appender) forget() {
	a.head, a.newMarks, a.noneRecent = 0, nil, false
	clear(a.unmarked)
	a.ends.Purge()
}

// recall reads the head, and the events whose marks may not be written yet.
func (a *appender) recall(ctx context.Context) error {
	if err := a.readHead.QueryRow().Scan(&a.head); err != nil {
		return err
	}
	newest, err := records(ctx, a.readAll, a.head-a.head%indexEvery, a.head)
	if err != nil {
		return err
	}
	for _, record := range newest {
		row, _, err := a.index.find(record.Stream)
		if err != nil {
			return err
		}
		a.setEnd(record.Stream, mark{row.id, record.Version, int64(record.Position)})
	}
	return nil
}

// append writes the entries of batch that fit their streams, and fills in answers.
func (a *appender) append(ctx context.Context, batch []store.Append, answers []store.Appended) error {
	if a.head == 0 {
		if err := a.recall(ctx); err != nil {
			return err
		}
	}
	before := a.head
	var rows []any
	var content []store.Payload
	for i, entry := range batch {
		end, err := a.endOf(entry.Stream, entry.Expected == 0)
		if err == nil && end.version == entry.Expected {
			for j := range entry.Records {
				next := a.extend(entry.Stream, end)
				rows = append(rows, next.position, end.position, next.version, next.stream, packed.Append(nil, &entry.Records[j]))
				end = next
			}
			answers[i].Last, content = events.Position(end.position), append(content, entry.Payloads...)
			continue
		}
		var stored []events.Record
		if err == nil {
			stored, err = a.index.read(ctx, entry.Stream, end, entry.Expected, len(entry.Records))
		}
		switch {
		case errors.Is(err, store.ErrDamaged): // The other streams can go on.
			answers[i].Err = err
		case err != nil:
			return err
		default:
			answers[i] = entry.Against(stored)
		}
	}
	if err := a.events.Exec(rows); err != nil {
		return err
	}
	if a.head/indexEvery == before/indexEvery {
		return a.addPayloads(content, false)
	}
	if err := a.writeMarks(); err != nil {
		return err
	}
	if err := a.indexRecent(); err != nil {
		return err
	}
	return a.addPayloads(content, true)
}

// endOf finds the end of a stream. If the stream is new and the next event begins it, it adds its name to the index.
func (a *appender) endOf(stream events.Stream, begins bool) (mark, error) {
	if end, ok := a.unmarked[stream]; ok {
		return end, nil
	}
	if end, ok := a.ends.Get(stream); ok {
		return end, nil
	}
	row, next, err := a.index.find(stream)
	switch {
	case err == nil && row.name == string(stream):
		return a.index.mark(stream, row.id, endBlock)
	case err != nil || !begins:
		return mark{}, err
	}
	added := streamRow{name: string(stream), id: a.head + 1}
	_, err = a.addStream.Exec(row.name, row.id, row.checksumBefore(added.name), added.name, added.id, added.checksumBefore(next))
	return mark{stream: added.id}, err
}

// extend gives the next position to an event that follows end, and returns the stream's new end.
func (a *appender) extend(stream events.Stream, end mark) mark {
	a.head++
	end = mark{end.stream, end.version + 1, a.head}
	a.setEnd(stream, end)
	return end
}

func (a *appender) setEnd(stream events.Stream, end mark) {
	if a.unmarked[stream] = end; end.version%indexEvery == 0 {
		a.newMarks = append(a.newMarks, end.row(end.version/indexEvery)...)
	}
}

func (a *appender) writeMarks() error {
	rows := a.newMarks
	for stream, end := range a.unmarked {
		rows = append(rows, end.row(endBlock)...)
		a.ends.Add(events.Stream(strings.Clone(string(stream))), end) // The name may be part of a far larger string.
	}
	a.newMarks = nil
	clear(a.unmarked)
	return a.marks.Exec(rows)
}

// indexRecent moves the recent payloads in with the rest.
func (a *appender) indexRecent() (err error) {
	if !a.noneRecent {
		_, err = a.moveRecent.Exec()
		a.noneRecent = true
	}
	return err
}

// addPayloads writes payloads. Unless they must be indexed now, the small ones
// go to recent_payloads, which has no index and so costs the commit a page less.
func (a *appender) addPayloads(payloads []store.Payload, indexNow bool) error {
	var recent, indexed []any
	for i := range payloads {
		p, rows := &payloads[i], &indexed
		if !indexNow && len(p.Sealed) <= maxRecentBytes {
			rows, a.noneRecent = &recent, false
		}
		*rows = append(*rows, p.ID[:], p.User, string(p.Stream), blob(p.Sealed))
	}
	if err := a.recent.Exec(recent); err != nil {
		return err
	}
	if err := a.payloads.Exec(indexed); err != nil {
		return err
	}
	return a.noteAdded(len(payloads))
}
