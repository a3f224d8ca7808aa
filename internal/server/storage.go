package server

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"slices"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/internal/clock"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/transfer"
)

// StorageConfig says where a node keeps its data.
type StorageConfig struct {
	// Data is the folder of the SQLite store, and of the keys that the node makes itself.
	Data string
	// DB, unless empty, is the URL of a PostgreSQL database to use instead of SQLite.
	DB string
	// LogURL, unless empty, is the URL of an EventStoreDB that holds the log. All else stays in the database.
	LogURL string
	// SealKeys holds the seal key, then any that it replaces. If it is empty, one
	// is made and kept in the data folder, which will not do for a shared database.
	SealKeys []content.SealKey
	// Beside is set by a command that runs while nodes may be serving from DB, and so must not migrate it.
	Beside bool
}

// Storage is an open store, without a broker.
type Storage struct {
	Store store.Store
	// Views is the database of the SQL projections: PostgreSQL if Store.Shared, else SQLite.
	Views *sql.DB

	config StorageConfig
	clock  *clock.Steady
	opened []io.Closer
}

type database interface {
	io.Closer
	Store() store.Store
	Views() *sql.DB
}

// OpenStorage opens the store, creating and migrating it as needed.
func OpenStorage(ctx context.Context, config StorageConfig, log zerolog.Logger) (*Storage, error) {
	db, err := openDatabase(ctx, config, log)
	if err != nil {
		return nil, err
	}
	s := &Storage{Store: db.Store(), Views: db.Views(), config: config, opened: []io.Closer{db}}
	if err := s.openLog(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.startClock(ctx, log); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func openDatabase(ctx context.Context, config StorageConfig, log zerolog.Logger) (database, error) {
	switch {
	case config.DB == "":
		return sqlite.Open(ctx, config.Data)
	case config.Beside:
		return postgres.OpenBeside(ctx, config.DB, log)
	default:
		return postgres.Open(ctx, config.DB, log)
	}
}

// Unlock returns the store's secret, if the store is fit to serve from.
func (s *Storage) Unlock(ctx context.Context) (content.Secret, error) {
	if err := transfer.Usable(ctx, s.Store.Settings); err != nil {
		return content.Secret{}, err
	}
	return s.unseal(ctx)
}

// Close closes the store.
func (s *Storage) Close() (err error) {
	for _, part := range slices.Backward(s.opened) {
		err = errors.Join(err, part.Close())
	}
	return err
}
