package adapter

import (
	"context"
	"math"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

var schedulers = map[string]Scheduler{
	"linear":        {},
	"clipped":       {Clip: true, ClipRange: 100},
	"scaled linear": {BetaSchedule: "scaled_linear", BetaStart: 0.00085, BetaEnd: 0.012},
	"zero SNR":      {BetaSchedule: "scaled_linear", BetaStart: 0.00085, BetaEnd: 0.012, ZeroSNR: true, Prediction: V},
	"cosine":        {BetaSchedule: "squaredcos_cap_v2"},
	"cosine, v":     {BetaSchedule: "squaredcos_cap_v2", Prediction: V},
	"sigmoid":       {BetaSchedule: "sigmoid"},
	"flow":          {Schedule: Flow},
	"shifted flow":  {Schedule: Flow, Shift: 3},
	"sigma":         {Schedule: Sigma},
	"exploding":     {Schedule: Sigma, SigmaMin: 0.01, SigmaMax: 1348},
}

// deviationError returns the worst relative error of a plan's deviation, on exact normal laws.
func deviationError(t *testing.T, plan *solver.Plan, least, most float64) (worst float64) {
	for deviation := least; deviation < most*1.001; deviation *= math.Pow(most/least, 1.0/16) {
		exact := diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
			dst.Data[0] = x.Data[0] / float32(1+sigma*sigma/(deviation*deviation))
			return nil
		})
		x := row(float32(plan.Law.Root[0])) // the solve is linear, so one row shows its deviation
		must.Get(0, plan.Run(t.Context(), exact, x, 0, 0, nil))
		worst = max(worst, math.Abs(float64(x.Data[0])/deviation-1))
	}
	return worst
}

func TestTheDefaultSamplerKeepsTheDeviationOfANormalLaw(t *testing.T) {
	for name, s := range schedulers {
		for _, whole := range []bool{false, s.Schedule == ""} {
			plan := must.Get(solver.NewPlan(solver.Request{}, must.Get(New(Description{Shape: []int{1}, Scheduler: s, WholeTime: whole})).Info()))
			worst := deviationError(t, plan, 0.1, 2)
			t.Logf("%s, whole timesteps %v: %d steps, off by %.2f%%", name, whole, plan.Steps(), 100*worst)
			if worst > 0.01 {
				t.Errorf("%s is off by more than 1%%", name)
			}
		}
	}
}

func TestAFewStepsGiveRowsOfAboutTheRightSize(t *testing.T) {
	for name, s := range schedulers {
		info := must.Get(New(Description{Shape: []int{1}, Scheduler: s, WholeTime: s.Schedule == ""})).Info()
		for steps := 5; steps <= 12; steps++ {
			plan := must.Get(solver.NewPlan(solver.Request{Steps: steps}, info))
			if worst := deviationError(t, plan, info.Prefer.Middle/4, info.Prefer.Middle); worst > 0.1 {
				t.Errorf("%s is off by %.0f%% in %d steps", name, 100*worst, steps)
			}
		}
	}
}
