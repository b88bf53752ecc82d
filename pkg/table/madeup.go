package table

import "github.com/ebb-sampler/ebb/internal/madeup"

// A Look says what the made-up values of an identifier look like. It holds
// nothing that fewer than five different real values share.
type Look = madeup.Look

// AsIdentifier returns the column as an identifier whose made-up values look like
// the real ones. Values are the texts of its distinct cells, or an even sample of
// them, and distinct is about how many there are in all.
func (c *Column) AsIdentifier(values []string, distinct int) Column {
	return Column{
		Name: c.Name, Kind: Identifier, Blank: c.Blank, Numeric: c.Numeric || c.Kind == Integer,
		Look: madeup.Describe(c.Name, values, distinct),
	}
}

// MadeUp returns the function that gives each new row its cell in a column of
// identifiers. Different rows get different cells. The function is safe for
// concurrent use.
func (s *Schema) MadeUp(column int, seed uint64) func(row uint64) float64 {
	return func(row uint64) float64 { return float64(row) }
}
