// Package migrations holds the SQL schemas, and brings a database up to them.
//
// To change a schema, add a numbered file to its folder. Never edit one that
// has been released.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed postgres sqlite
var files embed.FS

// Schema names a folder of migrations.
type Schema string

// The schemas. SQLite keeps what can be rebuilt in a file of its own.
const (
	SQLiteStore Schema = "sqlite/store"
	SQLiteViews Schema = "sqlite/views"
	Postgres    Schema = "postgres"
)

// ErrNewer marks a database that a later release has migrated.
var ErrNewer = errors.New("the database was written by a newer release of Onceward")

// Apply runs the migrations that db lacks, each in a transaction. On PostgreSQL
// it takes two connections, and nodes may call it together.
func (s Schema) Apply(ctx context.Context, db *sql.DB) error {
	provider, err := s.provider(db)
	if err != nil {
		return err
	}
	if pending, err := check(ctx, provider); err != nil || !pending {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the schema: %w", err)
	}
	return nil
}

// Establish is Apply for a new database, and Require for one that has a schema:
// nodes of an older release may be serving from it.
func (s Schema) Establish(ctx context.Context, db *sql.DB) error {
	provider, err := s.provider(db)
	if err != nil {
		return err
	}
	if has, _, err := provider.GetVersions(ctx); err != nil || has > 0 {
		return s.Require(ctx, db)
	}
	return s.Apply(ctx, db)
}

// Require fails unless db has exactly this release's schema.
func (s Schema) Require(ctx context.Context, db *sql.DB) error {
	provider, err := s.provider(db)
	if err != nil {
		return err
	}
	pending, err := check(ctx, provider)
	if pending {
		return errors.New("the database has an older schema: start this release's server on it once")
	}
	return err
}

func (s Schema) provider(db *sql.DB) (*goose.Provider, error) {
	folder, err := fs.Sub(files, string(s))
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	options := []goose.ProviderOption{goose.WithTableName("onceward_migrations"), goose.WithDisableGlobalRegistry(true)}
	if s == Postgres {
		dialect, options = goose.DialectPostgres, append(options, goose.WithLocker(&transactionLock{}))
	}
	return goose.NewProvider(dialect, db, folder, options...)
}

func check(ctx context.Context, provider *goose.Provider) (pending bool, err error) {
	has, known, err := provider.GetVersions(ctx)
	if err != nil {
		return false, fmt.Errorf("reading the schema's version: %w", err)
	}
	if has > known {
		return false, fmt.Errorf("%w (schema %d; this release knows %d): upgrade Onceward", ErrNewer, has, known)
	}
	return has < known, nil
}
