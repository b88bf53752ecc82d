package ebb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// An Input is rows to read: a file, or any other source.
type Input struct {
	Path string            // a file of any format that Ebb reads, or "-" for standard input
	Read table.ReadOptions // settles what the file leaves open

	Source table.Source // if not nil, gives the rows, and Path only names them

	// Path may also name related tables: a SQLite file, a PostgreSQL URL, a folder or a workbook.
	// Keys overrule their foreign keys, each as CHILD.COLUMN=PARENT.COLUMN.
	Keys     []string
	Database database.Source // if not nil, gives those tables
	Files    []files.File    // if not nil, hold one of those tables each, and Path only names them
}

// From returns the rows of a file, with everything about them inferred.
func From(path string) Input { return Input{Path: path} }

// FromFrame returns rows that are in memory.
func FromFrame(rows *table.Frame) Input { return Input{Source: frameSource{rows}} }

type frameSource struct{ rows *table.Frame }

func (s frameSource) Read(context.Context) (*table.Frame, error) { return s.rows, nil }

// Validate returns an [ErrOptions] if the options for reading suit no file.
func (in Input) Validate() error {
	o := in.Read
	if o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',' {
		return wrongOptions("%s takes . or , and not %q", advice.Field("Decimal"), string(o.Decimal))
	}
	if o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy" {
		return wrongOptions("%s takes dmy or mdy, not %q", advice.Field("DateOrder"), o.DateOrder)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		if _, err := table.ParseKind(string(o.Types[name])); err != nil {
			return wrongOptions("%s: %w", advice.Field("Types"), err)
		}
	}
	return nil
}

func (in Input) given() bool { return in.Path != "" || in.Source != nil }

// name is what errors call the rows.
func (in Input) name() string { return cmp.Or(stores.Display(in.Path), "the input") }

func (in Input) isDatabase() bool {
	return in.Database != nil || in.Files != nil || in.Source == nil && in.Read.Content == nil && in.Read.Sheet == "" && stores.Is(in.Path)
}

func (e *Engine) readDatabase(ctx context.Context, in Input) (*database.Database, error) {
	if in.Database != nil {
		return in.Database.Read(ctx)
	}
	if in.Read.Points {
		return nil, wrongOptions("related tables are no points, so they take no %s", advice.Field("Points"))
	}
	defer e.begin("reading", "rows", 0).end()
	o := stores.ReadOptions{Keys: in.Keys, Tables: e.readOptions(in)}
	if in.Files != nil {
		return stores.ReadFiles(ctx, in.Files, o)
	}
	return stores.Read(ctx, in.Path, o)
}

// Read returns all the rows of an input.
func (e *Engine) Read(ctx context.Context, in Input) (*table.Frame, error) {
	if in.Source != nil {
		return in.Source.Read(ctx)
	}
	if in.Path == "" {
		return nil, wrongOptions("the input names no file")
	}
	if in.isDatabase() {
		return nil, errDatabase(in.name())
	}
	if len(in.Keys) > 0 {
		return nil, wrongOptions("%s is for related tables, and %s is a single one", advice.Field("Keys"), in.name())
	}
	defer e.begin("reading", "rows", 0).end()
	return formats.Read(ctx, in.Path, e.readOptions(in))
}

// readOptions sends the reader's notes to the engine, unless they have a listener.
func (e *Engine) readOptions(in Input) table.ReadOptions {
	if in.Read.Note == nil {
		in.Read.Note = func(text string) { e.note("%v", text) }
		in.Read.Advise = func(text fmt.Stringer) { e.note("%v", text) }
	}
	return in.Read
}

// readLike gives columns the kinds that they have in a schema.
func (e *Engine) readLike(ctx context.Context, in Input, like *table.Schema) (*table.Frame, error) {
	in.Read.Like = like
	return e.Read(ctx, in)
}
