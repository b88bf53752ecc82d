// Package marginal holds the law of one column taken alone, in a form that gives
// no subject away: the values that enough subjects share, and a smooth map through
// averages of the others.
package marginal

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Marginal is the law of a column. A cell is a blank, one of the atoms, or one of the rest.
type Marginal struct {
	Blanks int `json:"blanks,omitempty"`
	// Atoms are levels, or numbers that stand out such as a usual 0, in increasing order.
	Atoms  []float64 `json:"atoms,omitempty"`
	Counts []int     `json:"counts,omitempty"`
	Rest   *Curve    `json:"rest,omitempty"`

	Column *table.Column `json:"-"`
	below  []float64     // the number of cells in the atoms before each, and then in all

	centre, spread float64 // the mean of the values, and half their mean distance from it
}

// maxCount keeps sums of counts from a file far from overflow.
const maxCount = 1<<31 - 1

// Bind checks a marginal that came from a file or a message, and readies it for a column.
func (m *Marginal) Bind(c *table.Column) error {
	if m == nil || m.Blanks < 0 || m.Blanks > maxCount || m.Blanks == 0 && len(m.Atoms) == 0 && m.Rest == nil {
		return errors.New("it has no cells")
	}
	if len(m.Atoms) > maxLevelAtoms || !lists.Increasing(m.Atoms) || !countsFit(m.Counts, len(m.Atoms), 1) {
		return errors.New("its frequent values are too many, out of order or miscounted")
	}
	m.Column, m.below = c, make([]float64, len(m.Atoms)+1)
	for k, n := range m.Counts {
		m.below[k+1] = m.below[k] + float64(n)
	}
	if m.Rest != nil {
		if err := m.Rest.bind(c); err != nil {
			return err
		}
	}
	if lo, hi, filled := m.Range(); filled && c.HasLevels() && (lo < 0 || hi >= float64(len(c.Levels))) {
		return errors.New("its values are not its levels")
	}
	m.centre = m.mean(func(v float64) float64 { return v })
	m.spread = cmp.Or(m.mean(func(v float64) float64 { return math.Abs(v/2 - m.centre/2) }), 1)
	return nil
}

// mean returns about the mean of a function over the filled cells.
func (m *Marginal) mean(f func(v float64) float64) (mean float64) {
	for k, v := range m.Atoms {
		mean += float64(f(v) * (float64(m.Counts[k]) / m.Filled()))
	}
	for k := 0; m.Rest != nil && k < len(m.Rest.Values); k++ {
		mean += float64(f(m.Rest.Values[k]) * (float64(m.Rest.Counts[k]+m.Rest.Spread[k]) / m.Filled()))
	}
	return mean
}

// Standardise returns how far v is from the column's mean, in units of its mean distance from that.
func (m *Marginal) Standardise(v float64) float64 { return (v/2 - m.centre/2) / m.spread }

func countsFit(counts []int, length, least int) bool {
	return len(counts) == length && !slices.ContainsFunc(counts, func(n int) bool { return n < least || n > maxCount })
}

// Ordered reports whether cells are numbers or dates, and so can lie in a range.
func (m *Marginal) Ordered() bool { return !m.Column.HasLevels() && m.Column.Kind != table.Identifier }

// Filled returns the number of cells that are not blank.
func (m *Marginal) Filled() float64 {
	if m.Rest == nil {
		return m.below[len(m.Atoms)]
	}
	return m.below[len(m.Atoms)] + m.Rest.Cells()
}

// Range returns the least and the greatest value, if the column has any.
func (m *Marginal) Range() (lo, hi float64, filled bool) {
	lo, hi = math.Inf(1), math.Inf(-1)
	if n := len(m.Atoms); n > 0 {
		lo, hi = m.Atoms[0], m.Atoms[n-1]
	}
	if c := m.Rest; c != nil {
		lo, hi = min(lo, c.Values[0]), max(hi, c.Values[len(c.Values)-1])
	}
	return lo, hi, lo <= hi
}

// Atom returns the place of v among the atoms, or −1 if it is one of the rest. With no
// rest, a value counts as the nearest atom. The column must have values.
func (m *Marginal) Atom(v float64) int {
	if k := int(v); k >= 0 && k < len(m.Atoms) && m.Atoms[k] == v { // as most levels are
		return k
	}
	k := search(m.Atoms, v)
	switch {
	case k < len(m.Atoms) && m.Atoms[k] == v:
		return k
	case m.Rest != nil:
		return -1
	case k == len(m.Atoms) || k > 0 && v-m.Atoms[k-1] < m.Atoms[k]-v:
		return k - 1
	}
	return k
}

// Nearest returns the value nearest to v that the column can produce.
func (m *Marginal) Nearest(v float64) float64 {
	if m.Rest == nil {
		return m.Atoms[m.Atom(v)]
	}
	lo, hi, _ := m.Range()
	return m.Column.Round(min(max(v, lo), hi))
}

// Rank returns the share of the filled cells that lie below v, and half of those at v.
func (m *Marginal) Rank(v float64) float64 {
	k := search(m.Atoms, v)
	cells := m.below[k]
	if k < len(m.Atoms) && m.Atoms[k] == v {
		cells = (cells + m.below[k+1]) / 2
	}
	if m.Rest != nil {
		cells += m.Rest.Middle(v)
	}
	return cells / m.Filled()
}

// HasBetween reports whether the column has any cell from lo to hi.
func (m *Marginal) HasBetween(lo, hi float64) bool {
	if k := search(m.Atoms, lo); k < len(m.Atoms) && m.Atoms[k] <= hi {
		return true
	}
	if m.Rest == nil || lo > hi {
		return false
	}
	from, to := m.Rest.Between(m.Rest.Inside(lo, hi))
	return from < to
}
