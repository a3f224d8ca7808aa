package projections

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// Rows returns a page of one of a projection's tables, in the order of its key. An empty table is the first.
func (s *Set) Rows(ctx context.Context, who access.Caller, name, table string, paging api.Paging) (page api.Page[api.ProjectionRow], err error) {
	size, err := paging.Size()
	if err = cmp.Or(who.May(access.Audit), err); err != nil {
		return page, err
	}
	found, err := s.table(name, table)
	if err != nil {
		return page, err
	}
	key := found.Columns[0]
	after, where := []any{}, ""
	if paging.Cursor != "" {
		value := key.Type.newValue()
		if encoded, err := base64.RawURLEncoding.DecodeString(paging.Cursor); err != nil || api.Unmarshal(encoded, value) != nil || bytes.Contains(encoded, []byte(`\u0000`)) {
			return page, onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this table gave")
		}
		after, where = append(after, value), "WHERE "+key.Name+" > $1"
	}
	err = s.Read(ctx, name, func(tx *Tx) error {
		page.Items = nil
		return tx.Each(ctx, fmt.Sprintf(`SELECT * FROM %s %s ORDER BY %s LIMIT %d`, tx.Table(found), where, key.Name, size+1), after, func(rows *sql.Rows) error {
			row, err := scanRow(rows, found)
			page.Items = append(page.Items, row)
			return err
		})
	})
	if len(page.Items) > size {
		page.Items, page.NextCursor = page.Items[:size], base64.RawURLEncoding.EncodeToString(page.Items[size-1][key.Name])
	}
	return page, err
}

func (s *Set) table(name, table string) (Table, error) {
	named, err := s.named(name)
	if err != nil {
		return Table{}, err
	}
	if len(named) == 0 || len(named[0].Tables) == 0 {
		return Table{}, onceward.Refuse(onceward.CodeInvalid, "%s is not kept in SQL, and has no rows to read", normalName(name))
	}
	for _, found := range named[0].Tables {
		if table == "" || found.Name == normalName(table) {
			return found, nil
		}
	}
	return Table{}, onceward.Refuse(onceward.CodeNotFound, "%s has no table %.100q; it has %s", named[0].Name, table, strings.Join(named[0].tableNames(), ", "))
}

func (p Projection) tableNames() (names []string) {
	for _, table := range p.Tables {
		names = append(names, table.Name)
	}
	return names
}

// newValue returns a pointer to a value of the type.
func (t Type) newValue() any {
	switch t {
	case Integer:
		return new(int64)
	case Text:
		return new(string)
	default:
		return new([]byte)
	}
}

func scanRow(rows *sql.Rows, table Table) (row api.ProjectionRow, err error) {
	values := make([]any, len(table.Columns))
	for i, column := range table.Columns {
		values[i] = column.Type.newValue()
	}
	row, err = api.ProjectionRow{}, rows.Scan(values...)
	for i := 0; i < len(values) && err == nil; i++ {
		row[table.Columns[i].Name], err = api.Marshal(values[i])
	}
	return row, err
}
