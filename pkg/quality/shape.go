package quality

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const histogramBins = 32

// describe fills in all that is said of the column by itself.
func (c *column) describe() {
	if c.isCategory() {
		c.describeLevels()
	} else {
		c.describeNumbers()
	}
}

// describeLevels also renumbers the levels, the commonest in A first.
func (c *column) describeLevels() {
	var shares [2][]float64
	for side := range shares {
		shares[side] = make([]float64, len(c.Levels))
		for i := range c.rows(side) {
			shares[side][int(c.at(side, i))]++
		}
		floats.Scale(1/float64(c.rows(side)), shares[side])
		c.Blanks[side] = shares[side][0]
	}
	c.Shape = 100 * floats.Distance(shares[0], shares[1], 1) / 2

	var order []int
	for l := range c.Levels {
		if shares[0][l]+shares[1][l] > 0 {
			order = append(order, l)
		}
	}
	slices.SortStableFunc(order, func(l, m int) int { return cmp.Compare(shares[0][m], shares[0][l]) })
	rank, levels := make([]int, len(c.Levels)), c.Levels
	c.Levels = nil
	for place, l := range order {
		rank[l], c.Levels = place, append(c.Levels, levels[l])
		c.Shares = [2][]float64{append(c.Shares[0], shares[0][l]), append(c.Shares[1], shares[1][l])}
	}
	for _, level := range c.level {
		for k, l := range level {
			level[k] = rank[l]
		}
	}
}

func (c *column) describeNumbers() {
	var sorted [2][]float64
	for side, f := range c.frames {
		x := slices.DeleteFunc(f.AppendColumn(make([]float64, 0, f.Rows), c.index[side]), math.IsNaN)
		lists.SortBy(x, func(v float64) float64 { return v })
		sorted[side], c.Blanks[side] = x, 1-float64(len(x))/float64(f.Rows)
		if len(x) > 0 {
			c.low[side], c.high[side] = x[0], x[len(x)-1]
			c.Mean[side], c.Deviation[side] = moments(x)
		}
	}
	c.Shape = 100 * stat.KolmogorovSmirnov(sorted[0], nil, sorted[1], nil)

	// A thousandth at each end must not squeeze the rest into one bin.
	c.Low, c.High = math.Inf(1), math.Inf(-1)
	for _, x := range sorted {
		if tail := len(x) / 1000; len(x) > 0 {
			c.Low, c.High = min(c.Low, x[tail]), max(c.High, x[len(x)-1-tail])
		}
	}
	if c.Low > c.High {
		c.Low, c.High = 0, 0
	}
	bins := float64(histogramBins)
	if c.Kind == table.Integer || c.Low == c.High { // the same number of whole values in each bin
		width := math.Ceil((c.High - c.Low + 1) / bins)
		bins = min(math.Ceil((c.High-c.Low+1)/width), bins)
		c.Low, c.High = c.Low-0.5, c.Low-0.5+bins*width
	}
	for side, x := range sorted {
		c.Shares[side] = make([]float64, max(int(bins), 1))
		for _, v := range x {
			bin := min(max(int((min(v, c.High)-c.Low)/(c.High-c.Low)*bins), 0), len(c.Shares[side])-1)
			c.Shares[side][bin] += 1 / float64(c.rows(side))
		}
	}
}

// moments returns the mean and deviation of sorted numbers, whatever their
// size. The deviation of a constant is exactly 0.
func moments(x []float64) (mean, deviation float64) {
	middle, width, n := x[len(x)/2], x[len(x)-1]-x[0], float64(len(x))
	if width == 0 {
		return middle, 0
	}
	var sum, squares float64
	for _, v := range x {
		d := (v - middle) / width
		sum, squares = sum+d, squares+d*d
	}
	return middle + sum/n*width, width * math.Sqrt(squares/n-sum*sum/n/n)
}
