// Package journal is the desktop's durable memory of each call: what it was
// about to do, what came of it, and for seven days that it has finished.
package journal

import (
	"errors"
	"io"
	"time"

	"github.com/onceward/onceward"
)

const (
	// Kept is how long a finished call's id is remembered, at least.
	Kept = 7 * 24 * time.Hour
	// tidyAfter is how long a write is followed by a compaction at the latest,
	// which takes delivered results off the disk.
	tidyAfter = 10 * time.Minute
	maxBatch  = 256
)

// ErrClosed is the answer of a journal that has been closed.
var ErrClosed = errors.New("the journal is closed")

// Storage holds a journal's bytes. Its methods are called one at a time.
type Storage interface {
	// ReadAt returns io.EOF from the start if nothing was ever stored.
	io.ReaderAt
	// Append drops whatever lies past offset, puts frame there, and returns once
	// that is durable. A failure or a crash may leave any part of frame behind.
	Append(offset int64, frame []byte) error
	// Replace swaps all the bytes for those that fill writes, atomically. Until
	// fill returns, and after a failure, ReadAt sees the old ones.
	Replace(fill func(io.Writer) error) error
}

// Journal is safe for concurrent use. Entries recorded at the same time share one commit.
type Journal struct {
	steps  chan func()
	closed chan struct{}

	// These belong to the goroutine that runs the steps.
	ledger  *ledger
	pending []Entry
	waiting []chan<- error
	closing bool
}

// Open reads a journal, dropping a last write that a crash tore. It refuses one
// that is damaged elsewhere, or of a newer version.
func Open(storage Storage) (*Journal, error) {
	ledger, err := loadLedger(storage)
	if err != nil {
		return nil, err
	}
	j := &Journal{steps: make(chan func()), closed: make(chan struct{}), ledger: ledger}
	go j.serve()
	return j, nil
}

// Record returns once entry is durable. Even after an error, Lookup returns the
// entry for as long as the journal is open.
func (j *Journal) Record(entry Entry) error {
	return j.durably(func() { j.add(entry) })
}

// Approve records this computer's consent to a call. It leaves alone a call that
// has come further, which an answer given elsewhere at the same time can cause.
func (j *Journal) Approve(id string, approval Approval) error {
	return j.durably(func() {
		if known, err := j.ledger.lookup(id); err == nil && known.Unclaimed() {
			j.add(Entry{ID: id, Stage: Approved, Token: known.Token, Approval: approval})
		}
	})
}

func (j *Journal) durably(step func()) error {
	committed := make(chan error, 1)
	if err := j.do(func() { step(); j.waiting = append(j.waiting, committed) }); err != nil {
		return err
	}
	return <-committed
}

// Finish keeps only the token, fingerprint and ending of a call that has been
// reported. That is stored with the next commit: if it is lost, the report is merely repeated.
func (j *Journal) Finish(entry Entry) {
	finished := Entry{ID: entry.ID, Stage: Finished, Token: entry.Token, Fingerprint: entry.Fingerprint, Ending: entry.Ending}
	_ = j.do(func() { j.add(finished) }) // see above
}

// Lookup returns the latest entry for a call. Its Stage is empty if there is none.
func (j *Journal) Lookup(id string) (entry Entry, err error) {
	closed := j.do(func() { entry, err = j.ledger.lookup(id) })
	return entry, errors.Join(closed, err)
}

// Unfinished returns the entries that are not Finished, oldest first.
func (j *Journal) Unfinished() (entries []Entry) {
	_ = j.do(func() { entries = j.ledger.unfinished() }) // a closed journal has none
	return entries
}

// Close stores what is pending. It does not close the storage.
func (j *Journal) Close() {
	_ = j.do(func() { j.closing = true }) // closing twice is harmless
	<-j.closed
}

func (j *Journal) do(step func()) error {
	done := make(chan struct{})
	select {
	case j.steps <- func() { step(); close(done) }:
		<-done
		return nil
	case <-j.closed:
		return ErrClosed
	}
}

func (j *Journal) add(entry Entry) {
	entry.At = onceward.InstantOf(time.Now())
	j.ledger.apply(entry)
	j.pending = append(j.pending, entry)
}

func (j *Journal) serve() {
	defer close(j.closed)
	tidy := time.After(tidyAfter)
	for !j.closing {
		select {
		case step := <-j.steps:
			step()
			j.gather()
		case <-tidy:
			tidy = nil
			j.commit()
			j.compact()
		}
		if tidy == nil && len(j.pending) > 0 {
			tidy = time.After(tidyAfter)
		}
		if len(j.waiting) > 0 || len(j.pending) >= maxBatch || j.closing {
			j.commit()
		}
		if j.ledger.end > j.ledger.compactAt {
			j.compact()
		}
	}
}

// gather runs the steps that queued up behind the last commit. It never waits for more.
func (j *Journal) gather() {
	for range maxBatch {
		select {
		case step := <-j.steps:
			step()
		default:
			return
		}
	}
}

func (j *Journal) commit() {
	var err error
	if len(j.pending) > 0 {
		err = j.ledger.append(j.pending)
	}
	for _, committed := range j.waiting {
		committed <- err
	}
	j.pending, j.waiting = nil, nil
}

func (j *Journal) compact() {
	// A failure changes nothing and is tried again later. If the disk is at fault, Record says so.
	_ = j.ledger.compact(onceward.InstantOf(time.Now().Add(-Kept)))
}
