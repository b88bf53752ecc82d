package solver

import "github.com/ebb-sampler/ebb/internal/portable"

// dpmpp2M is the multistep DPM-Solver++ of Lu et al. (2022).
var dpmpp2M = method{name: "dpmpp-2m", order: 2, steps: 96, step: dpmpp2MStep}

func dpmpp2MStep(p path, i int) []Update { return atMidpoint(ddimStep(p, i), p, i) }

// h returns the length of step i in λ = −log σ.
func (p path) h(i int) float64 { return -portable.Log(p.ratio(i)) }

// atMidpoint replaces D, in a first-order step, by its extrapolation from the
// last two levels to the middle of the step.
func atMidpoint(step []Update, p path, i int) []Update {
	if i > 0 {
		d := &step[0].D
		c := d[0] * p.h(i) / (2 * p.h(i-1))
		d[0], d[1] = d[0]+c, -c
	}
	return step
}
