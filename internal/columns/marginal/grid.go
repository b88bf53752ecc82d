package marginal

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// multiples returns the grids to try, in steps of the column, from the finest.
func multiples(c *table.Column) (all []int64) {
	if c.Kind == table.Date || c.Kind == table.Duration {
		for _, seconds := range []float64{1, 60, 300, 600, 900, 1800, 3600, 86400} {
			if m := seconds / c.Step(); m > 1.5 {
				all = append(all, int64(math.Round(m)))
			}
		}
		return all
	}
	all = []int64{2, 5}
	for m := int64(10); m < 1e13; m *= 10 {
		all = append(all, m, 2*m, m*5/2, 5*m)
	}
	return all
}

// remainder returns what is left of v, in steps of the column, over a multiple of m of them.
func (c *Curve) remainder(v float64, m int64) int64 {
	n := int64(min(max(math.Round(v/c.column.Step()), -1<<62), 1<<62))
	return (n%m + m) % m
}

// fitGrid finds the coarsest grid that all but a few stray cells keep to. The cells are sorted.
func (c *Curve) fitGrid(cells []Cell) {
	const leastValues = 12 // fewer may keep to a grid by chance
	unit := c.column.Step()
	var values []float64
	for i, cell := range cells {
		if i == 0 || cell.Value != cells[i-1].Value {
			values = append(values, cell.Value)
		}
	}
	if unit == 0 || len(values) < leastValues {
		return
	}
	for _, m := range multiples(c.column) {
		for _, offset := range []int64{0, c.remainder(values[len(values)/2], m)} {
			strays, strayValues := 0, 0
			for i := 0; i < len(cells) && strays <= len(cells)/100; i++ {
				if c.remainder(cells[i].Value, m) != offset {
					strays++
					if i == 0 || cells[i].Value != cells[i-1].Value {
						strayValues++
					}
				}
			}
			// A column that is nearly all one value does not keep to a grid for that.
			if strays <= len(cells)/100 && 4*strayValues <= len(values) {
				c.Step, c.Offset = float64(m)*unit, float64(offset)*unit
				break
			}
		}
	}
}

// fitRoundness finds a coarser grid that the values that are not shared favour, as
// salaries favour whole thousands.
func (c *Curve) fitRoundness(ties []tie, subjects Subjects) {
	unit, best := c.column.Step(), 8.0 // the least log likelihood that is no chance
	if unit == 0 || c.Offset != 0 {
		return
	}
	for _, m := range multiples(c.column) {
		chance, round := c.Step/(float64(m)*unit), 0.0
		subjects.Reset()
		for k := range ties {
			if c.remainder(ties[k].value, m) == 0 {
				round++
				ties[k].countIn(subjects)
			}
		}
		share := min(round/float64(len(ties)), 0.999)
		if !subjects.Enough() || chance >= share {
			continue
		}
		gain := float64(round*portable.Log(share/chance)) + float64((float64(len(ties))-round)*portable.Log((1-share)/(1-chance)))
		if gain > best {
			best, c.Coarse, c.Roundness = gain, float64(m)*unit, math.Round(1000*(share-chance)/(1-chance))/1000
		}
	}
}
