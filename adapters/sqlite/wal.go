package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// A checkpoint copies a page once however often it changed, so a long WAL (12 MiB) saves most of that work.
	copyAtFrames = 3072
	lookAfter    = 50 * time.Millisecond
	// Truncating waits for readers while it keeps the writer out, so it tries briefly and often.
	briefly     = `PRAGMA busy_timeout = 50`
	truncateFor = time.Minute
)

var errBeingRead = errors.New("another program is reading " + storeFile + ": try again when it has finished")

// copier checkpoints the WAL beside the writer. SQLite's own checkpoint runs
// inside a commit, where it holds up every command, so it is left for bursts.
type copier struct {
	copies *sql.Conn
	// copying is held through a checkpoint. Lock it before the writer.
	copying sync.Mutex
	due     bool // guarded by the writer's lock
}

func (c *copier) connect(ctx context.Context, pool *sql.DB) (err error) {
	if c.copies, err = pool.Conn(ctx); err != nil {
		return err
	}
	if _, err = c.copies.ExecContext(ctx, briefly); err != nil {
		return errors.Join(err, c.copies.Close())
	}
	return nil
}

// copySoon arranges a look at the WAL's length. The caller holds the writer.
func (w *writer) copySoon() {
	if !w.due {
		w.due = true
		time.AfterFunc(lookAfter, func() { _ = w.copyIfLong() }) // After a failure, the next commit tries again.
	}
}

func (w *writer) copyIfLong() error {
	w.copying.Lock()
	defer w.copying.Unlock()
	ctx := context.Background()
	// This also ends the writer's snapshot, which no checkpoint could pass.
	if err := w.hold(ctx, func() error { w.due = false; return nil }); err != nil {
		return err
	}
	if frames, _, err := w.checkpoint("NOOP"); err != nil || frames < copyAtFrames {
		return err
	}
	if _, _, err := w.checkpoint("PASSIVE"); err != nil {
		return err
	}
	// The WAL starts over only if no commit comes between the last copy and the next write.
	return w.hold(ctx, func() error {
		_, _, err := w.checkpoint("PASSIVE")
		return err
	})
}

// truncateWAL empties the WAL, which holds pages as they were before they were zeroed.
func (w *writer) truncateWAL(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := w.tryToTruncate(ctx)
		if !errors.Is(err, errBeingRead) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(truncateFor))
	return unavailable(err)
}

func (w *writer) tryToTruncate(ctx context.Context) error {
	w.copying.Lock()
	defer w.copying.Unlock()
	return w.hold(ctx, func() error {
		if _, blocked, err := w.checkpoint("TRUNCATE"); err != nil || !blocked {
			return err
		}
		return errBeingRead
	})
}

// checkpoint returns the length of the WAL, and whether another connection kept it from finishing.
func (c *copier) checkpoint(mode string) (frames int, blocked bool, err error) {
	var copied int
	err = c.copies.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&blocked, &frames, &copied)
	return frames, blocked, err
}
