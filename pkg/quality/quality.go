// Package quality says how like a reference table another is: column by column,
// pair by pair, and by the rows that it copies.
//
// [Compare] gives the figures. Shape and trend are errors in percent, as the TabSyn
// and TabDiff papers define them and SDMetrics computes them. [Judge] holds the
// rows against what other real rows would score, and gives a verdict.
package quality

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Figures compare a sample B with a reference A. Pairs of values are A's, then B's.
type Figures struct {
	Points bool   `json:"points"` // one side is a cloud of points, whose units are kept in distances
	Sizes  [2]int `json:"rows"`

	Shape  float64 `json:"shape"`  // the mean error of Columns
	Trend  float64 `json:"trend"`  // the mean error of Pairs; 0 if there are none
	Copies float64 `json:"copies"` // the share of B's rows that equal a row of A

	Columns []Column `json:"columns"` // all but identifiers
	Pairs   []Pair   `json:"pairs"`
	// SomePairs says that there were too many pairs, and Pairs is a random choice.
	SomePairs bool `json:"some_pairs"`

	scope    Scope
	matched  []*column
	hashes   [2][]uint64 // of each row
	censuses [2]func() *privacy.Table
}

// At returns a cell of Columns[j], in A for side 0 and in B for side 1: a number,
// NaN for a blank among numbers, or an index into the column's Levels.
func (f *Figures) At(side, row, j int) float64 { return f.matched[j].at(side, row) }

// A Column compares the values of one column.
type Column struct {
	Name string `json:"name"`
	// Shape is the Kolmogorov–Smirnov distance between the numbers, or the total
	// variation between the levels, a blank being one, in percent.
	Shape  float64    `json:"shape"`
	Range  Range      `json:"range,omitzero"` // of Shape; set by Judge
	Blanks [2]float64 `json:"blanks"`         // shares of the rows

	// Of the numbers that are not blank:
	Mean, Deviation [2]float64 `json:"-"`

	// A category has its Levels, the commonest in A
	// first; numbers have equal bins from Low to High, and tails in the end bins.
	// They may give a subject away: draw from [Figures.Histogram].
	Kind      table.Kind   `json:"kind"`
	Levels    []string     `json:"-"`
	Low, High float64      `json:"-"`
	Shares    [2][]float64 `json:"-"` // of the rows, for each level or bin
}

// A Pair compares how two columns vary together.
type Pair struct {
	Columns [2]int `json:"columns"` // indices into Figures.Columns
	// Trend is half the gap between the correlations of two numeric columns, or
	// else the total variation between the contingency tables, in percent.
	Trend float64 `json:"trend"`
	Range Range   `json:"range,omitzero"` // of Trend; set by Judge
}

// Compare measures b against the reference a. Columns are matched by name, or
// by position where a file has no names. Identifiers are left out. The seed
// picks the pairs of a wide table.
func Compare(ctx context.Context, a, b *table.Frame, seed uint64) (*Figures, error) {
	return Scope{}.Compare(ctx, a, b, seed)
}

// Compare is [Compare] within a scope, which [Judge] then keeps to.
func (scope Scope) Compare(ctx context.Context, a, b *table.Frame, seed uint64) (*Figures, error) {
	columns, err := scope.match(a, b)
	if err != nil {
		return nil, err
	}
	r := &Figures{Points: a.Schema.IsPoints() || b.Schema.IsPoints(), Sizes: [2]int{a.Rows, b.Rows}, Pairs: []Pair{}, matched: columns, scope: scope}
	random := rand.New(rand.NewPCG(seed, 1))
	r.censuses = [2]func() *privacy.Table{scope.census(0, a), scope.census(1, b)}
	parallel.Each(len(columns), func(j int) {
		if ctx.Err() == nil {
			columns[j].describe()
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, c := range columns {
		r.Columns = append(r.Columns, c.Column)
		r.Shape += c.Shape / float64(len(columns))
	}

	var pairs []Pair
	pairs, r.SomePairs = choosePairs(len(columns), a.Rows+b.Rows, random)
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return !scope.spans(p.Columns[0], p.Columns[1]) })
	fillTrends(ctx, columns, pairs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.Pairs = append(r.Pairs, slices.DeleteFunc(pairs, func(p Pair) bool { return math.IsNaN(p.Trend) })...)
	for _, p := range r.Pairs {
		r.Trend += p.Trend / float64(len(r.Pairs))
	}
	r.hashes = hashRows(columns)
	if r.Copies = copies(r.hashes); scope.Learnt != nil {
		r.Copies = scope.Learnt.Copies
	}
	return r, nil
}
