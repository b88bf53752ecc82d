package rules

import "math"

// A span is a closed interval, for interval arithmetic.
type span struct{ lo, hi float64 }

var everything = span{math.Inf(-1), math.Inf(1)}

func (a span) has(v float64) bool { return a.lo <= v && v <= a.hi }

// meet returns the part of a that is in b. A bound of b that is NaN, as ∞ − ∞ is, cuts nothing.
func (a span) meet(b span) span {
	if b.lo > a.lo {
		a.lo = b.lo
	}
	if b.hi < a.hi {
		a.hi = b.hi
	}
	return a
}

// widen moves each bound out by a margin and by a share of its own size.
func (a span) widen(margin, share float64) span {
	if share == 0 {
		return span{a.lo - margin, a.hi + margin}
	}
	return span{a.lo - margin - float64(share*math.Abs(a.lo)), a.hi + margin + float64(share*math.Abs(a.hi))}
}

func (a span) plus(b span) span  { return span{a.lo + b.lo, a.hi + b.hi} }
func (a span) minus(b span) span { return span{a.lo - b.hi, a.hi - b.lo} }
func (a span) negated() span     { return span{-a.hi, -a.lo} }

// underMax returns the part of x for which max(x, y) can be in a.
func (a span) underMax(x, y span) span {
	if y.hi >= a.lo {
		a.lo = math.Inf(-1)
	}
	return x.meet(a)
}

func (a span) times(b span) span {
	if a.lo >= 0 && b.lo >= 0 {
		return span{product(a.lo, b.lo), product(a.hi, b.hi)}
	}
	p, q, r, s := product(a.lo, b.lo), product(a.lo, b.hi), product(a.hi, b.lo), product(a.hi, b.hi)
	return span{min(p, q, r, s), max(p, q, r, s)}
}

// product takes 0 × ∞ for 0, as ∞ is only a bound.
func product(x, y float64) float64 {
	if x == 0 || y == 0 {
		return 0
	}
	return float64(x * y)
}

// over returns the x for which x × b can be in a.
func (a span) over(b span) span {
	switch {
	case !b.has(0):
		return a.times(span{1 / b.hi, 1 / b.lo})
	case a.has(0) || b.lo == b.hi || b.lo < 0 && b.hi > 0:
		return everything
	case b.lo == 0:
		return a.times(span{1 / b.hi, math.Inf(1)})
	}
	return a.times(span{math.Inf(-1), 1 / b.lo})
}
