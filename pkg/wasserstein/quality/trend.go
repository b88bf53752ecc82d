package quality

import (
	"math"
	"math/rand/v2"
)

const (
	maxPairs     = 20_000
	maxPairCells = 500_000_000 // pairs times rows
	trendBins    = 10
)

// choosePairs returns every pair of columns, or a random choice if that is too much work.
func choosePairs(columns, rows int, random *rand.Rand) (pairs []Pair, some bool) {
	limit := min(max(maxPairCells/rows, 250), maxPairs)
	if columns*(columns-1)/2 <= limit {
		for j := range columns {
			for k := j + 1; k < columns; k++ {
				pairs = append(pairs, Pair{Columns: [2]int{j, k}})
			}
		}
		return pairs, false
	}
	for taken := map[[2]int]bool{}; len(pairs) < limit; {
		if p := [2]int{random.IntN(columns), random.IntN(columns)}; p[0] < p[1] && !taken[p] {
			taken[p], pairs = true, append(pairs, Pair{Columns: p})
		}
	}
	return pairs, true
}

// trend returns the error of a pair from 0 to 1, or NaN if a correlation is undefined.
func trend(c, d *column) float64 {
	if !c.isCategory() && !d.isCategory() {
		return math.Abs(correlation(c, d, 0)-correlation(c, d, 1)) / 2
	}
	// Each row of A adds to its cell and each row of B takes from it, in whole
	// numbers. Cells are held densely unless most would be empty.
	weights, cells := [2]int64{int64(c.rows(1)), -int64(c.rows(0))}, c.classes()*d.classes()
	var dense []int64
	sparse := map[int]int64{}
	if cells <= c.rows(0)+c.rows(1) {
		dense = make([]int64, cells)
	}
	for side, weight := range weights {
		for i := range c.rows(side) {
			if cell := c.class(side, i)*d.classes() + d.class(side, i); dense != nil {
				dense[cell] += weight
			} else {
				sparse[cell] += weight
			}
		}
	}
	var excess int64
	for _, w := range dense {
		excess += max(w, 0)
	}
	for _, w := range sparse {
		excess += max(w, 0)
	}
	return float64(excess) / float64(c.rows(0)) / float64(c.rows(1))
}

// correlation is Pearson's, over the rows where neither cell is blank.
func correlation(c, d *column, side int) float64 {
	var n, x, y, xx, yy, xy float64
	scaleC, scaleD := 1/c.deviation[side], 1/d.deviation[side]
	for i := range c.rows(side) {
		u, v := (c.at(side, i)-c.mean[side])*scaleC, (d.at(side, i)-d.mean[side])*scaleD
		if !math.IsNaN(u + v) {
			n, x, y, xx, yy, xy = n+1, x+u, y+v, xx+u*u, yy+v*v, xy+u*v
		}
	}
	spreadC, spreadD := xx-x*x/n, yy-y*y/n
	if !(spreadC > 1e-12*xx && spreadD > 1e-12*yy) {
		return math.NaN()
	}
	return (xy - x*y/n) / math.Sqrt(spreadC*spreadD)
}

func (c *column) classes() int {
	if c.isCategory() {
		return len(c.Levels)
	}
	return trendBins + 1
}

// class returns a cell's level, or its bin as SDMetrics has them: ten over each
// table's own range, and one more for its maximum and its blanks.
func (c *column) class(side, row int) int {
	v, low, high := c.at(side, row), c.low[side], c.high[side]
	switch {
	case c.isCategory():
		return int(v)
	case low == high && v == low:
		return trendBins / 2
	case !(v < high):
		return trendBins
	}
	step := (high - low) / trendBins
	bin := min(max(int((v-low)/step+0.5), 0), trendBins) // the nearest edge
	if bin == trendBins || bin > 0 && v < float64(float64(bin)*step)+low {
		bin--
	}
	return bin
}
