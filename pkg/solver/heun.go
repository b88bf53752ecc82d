package solver

// heun is the trapezoidal method of Karras et al. (2022), with two evaluations a step.
var heun = method{name: "heun", order: 2, steps: 96, step: heunStep}

// heunStep takes Euler's step and moves its end by half the change in slope.
// That step keeps its slope, (x − D)/σ = (x′ − D)/σ′, so x need not be stored.
func heunStep(p path, i int) []Update {
	c := (p.sigmas[i] - p.sigmas[i+1]) / (2 * p.sigmas[i+1])
	return append(ddimStep(p, i), Update{Sigma: p.sigmas[i+1], X: 1, D: [3]float64{c, -c}})
}
