package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// exponential is the integrator of Benton et al. (2024): the reversed OU
// process, solved exactly with the score held at the start of each step.
var exponential = method{name: "exponential", order: 1, stochastic: true, steps: 1000, step: exponentialStep}

var ou, _ = diffusion.NewProcess("ou", 1)

// exponentialStep is y′ = e^γ·y + 2(e^γ − 1)·s + √(e^2γ − 1)·Z.
func exponentialStep(p path, i int) []Update {
	gamma := p.time(ou, i) - p.time(ou, i+1)
	growth := portable.Expm1(gamma)
	return p.scoreStep(ou, i, 1+growth, 2*growth, math.Sqrt(portable.Expm1(2*gamma)))
}
