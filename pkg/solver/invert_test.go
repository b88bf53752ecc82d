package solver

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// On a line the flow keeps each row's quantile, and the same solver takes the rows back.
func TestInvertingFollowsTheFlowUpwards(t *testing.T) {
	const top = 3.0
	info, x := twoModes.info(), twoModes.exact(500)
	for solver, within := range map[string]float64{"ddim": 3e-3, "heun": 3e-3, "dpmpp-2m": 3e-3, "unipc": 1e-3, "": 1e-3} {
		up := mustFit(t, Request{Task: Invert, Solver: solver, Sigma: top}, info, twoModes)
		noisy, worst := apply(t, up, twoModes, column(x.Data...), 0), 0.0
		for i, v := range noisy.Data {
			worst = max(worst, math.Abs(twoModes.cdf(float64(v), top)-twoModes.clean(float64(x.Data[i]))))
		}
		down := mustFit(t, Request{Task: Reverse, Solver: solver, Sigma: top}, info, twoModes)
		if off := rms(apply(t, down, twoModes, noisy, 0).Data, x.Data); worst > within || off > 5*within {
			t.Errorf("%q moves a quantile by %.2g, and the rows come back %.2g off", solver, worst, off)
		}
	}
}

func TestRisingLevelsInvert(t *testing.T) {
	info, levels := bell.info(), reversed(logAxis(ou).space(10, 0.01, 60, 1))
	for _, sigmas := range [][]float64{levels, slices.Insert(slices.Clone(levels), 0, 0), levels[30:]} {
		p := mustFit(t, Request{Task: Reverse, Sigmas: sigmas}, info, bell)
		got := float64(apply(t, p, bell, column(1.2), 0).Data[0])
		want := distuv.Normal{Mu: 0.5, Sigma: math.Hypot(0.7, 10)}.Quantile(bell.cdf(1.2, sigmas[0]))
		if !slices.Equal(p.Sigmas, sigmas) || math.Abs(got/want-1) > 2e-3 {
			t.Errorf("from σ = %g a row ends at %g, not %g", sigmas[0], got, want)
		}
	}
	for _, r := range []Request{
		{Sigmas: levels}, {Task: Draw, Sigmas: levels}, {Task: Invert}, {Task: Reverse, Sigmas: []float64{0, 2, 1}}, {Task: Reverse, Sigmas: levels, Solver: "ddpm"},
	} {
		if _, err := NewPlan(r, info); err == nil {
			t.Errorf("task %d takes the solver %q on %d levels", r.Task, r.Solver, len(r.Sigmas))
		}
	}
}
