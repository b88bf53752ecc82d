package sqldb

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Types are those of a destination.
type Types interface {
	// Accept returns the type of a column of the same dialect, if the destination has it too.
	Accept(c *database.Column) (sql string, ok bool, err error)
	// OfClass returns the type for a column's class and length.
	OfClass(c *database.Column) string
}

// Spell gives a type to each column that is to be created, and a field to each that is written.
func (p *Plan) Spell(schemas []*table.Schema, types Types) error {
	if len(schemas) != len(p.Targets) {
		return errors.New("the schemas are not those of the catalog's tables")
	}
	for i, t := range p.Targets {
		if schemas[i] != nil && len(schemas[i].Columns) != len(t.Columns) {
			return errors.New("the schemas are not those of the catalog's tables")
		}
		for j := 0; j < len(t.Columns) && t.Existing == nil; j++ {
			var cells *table.Column
			if schemas[i] != nil {
				cells = &schemas[i].Columns[j]
			}
			if err := p.declare(t, &t.Columns[j], cells, types); err != nil {
				return err
			}
		}
	}
	if p.Source.Dialect != p.Dialect {
		p.followParents()
	}
	for i, t := range p.Targets {
		for j := 0; j < len(t.Columns) && schemas[i] != nil; j++ {
			if t.Columns[j].Generated == "" {
				t.Fields = append(t.Fields, p.newField(t, j, schemas[i].Columns[j]))
			}
		}
	}
	return nil
}

// declare turns a column of the source into one of the destination.
func (p *Plan) declare(t *Target, c *database.Column, cells *table.Column, types Types) error {
	if p.Source.Dialect == p.Dialect {
		sql, ok, err := types.Accept(c)
		if ok || err != nil {
			c.Type, c.Generated = sql, p.expression(t, c.Generated, "the formula of column "+sqltext.Quote(c.Name))
			return err
		}
	}
	c.Class, c.Generated, c.Collation = p.classOf(c, cells), "", ""
	if c.Class != database.Text {
		c.Length = 0
	}
	c.Type = types.OfClass(c)
	return nil
}

// followParents gives the columns of a foreign key the types of those that they name.
func (p *Plan) followParents() {
	for changed, round := true, 0; changed && round <= len(p.Targets); round++ { // a key may name another foreign key
		changed = false
		for _, t := range p.Targets {
			for _, fk := range t.Source.ForeignKeys {
				for k := 0; k < min(len(fk.Columns), len(fk.ParentColumns)) && t.Existing == nil; k++ {
					child, parent := &t.Columns[fk.Columns[k]], p.Targets[fk.Parent].Columns[fk.ParentColumns[k]]
					sql, ok := sqltext.Type(parent.Type, p.Dialect)
					if ok && child.Class != parent.Class {
						child.Type, child.Class, changed = sql, parent.Class, true
					}
				}
			}
		}
	}
}

// classOf returns the class that suits a column's cells. SQLite holds any value under
// any type and a file has no types, so there the cells decide.
func (p *Plan) classOf(c *database.Column, cells *table.Column) database.Class {
	declared := cmp.Or(c.Class, database.Text)
	switch {
	case declared == database.Other:
		return database.Text
	case cells == nil, p.Source.Dialect == sqltext.Postgres, c.Filler != nil, declared == database.Bytes:
		return declared
	case cells.HasLevels() && len(cells.Levels) == 0: // all are blank
		return declared
	case cells.Kind == table.Date:
		return classOfDates(cells)
	case c.Class == database.Text:
		return database.Text
	case cells.Kind == table.Duration:
		return database.Interval
	case cells.Kind == table.Integer && slices.Contains([]database.Class{database.Boolean, database.Decimal, database.Float}, declared):
		return declared
	case cells.Kind == table.Integer, cells.Numeric:
		return database.Integer
	case cells.Kind == table.Real && (cells.Decimals == table.AllDecimals || declared == database.Float):
		return database.Float
	case cells.Kind == table.Real:
		return database.Decimal
	case cells.IsTruth():
		return database.Boolean
	}
	return database.Text
}

func classOfDates(c *table.Column) database.Class {
	hasDay, hasClock := strings.Contains(c.Layout, "06"), strings.Contains(c.Layout, "04")
	hasZone := strings.Contains(c.Layout, "07") || strings.HasSuffix(c.Layout, "UTC") || strings.HasSuffix(c.Layout, "GMT")
	switch {
	case !hasDay:
		return database.Time
	case !hasClock:
		return database.Date
	case hasZone:
		return database.Instant
	}
	return database.Timestamp
}
