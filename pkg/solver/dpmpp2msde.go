package solver

// dpmpp2MSDE is the stochastic multistep DPM-Solver++ of Lu et al. (2022), in
// its midpoint form: ddpm with the denoiser's estimate extrapolated.
var dpmpp2MSDE = method{name: "dpmpp-2m-sde", order: 2, stochastic: true, steps: 128, step: dpmpp2MSDEStep}

func dpmpp2MSDEStep(p path, i int) []Update { return atMidpoint(ddpmStep(p, i), p, i) }
