package tabular

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A line is y ≈ intercept + Σ weightₖ·xₖ over some of a regression's inputs.
type line struct {
	inputs    []int
	weights   []float64
	intercept float64
}

// regress fits the line that most rows lie close to, whatever the others do, and leaves
// out the inputs that add nothing to it. X has a slice for each input. It returns no
// inputs if there is no such line.
func regress(y []float64, x [][]float64) line {
	const rounds, leastT = 6, 2.5
	n := len(x) + 1 // the last variable is y
	scaled, centres, spreads := make([][]float64, n), make([]float64, n), make([]float64, n)
	for k, values := range append(slices.Clone(x), y) {
		scaled[k], centres[k], spreads[k] = standardised(values)
	}
	kept := lists.UpTo[int](len(x))
	weights, residuals := slices.Repeat([]float64{1}, len(y)), make([]float64, len(y))
	var fit fitted
	for round := range rounds {
		moments := weightedMoments(scaled, append(kept, n-1), weights)
		fit = moments.solve(kept, n-1)
		for round >= rounds/2 && len(kept) > 0 {
			weakest := slices.Index(fit.t, slices.Min(fit.t))
			if fit.t[weakest] >= leastT {
				break
			}
			kept = slices.Delete(kept, weakest, weakest+1)
			fit = moments.solve(kept, n-1)
		}
		copy(residuals, scaled[n-1])
		for i, k := range kept {
			portable.AddScaled(residuals, -fit.weights[i], scaled[k])
		}
		for i := range residuals {
			residuals[i] = math.Abs(residuals[i] - fit.intercept)
		}
		width := float64(2.5*median(residuals)) + 1e-12
		for i, r := range residuals { // Cauchy's weights
			weights[i] = 1 / (1 + portable.Square(r/width))
		}
	}
	l := line{inputs: kept, intercept: centres[n-1] + float64(spreads[n-1]*fit.intercept)}
	for i, k := range kept {
		l.weights = append(l.weights, fit.weights[i]*spreads[n-1]/spreads[k])
		l.intercept -= float64(l.weights[i] * centres[k])
	}
	return l
}

// standardised returns values less their mean, over their mean distance from it, and those two.
func standardised(values []float64) (scaled []float64, centre, spread float64) {
	n := float64(len(values))
	for _, v := range values {
		centre += v / n
	}
	for _, v := range values {
		spread += math.Abs(v/n - centre/n)
	}
	spread = cmp.Or(spread, 1)
	scaled = make([]float64, len(values))
	for i, v := range values {
		scaled[i] = v/spread - centre/spread
	}
	return scaled, centre, spread
}

// median returns about the middle of some values, from a part of them if they are many.
func median(values []float64) float64 {
	const most = 500
	some := make([]float64, 0, min(len(values), 2*most))
	for i := 0; i < len(values); i += max(1, len(values)/most) {
		some = append(some, values[i])
	}
	return lists.Nth(some, len(some)/2)
}

// moments are the weighted means and covariances of some variables.
type moments struct {
	total      float64 // weight
	mean       []float64
	covariance [][]float64
}

func weightedMoments(variables [][]float64, which []int, weights []float64) moments {
	m := moments{mean: make([]float64, len(variables)), covariance: make([][]float64, len(variables))}
	for _, w := range weights {
		m.total += w
	}
	weighted := make([]float64, len(weights))
	for at, a := range which {
		m.mean[a], m.covariance[a] = portable.Dot(weights, variables[a])/m.total, make([]float64, len(variables))
		for i, v := range variables[a] {
			weighted[i] = weights[i] * (v - m.mean[a])
		}
		for _, b := range which[:at+1] {
			m.covariance[a][b] = portable.Dot(weighted, variables[b]) / m.total
			m.covariance[b][a] = m.covariance[a][b]
		}
	}
	return m
}

// fitted is a least-squares line, with the t statistic of each weight.
type fitted struct {
	weights, t []float64
	intercept  float64
}

func (m moments) solve(inputs []int, y int) fitted {
	n := len(inputs)
	f, matrix := fitted{weights: make([]float64, n), t: make([]float64, n), intercept: m.mean[y]}, make([]float64, n*n)
	for i, a := range inputs {
		for k, b := range inputs {
			matrix[i*n+k] = m.covariance[a][b]
		}
		matrix[i*n+i] += float64(1e-12*matrix[i*n+i]) + 1e-13
	}
	root, ok := portable.Cholesky(matrix, n)
	if !ok {
		return f
	}
	for i, a := range inputs {
		f.weights[i] = m.covariance[a][y]
	}
	portable.SolveLower(root, f.weights)
	variance := max(m.covariance[y][y]-portable.Dot(f.weights, f.weights), 1e-14) / max(m.total-float64(n+1), 1e-9)
	portable.SolveTransposed(root, f.weights)
	column := make([]float64, n)
	for i, a := range inputs {
		clear(column)
		column[i] = 1
		portable.SolveLower(root, column)
		f.t[i] = math.Abs(f.weights[i]) / math.Sqrt(variance*portable.Dot(column, column))
		f.intercept -= float64(f.weights[i] * m.mean[a])
	}
	return f
}
