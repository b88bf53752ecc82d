package rules

import (
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A regression holds a guess's terms in some rows, and looks for the shortest constants that fit them.
type regression struct {
	y       []float64
	terms   [][]float64
	margins [][]float64 // of each term, by the rounding of its columns
	step    float64     // of the result
}

// newRegression returns nil if too few rows have all the cells.
func (f *finder) newRegression(g *guess, columns []int) *regression {
	r := &regression{step: f.columns[g.result].Step(), terms: make([][]float64, len(g.terms)), margins: make([][]float64, len(g.terms))}
	terms := make([]*formula, len(g.terms))
	for t, term := range g.terms {
		terms[t] = &formula{Result: g.result, Of: slices.Clone(term), Fit: nearest, Rounded: f.mayBeRounded(term.columns())}
		if terms[t].bind(f.columns) != nil {
			return nil
		}
	}
	values := make([]float64, len(terms))
	for k := 0; k < len(f.rows) && len(r.y) < screenRows/2; k++ {
		row := f.loadSample(k, columns)
		for t, term := range terms {
			values[t], _ = term.Of.value(row)
		}
		if isBlank(row[g.result]) || slices.ContainsFunc(values, isBlank) || row[g.result] == 0 && slices.Min(values) == 0 && slices.Max(values) == 0 {
			continue
		}
		r.y = append(r.y, row[g.result])
		for t, term := range terms {
			bounds := term.Of.bounds(row)
			r.terms[t], r.margins[t] = append(r.terms[t], values[t]), append(r.margins[t], (bounds.hi-bounds.lo)/2)
		}
	}
	if len(r.y) < len(terms)+4 {
		return nil
	}
	return r
}

// residuals returns the result less the terms that have coefficients.
func (r *regression) residuals(coefficients []float64) []float64 {
	rest := slices.Clone(r.y)
	for t, k := range coefficients {
		portable.AddScaled(rest, -k, r.terms[t])
	}
	return rest
}

// refine completes rough coefficients, and improves them by least squares on the rows that they fit best.
func (r *regression) refine(rough []float64) []float64 {
	n := len(r.terms)
	if len(rough) < n {
		ratios := r.residuals(rough)
		for i := range ratios {
			ratios[i] /= r.terms[n-1][i]
		}
		rough = append(slices.Clone(rough), median(slices.DeleteFunc(ratios, func(v float64) bool { return v == 0 || math.IsInf(v, 0) })))
	}
	rest := r.residuals(rough)
	centre, sizes := median(rest), make([]float64, len(rest))
	for i, v := range rest {
		sizes[i] = math.Abs(v - centre)
	}
	limit := 3 * quantile(sortedValues(sizes), 0.85)
	inliers := func(cells []float64) (kept []float64) {
		for i, v := range cells {
			if sizes[i] <= limit {
				kept = append(kept, v)
			}
		}
		for i, centre := 0, mean(kept); i < len(kept); i++ {
			kept[i] -= centre
		}
		return kept
	}
	x, y, gram, change := make([][]float64, n), inliers(rest), make([]float64, n*n), make([]float64, n)
	for s := range n {
		x[s] = inliers(r.terms[s])
		for t := range s + 1 {
			gram[s*n+t] = portable.Dot(x[s], x[t])
			gram[t*n+s] = gram[s*n+t]
		}
		change[s] = portable.Dot(x[s], y)
	}
	l, ok := portable.Cholesky(gram, n)
	if !ok {
		return rough
	}
	portable.SolveLower(l, change)
	portable.SolveTransposed(l, change)
	portable.AddScaled(change, 1, rough)
	return change
}

// A line is a regression's constants, and how well they fit.
type line struct {
	coefficients []float64
	divides      bool // whether the coefficients are the inverses of short numbers
	constant     float64
	digits       int
	// score counts the rows that fit as they are, and again those that do within the rounding of their inputs.
	score, loosely int
}

// simplest returns the line with the fewest digits among those that fit about as well as any.
func (r *regression) simplest(coefficients []float64) (best line) {
	for digits := 1; digits <= 10 && best.score < 2*len(r.y); digits++ {
		for _, divides := range []bool{false, true} {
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
		l.score, l.loosely = 0, 0
		for i, v := range rest {
			off := math.Abs(v-l.constant) - r.step/2 - float64(10*noise*math.Abs(r.y[i]))
			if off <= 0 {
				l.score++
			}
			if off <= margins[i] {
				l.loosely++
			}
		}
		l.score += l.loosely
		// Only a line that fits as it is can do better than one that fits within the rounding.
		if l.loosely > best.loosely+len(r.y)/50 || l.score > best.score && l.score >= 2*l.loosely && l.loosely >= best.loosely {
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
