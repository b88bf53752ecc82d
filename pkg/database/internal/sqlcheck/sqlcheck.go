// Package sqlcheck works out simple CHECK constraints, as SQLite and PostgreSQL would.
package sqlcheck

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Storage is what a column's type makes of its cells.
type Storage int

// The ways to store a cell.
const (
	AsNumber Storage = iota // or as a time, or else as text
	AsIs
	AsText
	AsInteger
	AsFloat
	AsTruth
	AsDay
	Opaque // only whether it is NULL is known
)

// A Column is what a check needs to know of one.
type Column struct {
	Name      string
	Storage   Storage
	Collation string
	NotNull   bool     // so a blank is stored as its text
	Order     []string // of an enum's values
}

// A Check is a condition on the cells of one row. It is safe for concurrent use.
type Check struct {
	root    node
	columns []int
}

// Parse reads a check on some columns.
func Parse(sql, dialect string, columns []Column) (*Check, error) {
	const mostTokens = 10_000
	tokens, err := sqltext.Split(sql, dialect)
	if err != nil {
		return nil, err
	} else if len(tokens) > mostTokens {
		return nil, errors.New("it is too long")
	}
	p := &parser{tokens: tokens, postgres: dialect == sqltext.Postgres, columns: columns}
	root := p.expression(0)
	if len(p.tokens) > 0 {
		p.unexpected()
	}
	if p.err != nil {
		return nil, p.err
	}
	slices.Sort(p.used)
	return &Check{root, slices.Compact(p.used)}, nil
}

// Columns returns the places of the columns that the check names, rising.
func (c *Check) Columns() []int { return c.columns }

// Holds reports whether the database would take a row, whose cells are those of a
// schema with the table's columns. As in SQL, a check that comes out NULL holds.
func (c *Check) Holds(schema *table.Schema, row []float64) bool {
	e := evaluations.Get().(*evaluation)
	*e = evaluation{schema: schema, row: row, text: e.text[:0]}
	v := c.root.eval(e)
	holds := !e.failed && (v.kind == null || e.isTrue(v))
	evaluations.Put(e)
	return holds
}

// An evaluation is the work on one row.
type evaluation struct {
	schema *table.Schema
	row    []float64
	text   []byte // of every value that is one
	failed bool   // the database would report an error
}

var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

// cell returns the value of column j.
func (e *evaluation) cell(j int, declared *Column, postgres bool) value {
	c, v, storage := &e.schema.Columns[j], e.row[j], declared.Storage
	switch {
	case math.IsNaN(v) && declared.NotNull && (storage == AsText || !postgres):
		return e.literal(c.Blank)
	case math.IsNaN(v):
		return value{}
	case storage == AsText:
	case (c.Kind == table.Integer || c.Kind == table.Real) && (postgres || c.Prefix+c.Suffix == ""):
		if storage == AsIs && c.Kind == table.Real {
			return realOf(v)
		}
		return stored(v, storage, postgres)
	case postgres && c.Kind == table.Date && storage == AsDay:
		return value{kind: day, number: v}
	case postgres && (c.Kind == table.Date || c.Kind == table.Duration):
		return value{kind: seconds, number: v}
	case postgres && storage == AsTruth && c.HasLevels():
		return truth(isYes(c.Levels[int(v)]))
	}
	start := len(e.text)
	e.text = c.AppendCell(e.text, v)
	spelled := e.since(start)
	if storage == AsText || storage == AsIs && !c.Numeric && c.Kind != table.Boolean {
		return spelled
	}
	if n, ok := e.numeric(spelled); ok {
		return stored(n.number, storage, postgres)
	}
	return spelled
}

// stored returns a number as a column holds it.
func stored(v float64, storage Storage, postgres bool) value {
	if storage == AsFloat || v != math.Trunc(v) && !postgres {
		return realOf(v)
	} else if postgres && storage != AsInteger && storage != AsTruth {
		return value{kind: decimal, number: v}
	}
	return integerOf(math.Round(v))
}

func isYes(text string) bool {
	return text != "" && strings.IndexByte("tTyY1", text[0]) >= 0 || strings.EqualFold(text, "on")
}

// parseNumber reads a literal.
func parseNumber(text string, postgres bool) (value, bool) {
	base := 10
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return integerOf(float64(n)), true
	}
	v, err := strconv.ParseFloat(text, 64)
	if postgres {
		return value{kind: decimal, number: v}, err == nil
	}
	return realOf(v), err == nil
}
