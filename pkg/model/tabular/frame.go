package tabular

import (
	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A component is logistic along one of two axes. Along the ranks of a column it has the column's own
// spikes and tails. Along its values it sees the gaps between clusters, which ranks close up.
const byRank, byValue, axes = 0, 1, 2

// A frame places components on an axis: a position is centre + scale·t in terms of their t.
type frame struct{ centre, scale float64 }

// A ruler measures a curve along both axes.
type ruler struct {
	*marginal.Curve
	log      bool        // the axis of values is their logarithm
	marginal [axes]frame // of the components that have no anchor
}

func newRuler(c *marginal.Curve) ruler {
	least, most := c.Values[0], c.Values[len(c.Values)-1]
	r := ruler{Curve: c, log: least > c.Step && most > 4*least}
	quantile := func(p float64) float64 { return r.position(c.Exact(p * c.Cells())) }
	r.marginal = [axes]frame{{0, 1}, {quantile(0.5), max(quantile(0.9)/4-quantile(0.1)/4, 1e-300)}}
	return r
}

// position returns where a value is on the axis of values.
func (r *ruler) position(v float64) float64 {
	if r.log {
		return portable.QuickLog(max(v, r.Values[0]/4))
	}
	return v
}

// between returns the ends, on an axis, of the values that round to those from lo to hi.
func (r *ruler) between(axis int, lo, hi float64) (from, to float64) {
	if axis == byValue {
		return r.position(lo - float64(r.Step/2)), r.position(hi + float64(r.Step/2))
	}
	from, to = r.Between(lo, hi)
	return r.Score(from), r.Score(to)
}

// span returns the ends of a training cell on both axes.
func (r *ruler) span(v float64) (from, to [axes]float64) {
	lo, hi := r.Span(v)
	from[byRank], to[byRank] = r.Score(lo), r.Score(hi)
	switch first, last := r.Values[0], r.Values[len(r.Values)-1]; {
	case r.Step > 0 && v >= first && v <= last:
		from[byValue], to[byValue] = r.between(byValue, r.Round(v), r.Round(v))
	default: // the cell is as wide as its ranks are
		from[byValue], to[byValue] = r.between(byValue, r.Exact(lo), r.Exact(hi))
	}
	return from, to
}

// value returns the cell at a position, and whether subjects share it.
func (r *ruler) value(axis int, position float64) (v float64, shared bool) {
	if axis == byRank {
		return r.Value(r.Unscore(position))
	} else if r.log {
		position = portable.QuickExp(position)
	}
	return r.Round(position), true // only ranks favour round values
}

// around stores in f the frames at an anchor's value, from which the cell is usually so far.
func (r *ruler) around(f *[axes]frame, value, width float64) {
	const least = 1e-5
	from, to := r.Between(value-width, value+width)
	// Where the curve has next to no cells, the frame still spans a part of one.
	from, to = max(from-0.05, 0), min(to+0.05, r.Cells())
	f[byRank] = frame{r.Score(r.Middle(value)), max((r.Score(to)-r.Score(from))/2, least)}
	if r.log {
		width /= max(value, r.Values[0], width)
	}
	f[byValue] = frame{r.position(value), max(width, 1e-300)}
}
