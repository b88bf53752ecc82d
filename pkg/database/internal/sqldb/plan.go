package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Plan says where the tables of a catalog go in a destination.
type Plan struct {
	Source  *database.Catalog
	Dialect string    // of the destination
	Targets []*Target // for each table of the source
	WriteOptions
}

// A Target is the table that the rows of one table go to.
type Target struct {
	Source   *database.Table
	Existing *database.Table // nil if the table is to be created
	SQL      string          // its name
	// Columns are as the destination has them, in the source's order.
	Columns []database.Column
	Fields  []Field // the columns that are written
	Held    database.Held
}

// NewPlan matches the tables of a catalog with those that a destination has. It
// refuses a table that cannot take the rows, and one with rows unless appending.
func NewPlan(ctx context.Context, conn Conn, source, destination *database.Catalog, o WriteOptions) (*Plan, error) {
	if err := source.Validate(); err != nil {
		return nil, err
	}
	p := &Plan{Source: source, Dialect: destination.Dialect, WriteOptions: o}
	for i := range source.Tables {
		t := &Target{Source: &source.Tables[i], Columns: slices.Clone(source.Tables[i].Columns)}
		p.Targets, t.SQL = append(p.Targets, t), Name(t.Source, p.Dialect)
		k := match(t.Source.Name, destination.Tables, source.Tables, func(t database.Table) string { return t.Name })
		if k < 0 {
			continue
		}
		t.Existing = &destination.Tables[k]
		t.SQL = Name(t.Existing, p.Dialect)
		if err := t.matchColumns(); err != nil {
			return nil, err
		}
		if o.Append {
			continue
		}
		switch row, err := Value(ctx, conn, "SELECT 1 FROM "+t.SQL+" LIMIT 1"); {
		case err != nil:
			return nil, err
		case row != "":
			return nil, t.hasRows()
		}
	}
	return p, nil
}

func (t *Target) hasRows() error {
	return advice.Mark(database.ErrHasRows, advice.Errorf("table %q has rows: empty it, or say %s to add to them", t.Existing.Name, advice.Field("Append")))
}

// match finds a name among others: as it is, or else but for case and underscores.
// The second way passes over the names that one of its siblings has.
func match[T any](name string, among, siblings []T, nameOf func(T) string) int {
	index := func(items []T, name string) int {
		return slices.IndexFunc(items, func(item T) bool { return nameOf(item) == name })
	}
	if k := index(among, name); k >= 0 {
		return k
	}
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	return slices.IndexFunc(among, func(item T) bool { return plain(nameOf(item)) == plain(name) && index(siblings, nameOf(item)) < 0 })
}

func (t *Target) matchColumns() error {
	filled := make([]bool, len(t.Existing.Columns))
	for j, c := range t.Source.Columns {
		k := match(c.Name, t.Existing.Columns, t.Source.Columns, func(c database.Column) string { return c.Name })
		if k < 0 || filled[k] {
			return advice.Mark(table.ErrUnknownColumn, advice.Errorf("table %q has no column %q: add it, or train with %s",
				t.Existing.Name, c.Name, advice.Set("Drop", strconv.Quote(t.Source.Name+"."+c.Name))))
		}
		t.Columns[j], filled[k] = t.Existing.Columns[k], true
	}
	for k, c := range t.Existing.Columns {
		if !filled[k] && c.NotNull && !c.Serial && c.Default == "" && c.Generated == "" {
			return fmt.Errorf("column %q of table %q needs a value, and the source has no such column: give it a default", c.Name, t.Existing.Name)
		}
	}
	return nil
}
