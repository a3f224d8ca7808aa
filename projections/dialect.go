package projections

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/store/multirow"
)

// dialect is all that differs between the databases.
type dialect interface {
	begin(ctx context.Context, db *sql.DB, options sql.TxOptions) (*sql.Tx, error)
	// insert returns the words that begin an insert.
	insert() string
	// createTable returns the statement that makes table under name.
	createTable(name string, table Table) string
	// eachRow runs statement, in which %s stands for a set of rows, over all of values.
	eachRow(ctx context.Context, tx *sql.Tx, statement string, columns []Column, values []any, scan func(*sql.Rows) error) error
}

type sqlite struct{}

func (sqlite) begin(ctx context.Context, db *sql.DB, options sql.TxOptions) (*sql.Tx, error) {
	return db.BeginTx(ctx, &options)
}

// insert spares SQLite a journal for undoing the one statement, since a failure undoes the whole transaction.
func (sqlite) insert() string { return "INSERT OR FAIL INTO " }

func (sqlite) createTable(name string, table Table) string {
	statement := createTable(name, table, [...]string{Integer: "INTEGER", Text: "TEXT", Bytes: "BLOB"}) + " STRICT"
	// Without a rowid, a search reads each row that it compares whole, which suits only short ones.
	if table.Columns[0].Type != Integer && !slices.ContainsFunc(table.Columns, func(c Column) bool { return c.Type == Bytes }) {
		statement += ", WITHOUT ROWID"
	}
	return statement
}

func (sqlite) eachRow(ctx context.Context, tx *sql.Tx, statement string, columns []Column, values []any, scan func(*sql.Rows) error) error {
	// The driver would start a goroutine for each statement, to watch the context.
	ctx = context.WithoutCancel(ctx)
	rows := multirow.Statement{SQL: statement, Columns: len(columns), Prepare: func(query string) (*sql.Stmt, error) {
		return tx.PrepareContext(ctx, query) // closed with the transaction
	}}
	return rows.Each(values, func(prepared *sql.Stmt, group []any) error {
		runtime.Gosched()                                          // a long batch must not keep deadlines and requests from a core
		return scanAll(scan)(prepared.QueryContext(ctx, group...)) //nolint:rowserrcheck // scanAll does
	})
}

// postgres leaves nothing in a session, so that a pooler may stand in between.
type postgres struct{}

// begin does not wait for the disk, since a checkpoint is lost only with its rows.
// The timeout frees the lock of a node that froze or was cut off. Tables grow
// faster than they are analyzed, so the planner is told to use their indexes.
func (postgres) begin(ctx context.Context, db *sql.DB, options sql.TxOptions) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, &options)
	if err != nil {
		return nil, err
	}
	settings := `SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off`
	if !options.ReadOnly {
		settings += `; SET LOCAL synchronous_commit = off; SET LOCAL idle_in_transaction_session_timeout = '10s'`
	}
	if _, err = tx.ExecContext(ctx, settings); err != nil {
		_ = tx.Rollback() // It wrote nothing.
		return nil, err
	}
	return tx, nil
}

func (postgres) insert() string { return "INSERT INTO " }

func (postgres) createTable(name string, table Table) string {
	return createTable(name, table, [...]string{Integer: "bigint", Text: `text COLLATE "C"`, Bytes: "bytea"})
}

// eachRow sends one array for each column. In FROM, unnest would first copy each into a table.
func (postgres) eachRow(ctx context.Context, tx *sql.Tx, statement string, columns []Column, values []any, scan func(*sql.Rows) error) error {
	arrays, casts := make([]any, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		switch column.Type {
		case Integer:
			arrays[i], casts[i] = everyNth[int64](values, i, len(columns)), fmt.Sprintf("unnest($%d::bigint[])", i+1)
		case Text:
			arrays[i], casts[i] = everyNth[string](values, i, len(columns)), fmt.Sprintf("unnest($%d::text[])", i+1)
		case Bytes:
			arrays[i], casts[i] = everyNth[[]byte](values, i, len(columns)), fmt.Sprintf("unnest($%d::bytea[])", i+1)
		}
	}
	statement = fmt.Sprintf(statement, "SELECT "+strings.Join(casts, ", "))
	return scanAll(scan)(tx.QueryContext(ctx, statement, arrays...)) //nolint:rowserrcheck // scanAll does
}

func everyNth[T any](values []any, first, n int) []T {
	picked := make([]T, 0, len(values)/n)
	for i := first; i < len(values); i += n {
		picked = append(picked, values[i].(T))
	}
	return picked
}

func createTable(name string, table Table, types [3]string) string {
	var parts []string
	for _, column := range table.Columns {
		parts = append(parts, fmt.Sprintf("%q %s NOT NULL", column.Name, types[column.Type]))
	}
	parts[0] += " PRIMARY KEY"
	if table.Unique != "" {
		parts = append(parts, fmt.Sprintf("UNIQUE (%q)", table.Unique))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(parts, ", "))
}

// scanAll returns a function that takes the results of a query, and passes scan each row.
func scanAll(scan func(*sql.Rows) error) func(*sql.Rows, error) error {
	return func(rows *sql.Rows, err error) error {
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}
