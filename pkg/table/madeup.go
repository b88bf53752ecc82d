package table

import (
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/internal/madeup"
)

// A Look says what the made-up values of an identifier look like. It holds
// nothing that fewer than five different real values share.
type Look = madeup.Look

// IsStyle reports whether k is a style of made-up value, such as "email". As one of
// [ReadOptions].Types, it asks for an identifier of that style.
func (k Kind) IsStyle() bool { return slices.Contains(madeup.Styles, madeup.Style(k)) }

// AsIdentifier returns the column as an identifier whose made-up values look like
// the real ones. Values are the texts of its distinct cells, or an even sample of
// them, and distinct is about how many there are in all. A style that the column's
// Look already has is kept.
func (c *Column) AsIdentifier(values []string, distinct int) Column {
	numeric := c.Numeric || c.Kind == Integer
	look := madeup.Describe(madeup.Real{Name: c.Name, Values: values, Distinct: distinct, Numeric: numeric}, c.Look.Style)
	return Column{Name: c.Name, Kind: Identifier, Blank: c.Blank, Numeric: numeric && look.IsNumber(), Look: look}
}

// MadeUp returns the function that gives each new row its cell in a column of
// identifiers. Different rows get different cells, and the columns that name one
// person agree. The function is safe for concurrent use.
func (s *Schema) MadeUp(column int, seed uint64) func(row uint64) float64 {
	columns := make([]madeup.Column, len(s.Columns))
	for j, c := range s.Columns {
		columns[j] = madeup.Column{Name: c.Name, Look: c.Look}
	}
	return madeup.Cells(columns, column, seed)
}

// Within returns an identifier whose made-up values have at most so many characters, or any
// number if length is 0. If it is unique, the first [Column.Distinct] rows get different values.
func (c *Column) Within(length int, unique bool) Column {
	within := *c
	if c.Kind == Identifier {
		within.Look = c.Look.Within(length, unique, c.Numeric)
		within.Numeric = c.Numeric && (within.Look == c.Look || within.Look.IsNumber())
	}
	return within
}

// Distinct returns how many rows [Schema.MadeUp] gives different values of an identifier.
// For a style that repeats, it is the most values that there are.
func (c *Column) Distinct() uint64 { return c.Look.Distinct() }

func (c *Column) validateLook() error {
	switch {
	case c.Look == Look{}:
		return nil
	case c.Kind != Identifier:
		return errors.New("only an identifier has made-up values")
	case c.Numeric && !c.Look.IsNumber():
		return errors.New("its made-up values are not whole numbers")
	}
	return c.Look.Validate()
}
