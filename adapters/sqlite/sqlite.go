// Package sqlite keeps the store of a single node in a folder.
//
// onceward.db holds the log, the payloads and the settings, and is synced
// before anything is acknowledged. views.db holds only what can be rebuilt from
// the log. It has its own writer, and may be deleted while the server is stopped.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/migrations"
)

const (
	storeFile = "onceward.db"
	viewsFile = "views.db"
	lockFile  = "onceward.lock"
)

// ErrInUse marks a data folder that another process has open.
var ErrInUse = errors.New("another Onceward process is using it")

// DB is an open data folder.
type DB struct {
	reader   *reader
	writer   *writer
	views    *sql.DB
	presence store.LocalPresence
	opened   []io.Closer
}

// Open opens the data folder dir, creating and migrating it as needed, and
// keeps other processes out of it until Close.
func Open(ctx context.Context, dir string) (*DB, error) {
	db := &DB{}
	if err := db.open(ctx, dir); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the data folder %s: %w", dir, err), db.Close())
	}
	return db, nil
}

func (db *DB) open(ctx context.Context, dir string) error {
	// This syncs all but the timestamps. Where there is no such call, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w: stop that one, or choose another folder", ErrInUse)
	}
	db.opened = append(db.opened, lock)

	writes, err := db.migrated(ctx, filepath.Join(dir, storeFile), durableWrites, migrations.SQLiteStore)
	if err != nil {
		return fmt.Errorf("%s: %w", storeFile, err)
	}
	if db.writer, err = newWriter(ctx, writes); err != nil {
		return err
	}
	db.opened = append(db.opened, db.writer)

	reads, err := db.connect(filepath.Join(dir, storeFile), readsOnly)
	if err != nil {
		return err
	}
	if db.reader, err = newReader(reads); err != nil {
		return err
	}
	if err := (indexRepair{db.reader, db.writer}).ensure(ctx, db.Store()); err != nil {
		return err
	}
	if db.views, err = db.migrated(ctx, filepath.Join(dir, viewsFile), viewWrites, migrations.SQLiteViews); err != nil {
		return fmt.Errorf("%s (which is rebuilt if you delete it): %w", viewsFile, err)
	}
	return db.writer.resumeCompaction(ctx)
}

// OpenReadOnly opens a data folder that a server may be using, to read its log,
// payloads and settings. Every write fails, and there are no views or checkpoints.
func OpenReadOnly(ctx context.Context, dir string) (*DB, error) {
	db := &DB{}
	if err := db.openReadOnly(ctx, filepath.Join(dir, storeFile)); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the data folder %s: %w", dir, err), db.Close())
	}
	return db, nil
}

func (db *DB) openReadOnly(ctx context.Context, path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	reads, err := db.connect(path, readsOnly)
	if err != nil {
		return err
	}
	if err := migrations.SQLiteStore.Require(ctx, reads); err != nil {
		return err
	}
	db.writer = &writer{refusal: errors.New("it was opened for reading only")}
	db.reader, err = newReader(reads)
	return err
}

// Store returns the parts of the store.
func (db *DB) Store() store.Store {
	s := store.Store{
		Log:      eventLog{db.reader, db.writer},
		Index:    indexRepair{db.reader, db.writer},
		Payloads: payloads{db.reader, db.writer},
		Settings: settings{db.reader, db.writer},
		Presence: &db.presence,
		Wall:     store.LocalClock{},
		Clock:    store.LocalClock{},
	}
	if db.views != nil {
		s.Checkpoints = checkpoints{db.views}
	}
	return s
}

// Views returns views.db, for projections kept in SQL. A transaction takes the
// write lock when it begins, unless it is read-only. A power cut can lose the
// latest commits, but never part of one.
func (db *DB) Views() *sql.DB { return db.views }

// Close waits for the write under way, closes the files and frees the folder.
func (db *DB) Close() error {
	var errs []error
	for _, part := range slices.Backward(db.opened) {
		errs = append(errs, part.Close())
	}
	return errors.Join(errs...)
}

func unavailable(err error) error {
	if err == nil || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
