// Package stores reads and writes databases, in every kind of store that Ebb knows.
//
// [Read] returns related tables with their keys and links. [Create] returns a sink for new rows.
package stores

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/database/keys"
	"github.com/ebb-sampler/ebb/pkg/database/postgres"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// A store is one way to keep a database. It may only read, or only create.
type store struct {
	is func(name string) bool
	// read returns the tables with the keys that they declare, and no links.
	read   func(ctx context.Context, name string, o table.ReadOptions) (*database.Database, error)
	create func(ctx context.Context, name string, c *database.Catalog, o WriteOptions) (database.Sink, error)
}

// stores are tried in their order.
var stores = []store{
	{postgres.Is, postgres.Read, inSQL(postgres.Create)},
	{isForeign, readForeign, createForeign},
	{sqlite.Is, sqlite.Read, inSQL(sqlite.Create)},
	{files.IsFolder, files.ReadFolder, nil},
	{files.IsWorkbook, files.ReadWorkbook, nil},
	{files.TakesFolder, nil, createFolder},
	{files.TakesWorkbook, nil, createWorkbook},
}

func inSQL(create func(context.Context, string, *database.Catalog, sqlite.WriteOptions) (database.Sink, error),
) func(context.Context, string, *database.Catalog, WriteOptions) (database.Sink, error) {
	return func(ctx context.Context, name string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
		if o.Format != "" {
			return nil, advice.Errorf("it is no folder, so it takes no %s", advice.Field("Format"))
		}
		return create(ctx, name, c, sqlite.WriteOptions{Append: o.Append, Sources: o.Sources, Note: o.Note})
	}
}

func (s store) reads() bool   { return s.read != nil }
func (s store) creates() bool { return s.create != nil }

func find(name string, serves func(store) bool) (*store, error) {
	i := slices.IndexFunc(stores, func(s store) bool { return serves(s) && s.is(name) })
	if i < 0 {
		return nil, advice.Mark(table.ErrUnknownFormat, errors.New("it is no database: name a SQLite file, a postgres:// URL, a folder or a workbook"))
	}
	return &stores[i], nil
}

// Is reports whether a name is that of a database, and not of one table. A workbook with
// several sheets is one, unless the caller has been told which sheet to read.
func Is(name string) bool {
	_, err := find(name, store.reads)
	return err == nil
}

// Display returns a name as a message may show it: without a password.
func Display(name string) string {
	if postgres.Is(name) {
		return postgres.Display(name)
	} else if scheme := foreign().FindString(name); scheme != "" {
		return scheme + "…"
	}
	return name
}

// explain names the database in an error, which may be nil.
func explain(name string, err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "cannot write "+name) {
		return err
	}
	return fmt.Errorf("%s: %w", Display(name), err)
}

// ReadOptions settle what a database leaves open.
type ReadOptions struct {
	// Keys overrule those that are declared or inferred: see [database.Database.SetKey].
	Keys []string
	// Tables apply to each table. Their Types, Drop and Public name TABLE.COLUMN. Like is the
	// [database.Database.Schema] of another database, whose keys will be used: none are then inferred.
	Tables table.ReadOptions
}

// Read returns all the tables of a database, with their keys and links.
func Read(ctx context.Context, name string, o ReadOptions) (*database.Database, error) {
	s, err := find(name, store.reads)
	if err != nil {
		return nil, explain(name, err)
	}
	d, err := s.read(ctx, name, o.Tables)
	if err != nil {
		return nil, explain(name, err)
	}
	return relate(d, o)
}

// relate infers keys where no foreign key is declared, applies the user's, and links the rows.
func relate(d *database.Database, o ReadOptions) (*database.Database, error) {
	if o.Tables.Like == nil && !slices.ContainsFunc(d.Tables, func(t database.Table) bool { return len(t.ForeignKeys) > 0 }) {
		keys.Infer(d)
	}
	for _, key := range o.Keys {
		if err := d.SetKey(key); err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Keys"), err)
		}
	}
	d.Link(o.Tables.Note)
	return d, nil
}

// WriteOptions are those of [Create].
type WriteOptions struct {
	Append  bool           // add to tables that have rows
	Sources []string       // the names of what must not be written to
	Format  formats.Format // of the files in a folder
	Note    func(string)   // is told what the destination cannot have; may be nil
}

// Create returns a sink for the tables of a catalog. It fails now if the destination cannot
// be reached, is one of the sources, or has a table that cannot take the rows.
func Create(ctx context.Context, name string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
	s, err := find(name, store.creates)
	if err != nil {
		return nil, explain(name, err)
	}
	sink, err := s.create(ctx, name, c, o)
	if err != nil {
		return nil, explain(name, err)
	}
	return named{sink, name}, nil
}
