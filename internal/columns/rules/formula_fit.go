package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A regression holds a guess's terms in some rows, and looks for the shortest constants that fit them.
type regression struct {
	y       []float64
	terms   [][]float64
	margins [][]float64 // of each term, by the rounding of its columns
	step    float64     // of the result
	isDate  bool
	hasDate bool // among all its columns
}

// newRegression returns nil if too few rows have all the cells.
func (f *finder) newRegression(g *guess, columns []int, rows int) *regression {
	result := &f.columns[g.result]
	r := &regression{
		step: result.Step(), isDate: isDate(result), terms: make([][]float64, len(g.terms)), margins: make([][]float64, len(g.terms)),
	}
	r.hasDate = slices.ContainsFunc(columns, func(j int) bool { return isDate(&f.columns[j]) })
	terms := make([]*formula, len(g.terms))
	for t, term := range g.terms {
		r.terms[t], r.margins[t] = make([]float64, 0, rows), make([]float64, 0, rows)
		terms[t] = &formula{Result: g.result, Of: slices.Clone(term), Fit: nearest, Rounded: f.mayBeRounded(term.columns())}
		if terms[t].bind(f.columns) != nil {
			return nil
		}
	}
	values := make([]float64, len(terms))
	for k := 0; k < len(f.rows) && len(r.y) < rows; k++ {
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
	limit := 3 * selectQuantile(sizes, 0.85)
	inliers := func(cells []float64) []float64 {
		kept := make([]float64, 0, len(cells))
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

// isClose reports whether most rows lie within the rounding of one line with some coefficients.
func (r *regression) isClose(coefficients []float64) bool {
	rest := r.residuals(coefficients)
	centre, near := median(rest[:min(len(rest), 31)]), 0
	for i, v := range rest {
		margin := r.step + float64(1e-6*math.Abs(r.y[i]))
		for t, k := range coefficients {
			margin += float64(2 * math.Abs(k) * r.margins[t][i])
		}
		if math.Abs(v-centre) <= margin {
			near++
		}
	}
	return 4*near >= 3*len(rest)
}

// factors returns the interval of the factors of a single term that put the most results
// within half a step of some shift. Least squares is far less precise than this.
func (r *regression) factors(shift float64) (best span) {
	var los, his []float64
	for i, x := range r.terms[0] {
		if x != 0 {
			a, b := (r.y[i]-shift-r.step/2)/x, (r.y[i]-shift+r.step/2)/x
			los, his = append(los, min(a, b)), append(his, max(a, b))
		}
	}
	slices.Sort(los)
	slices.Sort(his)
	closed, most := 0, 0
	for opened, lo := range los {
		for his[closed] < lo {
			closed++
		}
		if opened+1-closed > most {
			best, most = span{lo, his[closed]}, opened+1-closed
		}
	}
	return best
}
