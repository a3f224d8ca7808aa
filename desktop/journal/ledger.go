package journal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/onceward/onceward"
)

// leastLog is the size under which the log is not worth compacting while calls come in.
const leastLog = 2 << 20

// ledger is the journal's state and its stored form, for one goroutine at a time.
// Memory holds only what the log does; older finished calls stay in the table.
type ledger struct {
	storage Storage
	open    map[string]Entry
	recent  map[key]row // finished since the table was written
	rows    int64
	end     int64
	// compactAt is the end past which the log is folded into the table.
	compactAt int64
}

func loadLedger(storage Storage) (*ledger, error) {
	l := &ledger{storage: storage, open: map[string]Entry{}, recent: map[key]row{}}
	var err error
	if l.rows, err = readHeader(storage); errors.Is(err, io.EOF) {
		return l, l.compact(0)
	} else if err != nil {
		return nil, err
	}
	l.postponeCompaction(logStart(l.rows))
	l.end, err = readLog(storage, logStart(l.rows), l.apply)
	return l, err
}

func (l *ledger) apply(entry Entry) {
	if entry.Stage != Finished {
		l.open[entry.ID] = entry
		return
	}
	delete(l.open, entry.ID)
	finished := rowOf(entry)
	l.recent[finished.key()] = finished
}

func (l *ledger) append(entries []Entry) error {
	frame, err := encodeFrame(entries)
	if err != nil {
		return err
	}
	if err := l.storage.Append(l.end, frame); err != nil {
		return err
	}
	l.end += int64(len(frame))
	return nil
}

func (l *ledger) lookup(id string) (Entry, error) {
	if entry, ok := l.open[id]; ok {
		return entry, nil
	}
	k := keyOf(id)
	found, ok := l.recent[k]
	for low, high := int64(0), l.rows; !ok && low < high; {
		middle := (low + high) / 2
		if err := found.read(io.NewSectionReader(l.storage, logStart(middle), rowSize)); err != nil {
			return Entry{}, err
		}
		if order := found.compare(k); order < 0 {
			low = middle + 1
		} else {
			high, ok = middle, order == 0
		}
	}
	if !ok {
		return Entry{ID: id}, nil
	}
	return found.entry(id), nil
}

func (l *ledger) unfinished() []Entry {
	return slices.SortedFunc(maps.Values(l.open), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.ID, b.ID))
	})
}

// postponeCompaction lets the log grow in step with what a compaction rewrites,
// so that its cost for each call stays the same at any size.
func (l *ledger) postponeCompaction(end int64) {
	l.compactAt = end + max(leastLog, l.rows*rowSize/8, end-logStart(l.rows))
}

// compact rewrites the journal without delivered reports, and without the
// finished calls and unused approvals from before cutoff.
func (l *ledger) compact(cutoff onceward.Instant) error {
	defer func() { l.postponeCompaction(l.end) }()
	maps.DeleteFunc(l.open, func(_ string, e Entry) bool { return e.Unclaimed() && e.At < cutoff })
	recent := slices.SortedFunc(maps.Values(l.recent), func(a, b row) int { return a.compare(b.key()) })
	var rows int64
	if err := l.merge(recent, cutoff, func(*row) { rows++ }); err != nil {
		return err
	}
	// The closing frame keeps damage to the one before it from passing for a torn write.
	var log []byte
	for _, entries := range [][]Entry{l.unfinished(), {}} {
		frame, err := encodeFrame(entries)
		if err != nil {
			return err
		}
		log = append(log, frame...)
	}
	err := l.storage.Replace(func(to io.Writer) error {
		out := bufio.NewWriterSize(to, 64<<10) // Flush reports any earlier failure
		_, _ = fmt.Fprintf(out, headerFormat, version, rows)
		err := l.merge(recent, cutoff, func(r *row) { _, _ = out.Write(r[:]) })
		_, _ = out.Write(log)
		return errors.Join(err, out.Flush())
	})
	if err == nil {
		l.rows, l.end, l.recent = rows, logStart(rows)+int64(len(log)), map[key]row{}
	}
	return err
}

// merge yields the rows of the table and of recent in order, but for those from before cutoff.
func (l *ledger) merge(recent []row, cutoff onceward.Instant, yield func(*row)) error {
	keep := func(r *row) {
		if r.at() >= cutoff {
			yield(r)
		}
	}
	table := bufio.NewReaderSize(io.NewSectionReader(l.storage, headerSize, l.rows*rowSize), 64<<10)
	var stored row
	for range l.rows {
		if err := stored.read(table); err != nil {
			return err
		}
		for ; len(recent) > 0 && recent[0].compare(stored.key()) < 0; recent = recent[1:] {
			keep(&recent[0])
		}
		if len(recent) == 0 || recent[0].key() != stored.key() {
			keep(&stored)
		}
	}
	for i := range recent {
		keep(&recent[i])
	}
	return nil
}
