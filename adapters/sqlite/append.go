package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	selectTip = `SELECT id, version, position FROM ` + endOfBlock

	// tipsKept bounds the memory spent on saving a query for each append.
	tipsKept = 1 << 14
)

// tip is where a stream ends. The zero tip is that of an empty stream.
type tip struct{ id, version, position int64 }

// appender adds to the log inside the writer's transaction. No other connection
// writes, so what it remembers is true until a transaction fails.
type appender struct {
	readHead, readTip, readStream, addStream *sql.Stmt
	mark, moveRecent                         *sql.Stmt
	events, payloads, recent                 *inserter

	head       int64 // 0 until it is known
	noneRecent bool  // whether recent_payloads is known to be empty
	tips       *simplelru.LRU[events.Stream, tip]
}

func newAppender(ctx context.Context, p *preparer) appender {
	tips, _ := simplelru.NewLRU[events.Stream, tip](tipsKept, nil) // Only a size below 1 fails.
	return appender{
		readHead:   p.prepare(ctx, selectHead),
		readTip:    p.prepare(ctx, selectTip),
		readStream: p.prepare(ctx, selectStream),
		addStream:  p.prepare(ctx, `INSERT OR IGNORE INTO streams (name, id) VALUES (?, ?)`),
		moveRecent: p.prepare(ctx, moveRecent),
		events:     newInserter(ctx, p, `INSERT OR FAIL INTO events`, "position", "previous", "version", "record", "stream"),
		mark:       p.prepare(ctx, updateMarks),
		payloads:   newInserter(ctx, p, `INSERT OR IGNORE INTO payloads`, "id", "user", "stream", "sealed"),
		recent:     newInserter(ctx, p, `INSERT OR FAIL INTO recent_payloads`, "id", "user", "stream", "sealed"),
		tips:       tips,
	}
}

// forget drops what may have been rolled back.
func (a *appender) forget() {
	a.head, a.noneRecent = 0, false
	a.tips.Purge()
	a.events.discard()
	a.payloads.discard()
	a.recent.discard()
}

// append writes the entries of batch that fit their streams, and fills in answers.
func (a *appender) append(ctx context.Context, batch []store.Append, answers []store.Appended) error {
	if a.head == 0 {
		if err := a.readHead.QueryRow().Scan(&a.head); err != nil {
			return err
		}
	}
	before := a.head
	var content []store.Payload
	for i, entry := range batch {
		end, err := a.tipFor(entry)
		if err != nil {
			return err
		}
		if end.version == entry.Expected {
			answers[i].Last = a.add(entry, end)
			content = append(content, entry.Payloads...)
			continue
		}
		stored, err := streamRecords(context.WithoutCancel(ctx), a.readStream, entry.Stream, entry.Expected, len(entry.Records))
		if err != nil {
			return err
		}
		answers[i] = entry.Against(stored)
	}
	if err := a.events.flush(); err != nil {
		return err
	}
	indexed, err := a.index(before)
	if err != nil {
		return err
	}
	return a.addPayloads(content, indexed)
}

// tipFor finds the end of an entry's stream, and registers the stream if the entry begins it.
func (a *appender) tipFor(entry store.Append) (tip, error) {
	if end, ok := a.tips.Get(entry.Stream); ok {
		return end, nil
	}
	if entry.Expected == 0 {
		result, err := a.addStream.Exec(string(entry.Stream), a.head+1)
		if err != nil {
			return tip{}, err
		}
		if added, err := result.RowsAffected(); err != nil || added == 1 {
			return tip{id: a.head + 1}, err
		}
	}
	var end tip
	err := a.readTip.QueryRow(string(entry.Stream), anyVersion).Scan(&end.id, &end.version, &end.position)
	if errors.Is(err, sql.ErrNoRows) {
		return tip{}, nil
	}
	return end, err
}

// add queues the rows of an entry, and returns the position of its last event.
func (a *appender) add(entry store.Append, end tip) events.Position {
	for i := range entry.Records {
		a.head++
		end.version++
		a.events.add(a.head, end.position, end.version, packed.Append(nil, &entry.Records[i]), end.id)
		end.position = a.head
	}
	a.tips.Add(events.Stream(strings.Clone(string(entry.Stream))), end)
	return events.Position(a.head)
}
