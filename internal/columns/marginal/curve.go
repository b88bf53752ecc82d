package marginal

import (
	"errors"
	"math"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// maxKnots is the most knots of a numeric column's curve.
const maxKnots = 8192

// A Curve is a distribution function, counted in cells. It jumps at each value that many
// subjects share, and between its knots it is a straight line.
type Curve struct {
	Values []float64 `json:"values"` // the knots, increasing
	Counts []int     `json:"counts"` // the cells that hold each exactly; 0 for an average
	Spread []int     `json:"spread"` // the cells that lie between each and the one before

	// Values lie on the grid Offset + k·Step. A step of 0 is no grid.
	Step   float64 `json:"step,omitempty"`
	Offset float64 `json:"offset,omitempty"`
	// Roundness is the share of the spread cells that keep to multiples of Coarse.
	Coarse    float64 `json:"coarse,omitempty"`
	Roundness float64 `json:"roundness,omitempty"`

	column           *table.Column
	under            []float64 // the cells under each knot, without it and then with it
	byValue, byCells index
	scale            float64 // if not 0, the grid is all the multiples of its inverse
	whole            bool    // the grid is coarser than the column's, and has only whole numbers, which the column can spell
}

func (c *Curve) bind(column *table.Column) error {
	n := len(c.Values)
	if n == 0 || n > max(2*maxKnots, len(column.Levels)) || !lists.Increasing(c.Values) || !countsFit(c.Counts, n, 0) || !countsFit(c.Spread, n, 0) ||
		c.Spread[0] != 0 || min(c.Step, c.Coarse, c.Roundness) < 0 {
		return errors.New("its map of values is empty, too long or out of order")
	}
	c.column, c.under = column, make([]float64, 2*n)
	cells := 0.0
	for k := range n {
		c.under[2*k] = cells + float64(c.Spread[k])
		cells = c.under[2*k] + float64(c.Counts[k])
		c.under[2*k+1] = cells
	}
	if cells == 0 {
		return errors.New("its map of values has no cells")
	}
	c.byValue, c.byCells, c.scale = newIndex(c.Values), newIndex(c.under), 0
	step, plain := column.Step(), (column.Kind == table.Real || column.Kind == table.Integer) && column.Offset == 0
	if plain && step > 0 && c.Step <= step {
		c.scale = math.Round(1 / step)
	}
	c.whole = plain && c.Step > step && c.Step == math.Round(c.Step) && c.Offset == math.Round(c.Offset)
	return nil
}

// Cells returns the number of cells on the curve.
func (c *Curve) Cells() float64 { return c.under[len(c.under)-1] }

// at returns the number of cells under x, without those at x and with them.
func (c *Curve) at(x float64) (below, above float64) {
	switch k := c.byValue.search(x); {
	case k == len(c.Values):
		return c.Cells(), c.Cells()
	case c.Values[k] == x:
		return c.under[2*k], c.under[2*k+1]
	case k == 0:
		return 0, 0
	default:
		from, to := c.under[2*k-1], c.under[2*k]
		cells := from + float64((to-from)*shareOfWay(x, c.Values[k-1], c.Values[k]))
		return cells, cells
	}
}

// shareOfWay returns how far x lies from lo towards hi. It takes halves, as the difference of two values may overflow.
func shareOfWay(x, lo, hi float64) float64 {
	return (float64(x/2) - float64(lo/2)) / (float64(hi/2) - float64(lo/2) + 0x1p-1022)
}

// Middle returns the number of cells under x, and half of those at x.
func (c *Curve) Middle(x float64) float64 {
	below, above := c.at(x)
	return (below + above) / 2
}

// Between returns the cells under the values that round to lo, and those up to the values that round to hi.
func (c *Curve) Between(lo, hi float64) (from, to float64) {
	half := float64(c.Step / 2)
	from, _ = c.at(lo - half)
	_, to = c.at(hi + half)
	return from, to
}

// Span is Between for one value, and is never empty. A value beyond an end counts as that end's cell.
func (c *Curve) Span(v float64) (from, to float64) {
	const least = 1e-3
	v = c.Round(v)
	from, to = c.Between(v, v)
	switch cells := c.Cells(); {
	case from <= 0:
		return 0, max(to, 1)
	case to >= cells:
		return min(from, cells-1), cells
	}
	return from, max(to, min(from+least, c.Cells()))
}

// Value returns the value that has so many cells under it, and whether subjects share it.
func (c *Curve) Value(cells float64) (v float64, shared bool) {
	v, knot := c.invert(cells)
	if knot < 0 {
		return c.Round(v), false
	}
	return v, c.Counts[knot] > 0
}

// Exact is Value without the grid.
func (c *Curve) Exact(cells float64) float64 {
	v, _ := c.invert(cells)
	return v
}

// invert also returns the knot that the value is, or −1.
func (c *Curve) invert(cells float64) (v float64, knot int) {
	k := min(c.byCells.search(cells), len(c.under)-1) / 2
	if k == 0 || cells >= c.under[2*k] {
		return c.Values[k], k
	}
	share := (cells - c.under[2*k-1]) / (c.under[2*k] - c.under[2*k-1])
	return float64((1-share)*c.Values[k-1]) + float64(share*c.Values[k]), -1
}

// Round returns the point of the grid that is nearest to v.
func (c *Curve) Round(v float64) float64 {
	const exact = 1 << 49
	if scaled := v * c.scale; c.scale > 0 && math.Abs(scaled) < exact { // as the column would, and sooner
		return math.RoundToEven(scaled)/c.scale + 0
	}
	if c.whole || c.Step > c.column.Step() {
		v = c.Offset + float64(math.Round((v-c.Offset)/c.Step)*c.Step)
	}
	if c.whole {
		return v + 0
	}
	return c.column.Round(v)
}

// Rounder returns the multiple of Coarse that is nearest to v.
func (c *Curve) Rounder(v float64) float64 { return c.column.Round(math.Round(v/c.Coarse) * c.Coarse) }

// edge keeps the scores of the two ends finite.
const edge = 0.25

// Score returns the logit of a number of cells. Over the curve, scores have the standard logistic law.
func (c *Curve) Score(cells float64) float64 {
	return portable.QuickLog((cells + edge) / (c.Cells() - cells + edge))
}

// Unscore is the inverse of Score.
func (c *Curve) Unscore(z float64) float64 {
	return min(max((c.Cells()+2*edge)/(1+portable.QuickExp(-z))-edge, 0), c.Cells())
}

// Inside returns the first and the last point of the grid from lo to hi.
func (c *Curve) Inside(lo, hi float64) (first, last float64) {
	lo, hi = max(lo, c.Values[0]), min(hi, c.Values[len(c.Values)-1])
	first, last = c.Round(lo), c.Round(hi)
	if first < lo {
		first = c.Round(first + c.Step)
	}
	if last > hi {
		last = c.Round(last - c.Step)
	}
	return first, last
}

// IsSmooth reports whether any point of the grid would pass for a value: either most cells have
// values that few share, or the shared values fill the grid. It is false for a price list or codes.
func (c *Curve) IsSmooth() bool {
	spread := 0
	for _, n := range c.Spread {
		spread += n
	}
	first, last := search(c.under, 0.05*c.Cells())/2, search(c.under, 0.95*c.Cells())/2
	return 3*float64(spread) > c.Cells() || float64(last-first)*c.Step > 0.8*(c.Values[last]-c.Values[first])
}
