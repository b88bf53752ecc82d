package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// eulerMaruyama steps the reverse SDE as written (Anderson 1982), in the
// process's own state y = αx and its own time.
var eulerMaruyama = method{name: "euler-maruyama", order: 1, stochastic: true, steps: 1000, step: eulerMaruyamaStep}

// eulerMaruyamaStep is y′ = y + (−f·y + g²·s)Δt + g√Δt·Z.
func eulerMaruyamaStep(p path, i int) []Update {
	if p.process.Name == diffusion.Localization {
		return ddpmStep(p, i) // its own time is τ
	}
	t := p.time(p.process, i)
	dt := t - p.time(p.process, i+1)
	variance := portable.Mul(p.process.Diffusion(t), dt)
	return p.scoreStep(p.process, i, 1-portable.Mul(p.process.Drift(t), dt), variance, math.Sqrt(variance))
}

// scoreStep rewrites y′ = a·y + b·s + c·Z, for a process's state y = αx and its
// score s = (D − x)/(ασ²), as an update of x.
func (p path) scoreStep(process diffusion.Process, i int, a, b, c float64) []Update {
	alpha, next := process.Alpha(p.time(process, i)), process.Alpha(p.time(process, i+1))
	sigma := p.sigmas[i] * p.unit
	d := b / (alpha * sigma * sigma * next)
	return []Update{{Sigma: p.sigmas[i], X: a*alpha/next - d, D: [3]float64{d}, Z: c / (next * p.unit)}}
}
