package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/internal/store/transfer"
)

// Backup writes the store to a new file at path, while nodes may be serving from it.
func Backup(ctx context.Context, config StorageConfig, path string, log zerolog.Logger) (summary transfer.Summary, err error) {
	var db database
	if config.DB == "" {
		db, err = sqlite.OpenReadOnly(ctx, config.Data) // a server may hold the folder's lock
	} else {
		db, err = postgres.OpenForBackup(ctx, config.DB, log)
	}
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	settings, err := db.Store().Settings.All(ctx)
	switch {
	case err != nil:
		return summary, err
	case string(settings[logSetting]) == logInEventStore:
		return summary, fmt.Errorf("such a backup could never be restored: %w", transfer.ErrRenumbered)
	case len(settings) == 0:
		return summary, errors.New("no server has ever used this store, so there is nothing to back up: check --data or --db")
	}
	return transfer.BackupFile(ctx, db.Store(), path)
}

// Restore loads a backup into an empty store and ends every turn that was open in
// it. No node may be serving from that store.
func Restore(ctx context.Context, config StorageConfig, backup io.ReadSeeker, log zerolog.Logger) (summary transfer.Summary, err error) {
	if config.LogURL != "" {
		return summary, transfer.ErrRenumbered
	}
	err = withOldKey(ctx, config, log, func(s *Storage) (err error) {
		summary, err = transfer.Restore(ctx, backup, s.Store, func(ctx context.Context) error { return s.endRestored(ctx, log) })
		return err
	})
	return summary, err
}

// RestoreInPlace ends every open turn of a store that was put back by other means,
// such as its database's own backups. No node may be serving from it.
func RestoreInPlace(ctx context.Context, config StorageConfig, log zerolog.Logger) error {
	return withOldKey(ctx, config, log, func(s *Storage) error {
		if err := transfer.Usable(ctx, s.Store.Settings); err != nil {
			return err
		}
		if head, err := s.Store.Log.Head(ctx); err != nil {
			return err
		} else if head == 0 {
			return errors.New("this store holds no events, so it is not the one that was put back: check --data, --db and --log")
		}
		return s.endRestored(ctx, log)
	})
}

// withOldKey opens a store for which a seal key must exist already: a new one would open nothing.
func withOldKey(ctx context.Context, config StorageConfig, log zerolog.Logger, use func(*Storage) error) error {
	if len(config.SealKeys) == 0 {
		if _, err := ReadKey(config.Data, SealKeyFile); config.DB != "" || errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("a backup does not hold its seal key: give --seal-key, which is in the old data folder's %s if the server made it", SealKeyFile)
		}
	}
	s, err := OpenStorage(ctx, config, log)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// endRestored runs a broker that keeps no deadlines: one would call an offered
// call not started, though it may have run since the backup.
func (s *Storage) endRestored(ctx context.Context, log zerolog.Logger) error {
	secret, err := s.unseal(ctx)
	if err != nil {
		return err
	}
	if err := s.clock.CatchUpWithLog(ctx); err != nil {
		return err
	}
	if err := s.noteRestored(ctx); err != nil {
		return err
	}
	broker, err := OpenBroker(ctx, s.Store, secret, BrokerConfig{Log: log})
	if err != nil {
		return err
	}
	defer broker.start(ctx).stop()
	return broker.Commands.Calls.Turns.EndRestored(ctx)
}
