package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"github.com/onceward/onceward/internal/store/multirow"
	"github.com/onceward/onceward/migrations"
)

// The options of each kind of connection, in the driver's syntax.
const (
	busyTimeout = "_pragma=busy_timeout(10000)"
	// An insert of many rows keeps a journal for undoing it, which temp_store keeps from spilling to a file.
	anyWrites = busyTimeout + "&_pragma=journal_mode(WAL)&_pragma=wal_autocheckpoint(6144)&_pragma=journal_size_limit(33554432)&_pragma=temp_store(MEMORY)"
	// Without fullfsync, macOS leaves synced data in the drive's cache.
	durableWrites = anyWrites + "&_pragma=secure_delete(ON)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)&_pragma=cache_size(-16384)"
	// Views hold no content, so the tables that a rebuild drops need not be overwritten.
	viewWrites = anyWrites + "&_pragma=synchronous(NORMAL)&_pragma=cache_size(-8192)&_txlock=immediate"
	// Every commit empties a reader's cache, so a large one would gain nothing.
	readsOnly = busyTimeout + "&mode=ro&_pragma=cache_size(-1024)"
)

// connections bounds each pool. All of them stay open, with their prepared statements.
const connections = 8

// migrated connects to the file at path, creating it if need be, and applies schema.
func (db *DB) migrated(ctx context.Context, path, options string, schema migrations.Schema) (*sql.DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	pool, err := db.connect(path, options)
	if err != nil {
		return nil, err
	}
	return pool, schema.Apply(ctx, pool)
}

// createPrivate makes an empty file unless there is one. SQLite would let
// everyone read it, and gives the WAL the mode of its database.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (db *DB) connect(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// The path of a file URI starts with a slash, even before a drive letter.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	connector, err := sqlite.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	db.opened = append(db.opened, pool)
	return pool, nil
}

// preparer prepares statements, and keeps them and the first error.
type preparer struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	all []*sql.Stmt
	err error
}

func (p *preparer) try(query string) (*sql.Stmt, error) {
	stmt, err := p.on.PrepareContext(context.Background(), query)
	if err == nil {
		p.all = append(p.all, stmt)
	}
	return stmt, err
}

func (p *preparer) prepare(query string) (stmt *sql.Stmt) {
	if p.err == nil {
		stmt, p.err = p.try(query)
	}
	return stmt
}

func (p *preparer) multirow(query string, columns int) *multirow.Statement {
	return &multirow.Statement{SQL: query, Columns: columns, Prepare: p.try}
}

// blob returns b as a parameter. The driver would bind nil as NULL.
func blob(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}
