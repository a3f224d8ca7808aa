package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// inserter gathers rows for one table, and inserts them many to a statement.
type inserter struct {
	columns int
	// statements[i] inserts 1<<i rows.
	statements [5]*sql.Stmt
	values     []any
}

func newInserter(ctx context.Context, p *preparer, insert string, columns ...string) *inserter {
	in := &inserter{columns: len(columns)}
	row := "(?" + strings.Repeat(", ?", len(columns)-1) + ")"
	for i := range in.statements {
		in.statements[i] = p.prepare(ctx, fmt.Sprintf("%s (%s) VALUES %s%s",
			insert, strings.Join(columns, ", "), row, strings.Repeat(", "+row, 1<<i-1)))
	}
	return in
}

func (in *inserter) add(row ...any) { in.values = append(in.values, row...) }

func (in *inserter) flush() error {
	defer in.discard()
	left := in.values
	for i, statement := range slices.Backward(in.statements[:]) {
		for size := in.columns << i; len(left) >= size; left = left[size:] {
			if _, err := statement.Exec(left[:size]...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *inserter) discard() {
	clear(in.values)
	in.values = in.values[:0]
}
