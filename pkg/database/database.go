// Package database holds related tables: their catalog, their rows and the links between them.
//
// A [Database] comes from a [Source], and new rows go to a [Sink]. The packages under
// this one make those for SQLite, PostgreSQL and files. This one links no driver.
package database

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// What a sink refuses, for errors.Is. The error that is returned says more.
var (
	// ErrHasRows says that a table of the destination has rows, and appending was not asked for.
	ErrHasRows = errors.New("the table has rows")
	// ErrIsSource says that the destination is also a source.
	ErrIsSource = errors.New("the destination is the source")
)

// A Database is a catalog with all its rows.
type Database struct {
	*Catalog
	Rows []*Rows // of each table
}

// MaxVerbatim is the most rows of a table that is also kept as it is.
const MaxVerbatim = 1000

// Rows are those of one table, in the order in which they are stored.
type Rows struct {
	Len int
	// Frame has the catalog's columns, in its order. It is nil if there are no rows.
	Frame *table.Frame
	// Verbatim is Frame with every cell kept: no column is an identifier.
	// It is nil if there are no rows, or more than [MaxVerbatim].
	Verbatim *table.Frame
	// Hashes has a number for each cell, by column and then by row. It is 0 for a
	// blank. Equal values have equal numbers, also in different tables.
	Hashes [][]uint64
	// Parents has, for each foreign key and each row, the row of the parent that it
	// names. It is −1 where the key is blank, or names no row.
	Parents [][]int32
}

// A Source gives a database.
type Source interface {
	Read(ctx context.Context) (*Database, error)
}

// A Sink takes the rows of a catalog's tables, and keeps all of them or none.
type Sink interface {
	// Begin says how the cells of each table will be spelled; the schema of a table that
	// gets no rows may be nil. It returns what each table already holds.
	Begin(ctx context.Context, schemas []*table.Schema) ([]Held, error)
	// Write adds rows to a table. Calls for different tables alternate. A row's parents
	// come in the same call or an earlier one, unless the foreign keys form a cycle.
	Write(ctx context.Context, table int, rows *table.Frame) error
	// Copy adds the rows of a reference table, less those whose primary key is there already.
	Copy(ctx context.Context, table int, rows *table.Frame) error
	// Commit makes all the rows appear.
	Commit(ctx context.Context) error
	// Discard drops what was not committed, and releases the sink.
	Discard()
}

// Held is what a table has before rows are appended to it.
type Held struct {
	Rows int64
	// Largest has the largest whole number in each column that is part of a key, and 0 elsewhere.
	// It is nil if there are no rows.
	Largest []int64
}
