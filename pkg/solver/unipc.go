package solver

import "github.com/ebb-sampler/ebb/internal/portable"

// uniPC is UniPC-2 with B(h) = e^h − 1 (Zhao et al. 2023). Its predictor is
// dpmpp-2m; its corrector gains an order from the next step's evaluation.
var uniPC = method{name: "unipc", order: 3, steps: 48, step: uniPCStep}

// uniPCStep corrects the last step and predicts this one, in one update.
func uniPCStep(p path, i int) []Update {
	step := dpmpp2MStep(p, i)
	if i > 0 {
		for k, c := range uniC(p, i-1) {
			step[0].D[k] += portable.Mul(step[0].X, c)
		}
	}
	return step
}

// uniC returns the corrected end of step i less its predicted end, as weights
// of the estimates at levels i+1, i and i−1.
func uniC(p path, i int) [3]float64 {
	h := p.h(i)
	b := portable.Expm1(-h)
	if i == 0 {
		return [3]float64{-b / 2, b / 2}
	}
	phi2 := -b/h - 1
	phi3 := -phi2/h - 0.5
	r := -p.h(i-1) / h
	rho1 := (phi2 - portable.Mul(2, phi3)) / b / (1 - r)
	rho2 := phi2/b - rho1
	ahead, behind := portable.Mul(-b, rho2), -b*(rho1-0.5)/r
	return [3]float64{ahead, -ahead - behind, behind}
}
