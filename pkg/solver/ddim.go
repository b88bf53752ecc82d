package solver

// ddim is the deterministic sampler of Song, Meng and Ermon (2021): Euler's
// method for the probability-flow ODE, dx/dσ = (x − D)/σ.
var ddim = method{name: "ddim", order: 1, steps: 1000, step: ddimStep}

func ddimStep(p path, i int) []Update {
	r := p.ratio(i)
	return []Update{{Sigma: p.sigmas[i], X: r, D: [3]float64{1 - r}}}
}
