// Package files reads and writes related tables as files: those of a folder, the sheets
// of a workbook, or files in memory. Files declare no keys: package keys infers them.
package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// A File holds one table, in any format that Ebb reads.
type File struct {
	Table   string // its name
	Path    string
	Sheet   string // of a workbook
	Content []byte // if not nil, is read in place of Path
}

// Read returns the tables of some files, with no keys. In the options, Types, Drop and
// Public name TABLE.COLUMN, and the last two also a whole table.
func Read(ctx context.Context, all []File, o table.ReadOptions) (*database.Database, error) {
	options, err := split(all, o)
	if err != nil {
		return nil, err
	}
	d := &database.Database{Catalog: &database.Catalog{}}
	for i, f := range all {
		if slices.Contains(o.Drop, f.Table) {
			continue
		}
		if d.Index(f.Table) >= 0 {
			return nil, fmt.Errorf("two files hold a table named %q: rename one", f.Table)
		}
		rows, names, err := database.ReadRows(f.Table, options[i], func(o table.ReadOptions) (*table.Frame, error) { return f.read(ctx, o) })
		if err != nil {
			return nil, f.explain(err)
		}
		described := database.Table{Name: f.Table, Inferred: true}
		for _, name := range names {
			described.Columns = append(described.Columns, database.Column{Name: name})
		}
		d.Tables, d.Rows = append(d.Tables, described), append(d.Rows, rows)
	}
	if len(d.Tables) == 0 {
		return nil, advice.Mark(table.ErrEmpty, errors.New("there is no table"))
	}
	return d, nil
}

func (f File) read(ctx context.Context, o table.ReadOptions) (*table.Frame, error) {
	if o.Sheet, o.Content = f.Sheet, nil; f.Content != nil {
		o.Content = bytes.NewReader(f.Content)
	}
	return formats.Read(ctx, cmp.Or(f.Path, f.Table), o)
}

func (f File) explain(err error) error {
	if errors.Is(err, context.Canceled) || f.Path == "" {
		return err
	}
	return advice.Errorf("table %q: %w; to leave the table out, say %s", f.Table, err, advice.Set("Drop", fmt.Sprintf("%q", f.Table)))
}

// split returns the options of each file.
func split(all []File, o table.ReadOptions) ([]table.ReadOptions, error) {
	options := make([]table.ReadOptions, len(all))
	for i := range options {
		options[i] = o
		options[i].Types, options[i].Drop, options[i].Public, options[i].Like = map[string]table.Kind{}, nil, nil, database.Like(o.Like, all[i].Table)
	}
	var err error
	each := func(option string, names []string, set func(o *table.ReadOptions, name, column string)) {
		for _, name := range names {
			if i, column := find(all, name); i >= 0 {
				set(&options[i], name, column)
			} else if option == "Types" || !slices.ContainsFunc(all, func(f File) bool { return f.Table == name }) {
				err = advice.Mark(table.ErrUnknownColumn, advice.Errorf("%s: %q is not TABLE.COLUMN for any table", advice.Field(option), wording.Clip(name)))
			}
		}
	}
	each("Types", slices.Sorted(maps.Keys(o.Types)), func(of *table.ReadOptions, name, column string) { of.Types[column] = o.Types[name] })
	each("Drop", o.Drop, func(of *table.ReadOptions, _, column string) { of.Drop = append(of.Drop, column) })
	each("Public", o.Public, func(of *table.ReadOptions, _, column string) { of.Public = append(of.Public, column) })
	return options, err
}

// find reads TABLE.COLUMN. Of the tables that fit, it takes the one with the longest name.
func find(all []File, name string) (found int, column string) {
	found = -1
	for i, f := range all {
		if f.Table == name {
			return -1, ""
		} else if rest, ok := strings.CutPrefix(name, f.Table+"."); ok && (found < 0 || len(rest) < len(column)) {
			found, column = i, rest
		}
	}
	return found, column
}
