// Package projections keeps views of the log in SQL tables, on SQLite and
// PostgreSQL alike, and lists, rebuilds and checks them while they are read.
//
// A projection has generations, each with its own tables and a checkpoint that
// is committed with its rows. Readers use the live one; a rebuild fills another
// beside it. Any node may advance any generation: the lock on the checkpoint's
// row decides who applies an event, so there is no leader.
package projections

import (
	"context"

	"github.com/onceward/onceward/events"
)

// Projection says how to make tables from the log.
type Projection struct {
	// Name is a lower-case word.
	Name string
	// Version must rise with any change to Tables or to what Apply writes. The
	// projection is then rebuilt by itself.
	Version int
	Tables  []Table
	// Apply moves the tables past a batch, which is never empty and holds events of
	// every type. The rows must not depend on where batches begin and end, and
	// Apply must keep nothing between calls: the next may be on another node.
	Apply func(ctx context.Context, tx *Tx, batch []events.Event) error
}

// Table is one table of a projection. Its first column is the primary key, and no column holds NULL.
type Table struct {
	Name    string
	Columns []Column
	// Unique, unless empty, names one more column that rows are looked up by.
	Unique string
}

// Column is one column of a Table.
type Column struct {
	Name string
	Type Type
}

// Type is what a column holds.
type Type int

// The types of columns. Their values are int64, string and []byte.
const (
	Integer Type = iota
	Text
	Bytes
)

// Integers returns a column of that type for each name.
func Integers(names ...string) []Column { return columns(Integer, names) }

// Texts returns a column of that type for each name.
func Texts(names ...string) []Column { return columns(Text, names) }

func columns(of Type, names []string) []Column {
	made := make([]Column, len(names))
	for i, name := range names {
		made[i] = Column{name, of}
	}
	return made
}
