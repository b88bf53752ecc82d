package sde

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// GBM is correlated geometric Brownian motion, with bᵢ = μᵢxᵢ and aᵢⱼ = Cᵢⱼxᵢxⱼ,
// on the positive orthant. It starts from a mixture of log-normal laws, and stays one.
type GBM struct {
	Growth     []float64   // μ
	Covariance [][]float64 // C

	// The mean and covariance of log X₀ in each component.
	LogMeans       [][]float64   `yaml:"log_means"`
	LogCovariances [][][]float64 `yaml:"log_covariances"`
	Weights        []float64     // equal if empty

	noise         matrix
	starts        []matrix
	probabilities []float64
}

func init() { Register("gbm", func() Equation { return new(GBM) }) }

// A matrix is a row-major covariance and its Cholesky factor.
type matrix struct{ values, root []float64 }

func newMatrix(name string, rows [][]float64, n int) (matrix, error) {
	if len(rows) != n || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != n }) {
		return matrix{}, fmt.Errorf("%s must be a %d × %d matrix", name, n, n)
	}
	m := matrix{values: slices.Concat(rows...)}
	for i, v := range m.values {
		if v != rows[i%n][i/n] || math.Abs(v) > most {
			return m, fmt.Errorf("%s is not symmetric and finite", name)
		}
	}
	if eigenvalues, _ := portable.SymEigen(m.values, n); eigenvalues[0] < least*max(1, eigenvalues[n-1]) {
		return m, fmt.Errorf("%s is not positive definite", name)
	}
	m.root, _ = portable.Cholesky(m.values, n)
	return m, nil
}

// Init implements [Equation].
func (g *GBM) Init() (dim int, err error) {
	n := len(g.Growth)
	if n < 1 || n > maxDim || slices.ContainsFunc(g.Growth, func(mu float64) bool { return !(math.Abs(mu) <= most) }) {
		return 0, fmt.Errorf("growth must be from 1 to %d finite numbers", maxDim)
	}
	if g.noise, err = newMatrix("covariance", g.Covariance, n); err != nil {
		return 0, err
	}
	if len(g.LogMeans) == 0 || len(g.LogCovariances) != len(g.LogMeans) {
		return 0, errors.New("log_means and log_covariances need an entry for each component")
	}
	if g.probabilities, err = probabilities(g.Weights, len(g.LogMeans)); err != nil {
		return 0, err
	}
	g.starts = make([]matrix, len(g.LogMeans))
	for k, mean := range g.LogMeans {
		if g.starts[k], err = newMatrix(fmt.Sprintf("entry %d of log_covariances", k+1), g.LogCovariances[k], n); err != nil {
			return 0, err
		}
		if len(mean) != n {
			return 0, fmt.Errorf("entry %d of log_means has %d numbers, not %d", k+1, len(mean), n)
		}
		for i, m := range mean {
			if !(math.Abs(m)+portable.Mul(7, math.Sqrt(g.LogCovariances[k][i][i])) <= 50) {
				return 0, fmt.Errorf("component %d reaches beyond e^±50, too far for float32", k+1)
			}
		}
	}
	return n, nil
}

// Drift implements [Equation].
func (g *GBM) Drift(dst, x []float64, _ float64) {
	for i, mu := range g.Growth {
		dst[i] = mu * x[i]
	}
}

// Dispersion implements [Equation].
func (g *GBM) Dispersion(dst, x []float64, _ float64) {
	n := len(x)
	for i, v := range x {
		for j := i * n; j < (i+1)*n; j++ {
			dst[j] = v * g.noise.root[j]
		}
	}
}

// Divergence implements [Equation].
func (g *GBM) Divergence(dst, x []float64, _ float64) {
	for i, row := range g.Covariance {
		sum := row[i]
		for _, c := range row {
			sum += c
		}
		dst[i] = sum * x[i]
	}
}

// Confine implements [Equation].
func (*GBM) Confine(x []float64) { reflect(x) }

// logMean returns the mean of log Xᵢ in component k at time t.
func (g *GBM) logMean(k, i int, t float64) float64 {
	return g.LogMeans[k][i] + portable.Mul(g.Growth[i]-portable.Mul(g.Covariance[i][i], 0.5), t)
}

// Draw implements [Equation].
func (g *GBM) Draw(dst []float64, t float64, r *rand.Rand) {
	k, n := pick(r, g.probabilities), len(dst)
	for i := range dst {
		dst[i] = g.logMean(k, i, t)
	}
	for j := range n {
		start, since := normal(r), math.Sqrt(t)*normal(r)
		for i := j; i < n; i++ {
			dst[i] += portable.Mul(g.starts[k].root[i*n+j], start) + portable.Mul(g.noise.root[i*n+j], since)
		}
	}
	for i, v := range dst {
		dst[i] = portable.Exp(v)
	}
}

// A logNormal is one component at one time.
type logNormal struct {
	mean, root []float64
	logWeight  float64   // with the normalising constant
	pull       []float64 // scratch: V⁻¹(log x − mean)
}

// at stores the pull at logX, and returns the logarithm of the weighted density.
func (c *logNormal) at(logX []float64) float64 {
	u, square := c.pull, 0.0
	for i := range u {
		u[i] = logX[i] - c.mean[i]
	}
	portable.SolveLower(c.root, u)
	for _, v := range u {
		square += portable.Square(v)
	}
	portable.SolveTransposed(c.root, u)
	return c.logWeight - portable.Mul(square, 0.5)
}

// Score returns ∇log p_t, as a function for one goroutine.
func (g *GBM) Score(t float64) func(dst, x []float64) {
	n := len(g.Growth)
	components := make([]logNormal, len(g.starts))
	for k := range components {
		v := slices.Clone(g.starts[k].values)
		portable.AddScaled(v, t, g.noise.values)
		c := logNormal{mean: make([]float64, n), pull: make([]float64, n), logWeight: portable.Log(g.probabilities[k])}
		if c.root, _ = portable.Cholesky(v, n); len(c.root) == 0 {
			c.root = slices.Repeat([]float64{math.NaN()}, n*n) // t is negative or not finite
		}
		for i := range n {
			c.mean[i] = g.logMean(k, i, t)
			c.logWeight -= portable.Log(c.root[i*n+i])
		}
		components[k] = c
	}
	logX, posterior := make([]float64, n), make([]float64, len(components))
	return func(dst, x []float64) {
		for i, v := range x {
			logX[i], dst[i] = portable.Log(v), 1
		}
		for k := range components {
			posterior[k] = components[k].at(logX)
		}
		portable.Softmax(posterior, math.Inf(1))
		for k, p := range posterior {
			portable.AddScaled(dst, p, components[k].pull)
		}
		for i, v := range x {
			dst[i] /= -v
		}
	}
}

// Times returns how soon the starting law changes, and the longest horizon that
// Euler's steps can follow.
func (g *GBM) Times() (onset, limit float64) {
	n := len(g.Growth)
	noise, _ := portable.SymEigen(g.noise.values, n)
	rate := max(noise[n-1], slices.Max(g.Growth), -slices.Min(g.Growth))
	onset = 1 / rate
	for _, start := range g.starts {
		widths, _ := portable.SymEigen(start.values, n)
		onset = min(onset, widths[0]/noise[n-1])
	}
	return onset, 4 / rate
}
