package rules

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A comparison says that a column tells which of two quantities is greater, as "late" does of two dates.
type comparison struct {
	A      int `json:"a"`
	B      int `json:"b"`
	Column int `json:"column"`
	// Cells has the column's cell where A is less than B, equal to it, and greater.
	Cells [3]float64 `json:"cells"`
	// NoTies says that A never equals B, and Cells[1] means nothing.
	NoTies bool `json:"no_ties,omitempty"`

	columns []table.Column
}

func (c *comparison) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, hasValues, c.names()...), checkColumns(columns, isQuantity, c.A, c.B)); err != nil {
		return err
	}
	c.columns = columns
	if slices.ContainsFunc(c.Cells[:], func(v float64) bool { return !isCell(&columns[c.Column], v) }) {
		return errors.New("it has a cell that its column lacks")
	}
	return nil
}

func (c *comparison) names() []int         { return []int{c.A, c.B, c.Column} }
func (c *comparison) precedence() [][2]int { return before([]int{c.A, c.B}, c.Column) }

func (c *comparison) sentence() string {
	names := spellNames(c.columns, c.names())
	return names[2] + " tells which of " + names[0] + " and " + names[1] + " is greater"
}

func (c *comparison) decide(row []float64) float64 {
	if isBlank(row[c.A]) || isBlank(row[c.B]) {
		return math.NaN()
	}
	return c.Cells[1+cmp.Compare(row[c.A], row[c.B])]
}

func (c *comparison) judge(row []float64) verdict {
	if c.NoTies && row[c.A] == row[c.B] && !isBlank(row[c.Column]) {
		return broken
	}
	return judgeDecided(c, row, c.Column)
}

// narrow keeps the outcomes that all three domains allow.
func (c *comparison) narrow(r *Row) bool {
	a, b, d := &r.domains[c.A], &r.domains[c.B], &r.domains[c.Column]
	less := a.Lo < b.Hi && d.Allows(c.Cells[0])
	equal := a.Lo <= b.Hi && b.Lo <= a.Hi && d.Allows(c.Cells[1]) && !c.NoTies
	more := a.Hi > b.Lo && d.Allows(c.Cells[2])
	cells := make([]float64, 0, 3)
	for k, possible := range [3]bool{less, equal, more} {
		if possible {
			cells = append(cells, c.Cells[k])
		}
	}
	upwards := span{0, math.Inf(1)}
	return len(cells) > 0 && r.keepAmong(c.Column, cells) &&
		(more || (&order{Low: c.A, High: c.B, Strict: !equal, gap: upwards}).narrow(r)) &&
		(less || (&order{Low: c.B, High: c.A, Strict: !equal, gap: upwards}).narrow(r))
}
