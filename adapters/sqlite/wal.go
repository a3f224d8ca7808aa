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
	checkpointAtFrames = 3072
	checkpointDelay    = 50 * time.Millisecond
	// Truncating waits for readers while it keeps the writer out, so it is tried often, with a short timeout.
	shortBusyTimeout = `PRAGMA busy_timeout = 50`
	truncateTimeout  = time.Minute
)

var errBeingRead = errors.New("another program is reading " + storeFile + ": try again when it has finished")

// checkpointer checkpoints the WAL on a connection of its own. SQLite's automatic checkpoint
// runs inside a commit and delays every command, so it starts only if this one falls behind.
type checkpointer struct {
	checkpointConn *sql.Conn
	// checkpointLock is held through a checkpoint. Take it before the writer's lock.
	checkpointLock      sync.Mutex
	checkpointScheduled bool // guarded by the writer's lock
}

func (c *checkpointer) connect(ctx context.Context, pool *sql.DB) (err error) {
	if c.checkpointConn, err = pool.Conn(ctx); err != nil {
		return err
	}
	if _, err = c.checkpointConn.ExecContext(ctx, shortBusyTimeout); err != nil {
		return errors.Join(err, c.checkpointConn.Close())
	}
	return nil
}

// scheduleCheckpoint arranges for checkpointIfLong to run shortly. The caller holds the writer's lock.
func (w *writer) scheduleCheckpoint() {
	if !w.checkpointScheduled {
		w.checkpointScheduled = true
		time.AfterFunc(checkpointDelay, func() { _ = w.checkpointIfLong() }) // After a failure, the next commit tries again.
	}
}

func (w *writer) checkpointIfLong() error {
	w.checkpointLock.Lock()
	defer w.checkpointLock.Unlock()
	ctx := context.Background()
	if err := w.locked(ctx, func() error { w.checkpointScheduled = false; return nil }); err != nil {
		return err
	}
	if frames, _, err := w.checkpoint("NOOP"); err != nil || frames < checkpointAtFrames {
		return err
	}
	if _, _, err := w.checkpoint("PASSIVE"); err != nil {
		return err
	}
	// The WAL starts over only if no commit comes between the last copy and the next write.
	return w.locked(ctx, func() error {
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
	}, backoff.WithMaxElapsedTime(truncateTimeout))
	return unavailable(err)
}

func (w *writer) tryToTruncate(ctx context.Context) error {
	w.checkpointLock.Lock()
	defer w.checkpointLock.Unlock()
	return w.locked(ctx, func() error {
		if _, blocked, err := w.checkpoint("TRUNCATE"); err != nil || !blocked {
			return err
		}
		return errBeingRead
	})
}

// checkpoint returns the length of the WAL, and whether another connection kept it from finishing.
func (c *checkpointer) checkpoint(mode string) (frames int, blocked bool, err error) {
	var copied int
	err = c.checkpointConn.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&blocked, &frames, &copied)
	return frames, blocked, err
}
