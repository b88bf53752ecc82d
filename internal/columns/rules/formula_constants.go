package rules

import (
	"math"
	"slices"
	"strconv"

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
		return !slices.ContainsFunc(coefficients, func(k float64) bool { return significant(k, digits) != significant(k, 10) })
	}
	for digits := 1; digits <= 10 && best.exactly < len(r.y) && (digits == 1 || !settled(digits-1)); digits++ {
		for _, divides := range []bool{math.Abs(coefficients[0]) < 0.01, math.Abs(coefficients[0]) >= 0.01} {
			l := line{divides: divides, digits: digits}
			for _, k := range coefficients {
				if divides {
					l.coefficients = append(l.coefficients, 1/significant(1/k, digits))
				} else {
					l.coefficients = append(l.coefficients, significant(k, digits))
				}
			}
			r.improve(&best, l)
		}
	}
	return best
}

// improve replaces the best line by another, with some constant, if that fits clearly better.
func (r *regression) improve(best *line, l line) {
	rest, margins := r.residuals(l.coefficients), make([]float64, len(r.y))
	for t, k := range l.coefficients {
		portable.AddScaled(margins, math.Abs(k), r.margins[t])
	}
	constants, centre := []float64{0, -r.step / 2, r.step / 2}, median(rest[:min(len(rest), 31)])
	for digits := 1; digits <= 10 && math.Abs(centre-constants[len(constants)-1]) > r.step/8; digits++ {
		constants = append(constants, significant(centre, digits))
	}
	for _, l.constant = range constants {
		l.exactly, l.rounded, l.loosely = 0, 0, 0
		for i, v := range rest {
			switch off := math.Abs(v-l.constant) - float64(10*noise*math.Abs(r.y[i])); {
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

// significant rounds a number to some decimal digits.
func significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return rounded
}

// expression writes a line out, with the terms that are added before those that are taken away.
func (l *line) expression(terms []expression, constant float64) (sum expression) {
	join := func(op operation, term expression) {
		switch {
		case sum != nil:
			sum = sum.with(op, term)
		case op == '+':
			sum = term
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
				join(op, term.with('/', number(significant(1/k, l.digits))))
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
