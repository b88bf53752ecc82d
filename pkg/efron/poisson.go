package efron

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A regression explains counts as Poisson draws whose log mean is linear in a basis.
type regression struct {
	basis        [][]float64 // a row for each count; every row sums to 1
	counts       []float64
	coefficients []float64
	deviance     float64
	root         []float64 // Cholesky factor of the Fisher information
}

// regress maximises the likelihood by Newton's method, halving steps that
// overshoot. It returns nil if the counts do not determine the coefficients.
func regress(basis [][]float64, counts []float64) *regression {
	const maxIterations, maxHalvings, tolerance = 100, 30, 1e-4
	size, total, saturated := len(basis[0]), 0.0, 0.0
	for _, c := range counts {
		total += c
		if c > 0 {
			saturated = math.FMA(c, portable.Log(c)-1, saturated)
		}
	}
	r := &regression{basis: basis, counts: counts}
	r.coefficients = slices.Repeat([]float64{portable.Log(total / float64(len(counts)))}, size)
	means := make([]float64, len(counts))
	likelihood := r.logLikelihood(means)
	for range maxIterations {
		step, gain := r.newtonStep(means)
		if step == nil {
			return nil
		}
		if gain < tolerance {
			r.deviance = 2 * (saturated - likelihood)
			return r
		}
		before, length := likelihood, 1.0
		portable.AddScaled(r.coefficients, length, step)
		for range maxHalvings {
			if likelihood = r.logLikelihood(means); likelihood >= before {
				break
			}
			length /= 2
			portable.AddScaled(r.coefficients, -length, step)
		}
	}
	return nil
}

func (r *regression) logMean(i int) float64 { return portable.Dot(r.basis[i], r.coefficients) }

// logLikelihood also stores the mean of each count.
func (r *regression) logLikelihood(means []float64) (sum float64) {
	for i, c := range r.counts {
		log := r.logMean(i)
		means[i] = portable.Exp(log)
		sum += math.FMA(c, log, -means[i])
	}
	return sum
}

// newtonStep returns the step, or nil, and the fall in deviance that it predicts.
func (r *regression) newtonStep(means []float64) (step []float64, gain float64) {
	size := len(r.coefficients)
	step, information := make([]float64, size), make([]float64, size*size)
	for i, row := range r.basis {
		portable.AddScaled(step, r.counts[i]-means[i], row)
		for k, b := range row {
			portable.AddScaled(information[k*size:][:k+1], means[i]*b, row[:k+1])
		}
	}
	var ok bool
	if r.root, ok = portable.Cholesky(information, size); !ok {
		return nil, 0
	}
	gain = r.variance(step)
	portable.SolveTransposed(r.root, step)
	return step, gain
}

// variance returns the sampling variance of v·coefficients. It leaves root⁻¹v in v.
func (r *regression) variance(v []float64) float64 {
	portable.SolveLower(r.root, v)
	return portable.Dot(v, v)
}
