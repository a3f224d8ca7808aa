package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/onceward/onceward/api"
)

// outputFlags choose between output for a person and for a program.
type outputFlags struct {
	JSON bool `name:"json" help:"Print JSON, one object a line."`
}

// print writes one result: value with --json, and otherwise the lines.
func (o outputFlags) print(stdio Stdio, value any, lines ...string) error {
	if o.JSON {
		return writeJSON(stdio.Out, value)
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(stdio.Out, api.Visible(line)); err != nil {
			return err
		}
	}
	return nil
}

func writeJSON(w io.Writer, value any) error {
	line, err := api.Marshal(value)
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}

// table says how to show a list to a person.
type table[T any] struct {
	header []string
	row    func(T) []string
	// empty is said, on standard error, in place of a table without rows.
	empty string
}

// alignedRows is how many rows are held to align their columns, so that memory does not grow with the list.
const alignedRows = 1000

// print writes items as a table, or with --json as JSON Lines.
func (t table[T]) print(stdio Stdio, o outputFlags, items iter.Seq2[T, error]) (err error) {
	out := bufio.NewWriter(stdio.Out)
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer func() { err = errors.Join(err, cmp.Or(columns.Flush(), out.Flush())) }()
	rows := 0
	for item, err := range items {
		switch {
		case err != nil:
		case o.JSON:
			err = writeJSON(out, item)
		case rows == 0:
			err = cmp.Or(writeRow(columns, t.header), writeRow(columns, t.row(item)))
		case rows%alignedRows == 0:
			err = cmp.Or(columns.Flush(), writeRow(columns, t.row(item)))
		default:
			err = writeRow(columns, t.row(item))
		}
		if err != nil {
			return err
		}
		rows++
	}
	if rows == 0 && !o.JSON {
		stdio.notef("%s", t.empty)
	}
	return nil
}

func writeRow(w io.Writer, cells []string) error {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = cmp.Or(api.Visible(cell), "-")
	}
	_, err := fmt.Fprintln(w, strings.Join(shown, "\t"))
	return err
}

// each makes a slice a list that a table can print.
func each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// showTime spells a time in the local zone, and the zero time as nothing.
func showTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.RFC3339)
}

// removed is what --json prints for something that was revoked or withdrawn.
type removed struct {
	ID string `json:"id"`
}
