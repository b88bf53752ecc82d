package solver

import (
	"math"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// checkLaw applies Kolmogorov's test at the 0.1% level.
func checkLaw(t *testing.T, what string, x []float32, cdf func(float64) float64) {
	t.Helper()
	x = slices.Sorted(slices.Values(x))
	n, worst := float64(len(x)), 0.0
	for i, v := range x {
		worst = max(worst, math.Abs(cdf(float64(v))-(float64(i)+0.5)/n))
	}
	if limit := 1.95 / math.Sqrt(n); !(worst < limit) {
		t.Errorf("%s: the distribution function is off by %.4f, over %.4f", what, worst, limit)
	}
}

func TestEverySolverSamplesTheModel(t *testing.T) {
	for _, m := range methods {
		p := mustPlan(t, Request{Solver: m.name, Steps: min(m.steps, 200)}, twoModes.info())
		x := apply(t, p, twoModes, diffusion.NewBatch(4000, 1), 7)
		checkLaw(t, m.name, x.Data, func(v float64) float64 { return twoModes.cdf(v, 0) })
	}
}
