package quality

import (
	"cmp"
	"math"

	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// maxAxes is the number of coordinates of a category. Its rarest levels share the last.
const maxAxes = 32

// axes returns the number of coordinates that stand for the column.
func (c *column) axes() int {
	switch {
	case c.isCategory():
		return min(len(c.Levels), maxAxes)
	case c.Blanks[0]+c.Blanks[1] > 0:
		return 2
	}
	return 1
}

// embed returns the rows of one side as points. In a table, a number counts in
// A's deviations from A's mean, and two different levels are 1 apart. A blank
// among numbers stands at the mean, and 1 away on a coordinate of its own.
func embed(columns []*column, side int, ownUnits bool) wasserstein.Cloud {
	cloud := wasserstein.Cloud{Rows: columns[0].rows(side)}
	for _, c := range columns {
		cloud.Dim += c.axes()
	}
	cloud.Row = func(dst []float64, i int) {
		clear(dst)
		for _, c := range columns {
			switch v := c.at(side, i); {
			case ownUnits:
				dst[0] = v
			case c.isCategory():
				dst[min(int(v), maxAxes-1)] = math.Sqrt2 / 2
			case math.IsNaN(v):
				dst[1] = 1
			default:
				dst[0] = (v - c.mean[0]) / cmp.Or(c.deviation[0], c.deviation[1], 1)
			}
			dst = dst[c.axes():]
		}
	}
	return cloud
}
