package sde

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// The draws here use only the generator's bits and portable functions, unlike
// those of math/rand and gonum, so they are the same on every processor.

func uniform(r *rand.Rand) float64 { return portable.Uniform(r.Uint64()) }

func normal(r *rand.Rand) float64 { return portable.NormalQuantile(uniform(r)) }

// gamma draws at rate 1 (Marsaglia and Tsang 2000).
func gamma(r *rand.Rand, shape float64) float64 {
	if shape < 1-1e-9 {
		return portable.Mul(gamma(r, shape+1), portable.Pow(uniform(r), 1/shape))
	}
	d := shape - 1.0/3
	for {
		z := normal(r)
		c := 1 + z/math.Sqrt(9*d)
		if v := portable.Mul(c*c, c); v > 0 && portable.Log(uniform(r)) < portable.Mul(z, z/2)+portable.Mul(d, 1-v+portable.Log(v)) {
			return d * v
		}
	}
}

func beta(r *rand.Rand, a, b float64) float64 {
	x, y := gamma(r, a), gamma(r, b)
	return x / (x + y)
}

const maxComponents = 64

// probabilities returns the weights of n components, scaled to sum to 1. No
// weights means equal ones.
func probabilities(weights []float64, n int) ([]float64, error) {
	if n < 1 || n > maxComponents {
		return nil, fmt.Errorf("the starting law needs from 1 to %d components, not %d", maxComponents, n)
	}
	if weights = slices.Clone(weights); len(weights) == 0 {
		weights = slices.Repeat([]float64{1}, n)
	}
	if len(weights) != n || !positive(weights...) {
		return nil, fmt.Errorf("weights must be %d positive numbers, one for each component", n)
	}
	total := 0.0
	for _, w := range weights {
		total += w
	}
	for k := range weights {
		weights[k] /= total
	}
	return weights, nil
}

// pick draws an index by its probability.
func pick(r *rand.Rand, probabilities []float64) int {
	u := uniform(r)
	for k, p := range probabilities {
		if u -= p; u < 0 {
			return k
		}
	}
	return len(probabilities) - 1
}
