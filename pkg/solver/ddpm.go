package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// ddpm is the ancestral sampler of Ho, Jain and Abbeel (2020). It is also one
// Euler step of stochastic localization, dY = m dτ + dB with Y = x/σ² and τ = 1/σ².
var ddpm = method{name: "ddpm", order: 1, stochastic: true, steps: 1000, step: ddpmStep}

// ddpmStep is x′ = r·x + (1 − r)·D + σ′√(1 − r)·Z, where r = σ′²/σ².
func ddpmStep(p path, i int) []Update {
	r := portable.Mul(p.ratio(i), p.ratio(i))
	return []Update{{Sigma: p.sigmas[i], X: r, D: [3]float64{1 - r}, Z: p.sigmas[i+1] * math.Sqrt(1-r)}}
}
