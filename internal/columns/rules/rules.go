// Package rules finds what holds in every row of a table, and keeps it in new
// rows by restricting what the next cell may be.
//
// Cells are those of a [table.Frame]: a float64 each, NaN for a blank. Columns are
// numbered as in the schema, and the set's hidden columns follow them.
package rules

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Options are those of [Find].
type Options struct {
	Add  []string // rules that the user states, such as "a <= b"
	Drop []string // rules not to keep
}

// A Set is the rules of one table. It is stored as JSON. Nothing changes it once it is bound.
type Set struct{}

// Find returns the rules of a table, bound to its schema.
func Find(ctx context.Context, t *privacy.Table, o Options) (*Set, error) { return &Set{}, nil }

// Bind checks a set that came from a file or a message against its schema, and readies it.
func (s *Set) Bind(schema *table.Schema) error { return nil }

// Sentences states each rule in plain words.
func (s *Set) Sentences() []string { return nil }

// Hidden describes columns that a model learns and draws like any other, and that no
// output has: the weekday or hour of a date, or whether a near rule holds in the row.
func (s *Set) Hidden() []table.Column { return nil }

// HiddenCell returns the cell of hidden column k, counted from 0, for a row of the
// table's own cells. It is NaN if that cannot be told.
func (s *Set) HiddenCell(k int, row []float64) float64 { return 0 }

// Precedence lists pairs of columns of which the first is best drawn before the second.
// They form no cycle. Rules hold in any order; this one needs the fewest second draws.
func (s *Set) Precedence() [][2]int { return nil }

// Binds reports whether any rule names a column. A [Row] need not be told of the others.
func (s *Set) Binds(column int) bool { return false }
