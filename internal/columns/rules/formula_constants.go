package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A line is a regression's constants, and how well they fit.
type line struct {
	coefficients []float64
	divides      bool // whether the coefficients are the inverses of short numbers
	constant     float64
	digits       int
	// The rows that fit with no rounding, with that of the result, and with that of the inputs too.
	exactly, rounded, loosely int
}

// beats reports whether a line fits clearly better than a simpler one: more rows, or all of them more tightly.
func (l *line) beats(simpler *line, rows int) bool {
	switch {
	case l.loosely > simpler.loosely+rows/50:
		return true
	case l.loosely < simpler.loosely-rows/50:
		return false
	}
	nearlyAll := l.loosely - rows/20
	return l.rounded >= nearlyAll && l.rounded > simpler.rounded+rows/10 || l.exactly >= nearlyAll && l.exactly > simpler.exactly+rows/10
}

// simplest returns the line with the fewest digits among those that fit about as well as any.
func (r *regression) simplest(coefficients []float64) (best line) {
	// A constant is not sought beyond the digits that it has.
	settled := func(digits int) bool {
		return !slices.ContainsFunc(coefficients, func(k float64) bool { return portable.Significant(k, digits) != portable.Significant(k, 10) })
	}
	for _, year := range []float64{julianYear, year} {
		if l, ok := inUnitsOfTime(coefficients, year); ok && r.hasDate {
			r.improve(&best, l)
		}
	}
	for digits := 1; digits <= 10 && best.exactly < len(r.y) && (digits == 1 || !settled(digits-1)); digits++ {
		for _, divides := range []bool{math.Abs(coefficients[0]) < 0.01, math.Abs(coefficients[0]) >= 0.01} {
			l := line{divides: divides, digits: digits}
			for _, k := range coefficients {
				if divides {
					l.coefficients = append(l.coefficients, 1/portable.Significant(1/k, digits))
				} else {
					l.coefficients = append(l.coefficients, portable.Significant(k, digits))
				}
			}
			r.improve(&best, l)
		}
	}
	return best
}

// inUnitsOfTime returns a line whose coefficients are a minute, an hour, a day or a week, or the
// inverses of those or of a year, if each is close to one. A day is simpler than 86,000 seconds, though it has more digits.
func inUnitsOfTime(coefficients []float64, year float64) (l line, ok bool) {
	units := []float64{1, 60, hour, day, 7 * day, 1.0 / 60, 1.0 / hour, 1.0 / day, 1.0 / (7 * day), 1 / year}
	l = line{digits: 6, divides: math.Abs(coefficients[0]) < 0.1}
	for _, k := range coefficients {
		u := slices.IndexFunc(units, func(unit float64) bool { return math.Abs(math.Abs(k)/unit-1) < 0.02 })
		if u < 0 {
			return l, false
		}
		l.coefficients = append(l.coefficients, math.Copysign(units[u], k))
	}
	return l, true
}

// improve replaces the best line by another, with some constant, if that fits clearly better.
func (r *regression) improve(best *line, l line) {
	rest, margins := r.residuals(l.coefficients), make([]float64, len(r.y))
	for t, k := range l.coefficients {
		portable.AddScaled(margins, math.Abs(k), r.margins[t])
	}
	constants, centre := []float64{0, -r.step / 2, r.step / 2}, median(rest[:min(len(rest), 31)])
	if r.isDate { // whose constant is a whole number of steps, perhaps with the result rounded down
		constants = append(constants, portable.Mul(math.Round(centre/r.step), r.step), portable.Mul(math.Floor(centre/r.step)+0.5, r.step))
	}
	for digits := 1; digits <= 10 && math.Abs(centre-constants[len(constants)-1]) > r.step/8; digits++ {
		constants = append(constants, portable.Significant(centre, digits))
	}
	for _, l.constant = range slices.Compact(constants) {
		l.exactly, l.rounded, l.loosely = 0, 0, 0
		// Past so many strays it cannot beat the best, or would be of no use if it did.
		strays := min(len(rest)-best.loosely+len(rest)/50, len(rest)/4)
		for i := 0; i < len(rest) && i-l.loosely <= strays; i++ {
			switch off := math.Abs(rest[i]-l.constant) - float64(10*noise*math.Abs(r.y[i])); {
			case off <= 0:
				l.exactly++
				fallthrough
			case off <= r.step/2:
				l.rounded++
				fallthrough
			case off <= r.step/2+margins[i]:
				l.loosely++
			}
		}
		if l.beats(best, len(r.y)) {
			*best = l
		}
	}
}

// shortestIn returns the line through 0 whose factor, or its inverse, has the fewest digits of any in an interval.
func shortestIn(factors span) (l line) {
	middle := (factors.lo + factors.hi) / 2
	for l.digits = 1; ; l.digits++ {
		if k := portable.Significant(middle, l.digits); factors.has(k) || l.digits == 15 {
			l.coefficients = []float64{k}
			return l
		}
		if k := 1 / portable.Significant(1/middle, l.digits); factors.has(k) {
			l.coefficients, l.divides = []float64{k}, true
			return l
		}
	}
}

// formula returns the line as a formula. Half a step in its constant is a rounding down or up.
func (l *line) formula(g *guess, r *regression) *formula {
	form, constant := &formula{Result: g.result, Fit: nearest}, l.constant
	switch half := r.step / 2; {
	case half == 0:
	case constant == half:
		form.Fit, constant = ceiling, 0
	case constant == -half || r.isDate && math.Abs(math.Mod(constant, r.step)) == half:
		form.Fit, constant = floor, constant+half
	}
	form.Of = l.expression(g.terms, constant)
	return form
}

// expression writes a line out, with the terms that are added before those that are taken away.
// A factor that all terms have stands once, as in a mean.
func (l *line) expression(terms []expression, constant float64) (sum expression) {
	if k := slices.Max(l.coefficients); len(terms) > 1 && k > 0 && k != 1 && !slices.ContainsFunc(l.coefficients, func(c float64) bool { return math.Abs(c) != k }) {
		inner, outer := line{}, line{coefficients: []float64{k}, divides: l.divides, digits: l.digits}
		for _, c := range l.coefficients {
			inner.coefficients = append(inner.coefficients, c/k)
		}
		return outer.expression([]expression{inner.expression(terms, 0)}, constant)
	}
	join := func(op operation, term expression) {
		switch {
		case sum != nil:
			sum = sum.with(op, term)
		case op == '+':
			sum = slices.Clone(term)
		default:
			sum, constant = number(constant).with(op, term), 0
		}
	}
	for _, op := range []operation{'+', '-'} {
		for t, term := range terms {
			switch k := l.coefficients[t] * op.sign(); {
			case k <= 0:
			case k == 1:
				join(op, term)
			case l.divides:
				join(op, term.with('/', number(portable.Significant(1/k, l.digits))))
			case len(term) == 3 && term[0].Value == 1 && term[2].Op == '/':
				join(op, number(k).with('/', term[1:2]))
			default:
				join(op, number(k).with('*', term))
			}
		}
	}
	if constant > 0 {
		return sum.with('+', number(constant))
	} else if constant < 0 {
		return sum.with('-', number(-constant))
	}
	return sum
}
