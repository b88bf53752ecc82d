package quality

import (
	"cmp"
	"math"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// maxAxes is the number of coordinates of a category. Its rarest levels share the last.
const maxAxes = 32

// axes returns the number of coordinates that stand for the column.
func axes(c *quality.Column) int {
	switch {
	case len(c.Levels) > 0:
		return min(len(c.Levels), maxAxes)
	case c.Blanks[0]+c.Blanks[1] > 0:
		return 2
	}
	return 1
}

// embed returns the rows of one side as points. In a table, a number counts in
// A's deviations from A's mean, and two different levels are 1 apart. A blank
// among numbers stands at the mean, and 1 away on a coordinate of its own.
func embed(f *quality.Figures, side int) wasserstein.Cloud {
	cloud := wasserstein.Cloud{Rows: f.Sizes[side]}
	for j := range f.Columns {
		cloud.Dim += axes(&f.Columns[j])
	}
	cloud.Row = func(dst []float64, i int) {
		clear(dst)
		for j := range f.Columns {
			c := &f.Columns[j]
			switch v := f.At(side, i, j); {
			case f.Points:
				dst[0] = v
			case len(c.Levels) > 0:
				dst[min(int(v), maxAxes-1)] = math.Sqrt2 / 2
			case math.IsNaN(v):
				dst[1] = 1
			default:
				dst[0] = (v - c.Mean[0]) / cmp.Or(c.Deviation[0], c.Deviation[1], 1)
			}
			dst = dst[axes(c):]
		}
	}
	return cloud
}
