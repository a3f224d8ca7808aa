// Package multirow runs a SQLite statement over many rows at a time, because
// the driver spends more on each execution than on each row.
package multirow

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// Statement is SQL in which %s stands for a VALUES clause. It is for one goroutine.
type Statement struct {
	SQL     string
	Columns int
	// Prepare compiles a statement. Whoever sets it closes what it has returned.
	Prepare func(query string) (*sql.Stmt, error)

	// prepared[i] takes 1<<i rows, and is compiled when it is first needed.
	prepared [6]*sql.Stmt
}

// Each splits values, which holds one row after another, into groups of rows.
// It passes run each group, with a statement that takes that many.
func (s *Statement) Each(values []any, run func(*sql.Stmt, []any) error) (err error) {
	for i := range slices.Backward(s.prepared[:]) {
		for size := s.Columns << i; len(values) >= size; values = values[size:] {
			if s.prepared[i] == nil {
				row := "(?" + strings.Repeat(",?", s.Columns-1) + ")"
				if s.prepared[i], err = s.Prepare(fmt.Sprintf(s.SQL, "VALUES "+row+strings.Repeat(","+row, 1<<i-1))); err != nil {
					return err
				}
			}
			if err := run(s.prepared[i], values[:size]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Exec is Each for a statement that returns no rows.
func (s *Statement) Exec(values []any) error {
	return s.Each(values, func(stmt *sql.Stmt, group []any) error {
		_, err := stmt.Exec(group...)
		return err
	})
}
