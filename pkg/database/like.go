package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Schema returns the columns of all tables, named TABLE.COLUMN, for reading another database like
// this one. It leaves out those that only name rows, whose kind may change with their number.
func (d *Database) Schema() *table.Schema {
	s := &table.Schema{}
	for t, rows := range d.Rows {
		for j := 0; rows.Frame != nil && j < len(rows.Hashes); j++ {
			if c := rows.Frame.Schema.Columns[j]; !d.Tables[t].NamesRows(j) || c.Kind == table.Identifier && !c.Numeric {
				c.Name = d.Tables[t].Spell([]int{j})
				s.Columns = append(s.Columns, c)
			}
		}
	}
	return s
}

// Like returns the columns of one table in a [Database.Schema], which may be nil.
func Like(all *table.Schema, name string) *table.Schema {
	if all == nil {
		return nil
	}
	s := &table.Schema{}
	for _, c := range all.Columns {
		if column, ok := strings.CutPrefix(c.Name, name+"."); ok {
			c.Name = column
			s.Columns = append(s.Columns, c)
		}
	}
	return s
}

// SchemaOr returns s or, if that is nil, a schema for the table without rows.
func (t *Table) SchemaOr(s *table.Schema) *table.Schema {
	if s == nil {
		s = &table.Schema{}
		for _, c := range t.Columns {
			s.Columns = append(s.Columns, table.Column{Name: c.Name, Kind: table.Category})
		}
	}
	return s
}

// NamesRows reports whether column j is the whole primary key, or part of a foreign one.
func (t *Table) NamesRows(j int) bool {
	return slices.Equal(t.PrimaryKey, []int{j}) || t.Refers(j)
}

// As returns the tables and columns that another database has, in its order and linked by its keys.
// A table that is empty there may be missing here, as a sheet without rows is.
func (d *Database) As(other *Database) (*Database, error) {
	as := &Database{Catalog: other.Catalog}
	for i, wanted := range other.Tables {
		t := d.findTable(wanted.Name)
		if t < 0 && other.Rows[i].Len == 0 {
			as.Rows = append(as.Rows, &Rows{Hashes: make([][]uint64, len(wanted.Columns))})
			continue
		} else if t < 0 {
			return nil, fmt.Errorf("it has no table %q", wanted.Name)
		}
		have := d.Rows[t]
		rows, places := &Rows{Len: have.Len}, make([]int, len(wanted.Columns))
		for j, column := range wanted.Columns {
			if places[j] = findName(d.Tables[t].Columns, func(c Column) string { return c.Name }, column.Name); places[j] < 0 {
				return nil, fmt.Errorf("its table %q has no column %q", wanted.Name, column.Name)
			}
			rows.Hashes = append(rows.Hashes, have.Hashes[places[j]])
		}
		if have.Frame != nil {
			rows.Frame = have.Frame.Select(places)
		}
		if have.Verbatim != nil {
			rows.Verbatim = have.Verbatim.Select(places)
		}
		as.Rows = append(as.Rows, rows)
	}
	as.Link(nil)
	return as, nil
}
