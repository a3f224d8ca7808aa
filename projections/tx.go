package projections

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/events"
)

// Tx is a transaction on one generation's tables. Projection.Apply is given one
// that writes, and Set.Read one that sees a single moment. For SQL of your own,
// name tables with Table and write parameters as $1, $2 and so on.
type Tx struct {
	*sql.Tx
	// Position is the checkpoint: the last event in the tables when the transaction began.
	Position events.Position

	dialect dialect
	prefix  string
}

// Table returns the name that a table has in this generation.
func (tx *Tx) Table(table Table) string { return tx.prefix + table.Name }

// Insert adds rows, many to a statement. values holds one row after another,
// each with an int64, string or non-nil []byte for every column.
func (tx *Tx) Insert(ctx context.Context, table Table, values []any) error {
	return tx.eachRow(ctx, tx.dialect.insert()+tx.Table(table)+" %s", table.Columns, values, nil)
}

// Put is Insert for rows that may be there already, and are then replaced. No key may come twice.
func (tx *Tx) Put(ctx context.Context, table Table, values []any) error {
	var updates []string
	for _, column := range table.Columns[1:] {
		if column.Name != table.Unique {
			updates = append(updates, fmt.Sprintf("%[1]q = excluded.%[1]q", column.Name))
		}
	}
	statement := fmt.Sprintf("INSERT INTO %s %%s ON CONFLICT (%q) DO UPDATE SET %s", tx.Table(table), table.Columns[0].Name, strings.Join(updates, ", "))
	return tx.eachRow(ctx, statement, table.Columns, values, nil)
}

// Delete removes the rows with these primary keys.
func (tx *Tx) Delete(ctx context.Context, table Table, keys []any) error {
	return tx.eachRow(ctx, fmt.Sprintf("DELETE FROM %s WHERE %q IN (%%s)", tx.Table(table), table.Columns[0].Name), table.Columns[:1], keys, nil)
}

// Get passes scan, in any order, each whole row whose column has one of keys.
// The column is the table's first, or its Unique one.
func (tx *Tx) Get(ctx context.Context, table Table, column string, keys []any, scan func(*sql.Rows) error) error {
	i := slices.IndexFunc(table.Columns, func(c Column) bool { return c.Name == column })
	return tx.eachRow(ctx, fmt.Sprintf("SELECT * FROM %s WHERE %q IN (%%s)", tx.Table(table), column), table.Columns[i:i+1], keys, scan)
}

// Each runs a query, and passes scan each row.
func (tx *Tx) Each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	return scanAll(scan)(tx.QueryContext(ctx, query, args...)) //nolint:rowserrcheck // scanAll does
}

func (tx *Tx) eachRow(ctx context.Context, statement string, columns []Column, values []any, scan func(*sql.Rows) error) error {
	if len(values) == 0 {
		return nil
	}
	return tx.dialect.eachRow(ctx, tx.Tx, statement, columns, values, scan)
}

// Keys returns the keys of a map in order, for Get and Delete.
func Keys[K string | int64, V any](m map[K]V) []any {
	sorted := make([]K, 0, len(m))
	for key := range m {
		sorted = append(sorted, key)
	}
	slices.Sort(sorted)
	keys := make([]any, len(sorted))
	for i, key := range sorted {
		keys[i] = key
	}
	return keys
}
