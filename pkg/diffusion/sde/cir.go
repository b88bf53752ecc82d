package sde

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// CIR is the process of Cox, Ingersoll and Ross, dX = k(θ − X)dt + s√X dB, on the
// positive numbers. It starts from a mixture of gamma laws of shape ν = 2kθ/s²,
// and stays one.
type CIR struct {
	Speed, Mean, Volatility float64   // k, θ and s
	Rates                   []float64 // of the starting components
	Weights                 []float64 // equal if empty

	shape         float64
	probabilities []float64
}

func init() { Register("cir", func() Equation { return new(CIR) }) }

// Init implements [Equation].
func (c *CIR) Init() (dim int, err error) {
	if !positive(c.Speed, c.Mean, c.Volatility) || len(c.Rates) == 0 || !positive(c.Rates...) {
		return 0, errors.New("speed, mean, volatility and rates must be given, and from 1e-12 to 1e12")
	}
	c.shape = 2 * c.Speed * c.Mean / (c.Volatility * c.Volatility)
	if c.shape < 1-1e-12 || c.shape > 1e8 {
		return 0, fmt.Errorf("2·speed·mean/volatility² is %.3g: it must be at least 1, or the process reaches 0, and at most 1e8", c.shape)
	}
	c.probabilities, err = probabilities(c.Weights, len(c.Rates))
	return 1, err
}

// Drift implements [Equation].
func (c *CIR) Drift(dst, x []float64, _ float64) { dst[0] = c.Speed * (c.Mean - x[0]) }

// Dispersion implements [Equation].
func (c *CIR) Dispersion(dst, x []float64, _ float64) { dst[0] = c.Volatility * math.Sqrt(x[0]) }

// Divergence implements [Equation].
func (c *CIR) Divergence(dst, _ []float64, _ float64) { dst[0] = c.Volatility * c.Volatility }

// Confine implements [Equation].
func (*CIR) Confine(x []float64) { reflect(x) }

// rate returns that of component k at time t.
func (c *CIR) rate(k int, t float64) float64 {
	decay := portable.Expm1(-c.Speed * t)
	return 1 / ((1+decay)/c.Rates[k] - decay*c.Mean/c.shape)
}

// Draw implements [Equation].
func (c *CIR) Draw(dst []float64, t float64, r *rand.Rand) {
	dst[0] = gamma(r, c.shape) / c.rate(pick(r, c.probabilities), t)
}

// Score returns ∇log p_t, as a function for one goroutine.
func (c *CIR) Score(t float64) func(dst, x []float64) {
	n := len(c.Rates)
	rates, logs, posterior := make([]float64, n), make([]float64, n), make([]float64, n)
	for k, p := range c.probabilities {
		rates[k] = c.rate(k, t)
		logs[k] = portable.Log(p) + portable.Mul(c.shape, portable.Log(rates[k]))
	}
	return func(dst, x []float64) {
		for k, rate := range rates {
			posterior[k] = logs[k] - portable.Mul(rate, x[0])
		}
		portable.Softmax(posterior, math.Inf(1))
		dst[0] = (c.shape-1)/x[0] - portable.Dot(posterior, rates)
	}
}

// Times returns how soon the starting law changes, and the longest useful horizon.
func (c *CIR) Times() (onset, limit float64) {
	return min(1, c.shape/(c.Mean*slices.Max(c.Rates))) / c.Speed, 20 / c.Speed
}
