package tabular

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A reading is a cell of the user's, placed in its column's marginal.
type reading struct {
	value  float64          // within the column's range
	ends   [axes][2]float64 // of its interval, if it is on the curve
	share  float64          // of the column's cells that have the value
	width  float64          // of that interval if the column has no grid, and otherwise 1
	beyond float64          // the chance of the cell itself over that of the value; 1 within the range
	stray  float64          // the chance that an arbitrary value, near the range, is the cell
}

// read places a cell that the column could have, or that lies beyond its range.
func read(h *head, v float64) reading {
	c := reading{value: v, width: 1, beyond: 1}
	cells := float64(h.Blanks) + h.Filled()
	if math.IsNaN(v) {
		c.share = float64(h.Blanks) / cells
		c.stray = c.share
		return c
	}
	lo, hi, _ := h.Range()
	c.value = min(max(v, lo), hi)
	step, values := 1.0, float64(len(h.Atoms))
	if h.Rest != nil {
		step, values = h.Rest.Step, values+float64(len(h.Rest.Values))
	}
	if k := h.Atom(c.value); k >= 0 {
		c.value, c.share = h.Atoms[k], float64(h.Counts[k])/cells
	} else {
		c.share = c.place(&h.ruler) / cells
	}
	c.stray = 1 / values
	if !h.Ordered() || h.Rest == nil {
		return c
	}
	if step == 0 && c.width != 1 {
		step = c.width
	}
	if step > 0 {
		c.stray = step / (hi - lo + step)
	}
	if distance := math.Abs(v - c.value); distance > step/2 {
		c.extend(h.Marginal, distance, cells)
	}
	return c
}

// place finds the interval of a value on a curve, and returns how many cells it holds.
func (c *reading) place(r *ruler) float64 {
	from, to := r.Between(r.Round(c.value), r.Round(c.value))
	if !(from < to) { // there is no grid, or the value is in a gap
		from, to = r.Span(c.value)
	}
	c.ends[byRank] = [2]float64{r.Score(from), r.Score(to)}
	lo, hi := r.Round(c.value), r.Round(c.value)
	if r.Step == 0 {
		if lo, hi = r.Exact(from), r.Exact(to); lo < hi {
			c.width = hi - lo
		}
	}
	c.ends[byValue][0], c.ends[byValue][1] = r.between(byValue, lo, hi)
	return to - from
}

// extend gives a cell beyond the range its chance. The model has none there, and the ends of its range are
// averages, which some real cells pass. So one cell's share is spread over a Pareto tail, as wide as the last 2% of the curve.
func (c *reading) extend(m *marginal.Marginal, distance, cells float64) {
	const power = 5
	curve, inner := m.Rest, 0.02
	lo, hi, _ := m.Range()
	if c.value == hi {
		inner = 1 - inner
	}
	scale := power * max(math.Abs(c.value-curve.Exact(inner*curve.Cells())), curve.Step, (hi-lo)/100, 1e-300)
	if c.value == hi && m.Column.HasDay() { // time goes on, so a later date is as likely as those before
		scale, cells = max(scale, power*(hi-lo)), 1
	}
	step := curve.Step
	if step == 0 {
		step, c.width = scale/1e6, scale/1e6
	}
	tail := power * step / scale * portable.Pow(1+distance/scale, -power-1)
	c.beyond = max(tail/cells/c.share, 1e-250)
	c.stray = max(step/(hi-lo+step)/portable.Square(1+distance/(hi-lo+step)), 1e-100)
}

// massAt returns the law's chance of a reading's value.
func (l *law) massAt(c *reading) float64 {
	if math.IsNaN(c.value) {
		return float64(l.shares[0]) + leastShare
	}
	mass := leastShare
	for option := l.firstAtom; option < l.firstComponent; option++ {
		if l.point(option) == c.value {
			mass += float64(l.shares[option])
		}
	}
	if l.Atom(c.value) >= 0 {
		return mass
	}
	for k, frame := range l.frames {
		if share := float64(l.shares[l.firstComponent+k]); share > 0 {
			// This form of the difference of two logistic functions keeps its digits on a fine grid.
			mean, scale := l.component(k)
			from, to := c.ends[frame%axes][0], c.ends[frame%axes][1]
			below, above := 1+portable.QuickExp(min((mean-to)/scale, 600)), 1+portable.QuickExp(min((from-mean)/scale, 600))
			mass -= portable.Mul(share/below/above, portable.Expm1((from-to)/scale))
		}
	}
	return mass
}

// massOutside returns what the law would give a value beyond the range if that had no ends. It is large where other
// cells put the value there. Width is that of the value's interval, if there is no grid.
func (l *law) massOutside(v, width float64) float64 {
	c, half := reading{value: v}, 0.0
	if l.Rest.Step == 0 {
		half = width / 2
	}
	c.ends[byValue][0], c.ends[byValue][1] = l.ruler.between(byValue, v-half, v+half)
	return l.massAt(&c) - leastShare
}

// chanceWithin returns the chance that [row.choose] draws a reading's value from a domain that allows it.
func (l *law) chanceWithin(c *reading, d *rules.Domain) float64 {
	blank := 0.0
	if d.Blank && l.Blanks > 0 {
		blank = float64(l.shares[0])
	}
	switch {
	case !d.Filled:
		return 1
	case math.IsNaN(c.value):
		return blank + leastShare
	case d.Lo == d.Hi:
		return (1 - blank + leastShare) * c.width
	}
	l.restrict(d)
	mass, filled := l.massAt(c), 0.0
	for _, w := range l.weights[l.firstAtom:] {
		filled += w
	}
	return (1 - blank + leastShare) * mass / max(filled, mass)
}

// usual returns the cell that a domain's part of the law gives more than half the time, or else its best guess.
func (l *law) usual(r *row, d *rules.Domain) (float64, bool) {
	if v, one := only(d); one {
		return v, true
	}
	l.restrict(d)
	total := 0.0
	for _, w := range l.weights {
		total += w
	}
	for option, w := range l.weights[:l.firstComponent] {
		if w > total/2 {
			return l.point(option), true
		}
	}
	r.random.Seed(0, 0)
	return l.best(&r.random)
}
