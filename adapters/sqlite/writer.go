package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/onceward/onceward/internal/store"
)

// writer owns the one connection that writes to onceward.db.
type writer struct {
	mu sync.Mutex
	// refusal is why nothing may be written, if so.
	refusal    error
	conn       *sql.Conn
	statements *preparer

	begin, commit, rollback *sql.Stmt
	appender
	eraser
	compactor
	checkpointer
}

func newWriter(ctx context.Context, pool *sql.DB) (*writer, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	p := &preparer{on: conn}
	w := &writer{
		conn:       conn,
		statements: p,
		begin:      p.prepare(`BEGIN IMMEDIATE`),
		commit:     p.prepare(`COMMIT`),
		rollback:   p.prepare(`ROLLBACK`),
		appender:   newAppender(p),
		eraser:     newEraser(p),
	}
	if p.err == nil {
		p.err = w.connect(ctx, pool)
	}
	if p.err != nil {
		return nil, errors.Join(p.err, conn.Close())
	}
	return w, nil
}

// locked runs work with the connection to itself.
func (w *writer) locked(ctx context.Context, work func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := errors.Join(w.refusal, ctx.Err()); err != nil {
		return unavailable(err)
	}
	return work()
}

// transact commits what write does, durably. Its errors wrap ErrUnavailable or ErrUnknownCommit.
func (w *writer) transact(ctx context.Context, write func() error) error {
	return w.locked(ctx, func() error { return w.commitAfter(write) })
}

func (w *writer) commitAfter(write func() error) error {
	defer w.scheduleCheckpoint()
	_, err := w.begin.Exec()
	if err == nil {
		err = write()
	}
	if err = unavailable(err); err == nil {
		_, err = w.commit.Exec()
		err = commitError(err)
	}
	if err != nil {
		_, _ = w.rollback.Exec() // It fails if SQLite has rolled back by itself.
		w.forget()
	}
	return err
}

// commitError says what a failed COMMIT means. If a write failed, the WAL has
// no whole commit frame. After anything else, such as a failed sync, it may have
// one that recovery would find.
func commitError(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := cause.Code(); code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR_WRITE {
			return unavailable(err)
		}
	}
	return fmt.Errorf("%w: %w", store.ErrUnknownCommit, err)
}

// exec runs a statement that is too rare to keep prepared.
func (w *writer) exec(query string, args ...any) error {
	_, err := w.conn.ExecContext(context.Background(), query, args...)
	return err
}

func (w *writer) Close() error {
	w.checkpointLock.Lock()
	defer w.checkpointLock.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusal != nil {
		return nil
	}
	w.refusal = errors.New("it is closed")
	var errs []error
	for _, stmt := range w.statements.all {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(append(errs, w.checkpointConn.Close(), w.conn.Close())...)
}
