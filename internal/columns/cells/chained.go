package cells

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
)

// A chained table is one step in drawing related tables. Its cells are given exactly or
// not at all, so a row of Given is short: each cell is packed, with its mode above it.

// Give stores what is given about a cell of a chained table, in its row of Given.
// The mode is Exact or Unknown.
func (t *Table) Give(given []float32, column int, mode Mode, v float64) {
	cell := given[column*condition.Packed:][:condition.Packed]
	condition.Pack(cell, v)
	cell[condition.Packed-1] += float32(int(mode) * shown)
}

func (t *Table) chainedConditions(dst []Condition, given []float32) error {
	for j := range dst {
		cell := given[j*condition.Packed:][:condition.Packed]
		v, mode := condition.Unpack(cell), Mode(int32(cell[condition.Packed-1])/shown)
		if mode != Free && mode != Unknown && (mode != Exact || !math.IsNaN(v) && !t.holds(j, v)) {
			return errGiven
		}
		dst[j] = Condition{Mode: mode, Lo: v, Hi: v}
	}
	return nil
}
