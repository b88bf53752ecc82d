package solver

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

func TestEveryScaleGetsItsShareAndItsWidth(t *testing.T) {
	for _, c := range []struct {
		r     Request
		ratio float64
	}{{Request{Steps: 8}, 1e6}, {Request{}, 1e6}, {Request{}, 1e9}, {Request{Grid: "karras"}, 1e6}, {Request{Solver: "dpmpp-2m-sde"}, 1e9}} {
		info, d := line{[]float64{0.5, 0.5}, []float64{0, 0}, []float64{1, c.ratio * c.ratio}}.fast(t)
		p := mustFit(t, c.r, info, d)
		rows := finished(p, info, apply(t, p, d, diffusion.NewBatch(10000, 1), 1))
		wide := stat.StdDev(rows, nil) * math.Sqrt2 / c.ratio
		narrow := slices.DeleteFunc(rows, func(v float64) bool { return math.Abs(v) > 10 })
		share, deviation := float64(len(narrow))/10000, stat.StdDev(narrow, nil)
		if math.Abs(share-0.5) > 0.02 || math.Abs(deviation-1) > 0.05 || math.Abs(wide-1) > 0.05 {
			t.Errorf("%+v: the narrow share is %.3f, and the deviations are %.3f and %.3f of the true ones", c, share, deviation, wide)
		}
	}
}

func TestTheStepsThatAVerdictNamesAreEnough(t *testing.T) {
	info, d := twoModes.fast(t)
	for _, r := range []Request{{Steps: 1}, {Steps: 5, Solver: "ddim"}, {Steps: 10, Solver: "ddpm"}, {Steps: 6, Grid: "karras"}} {
		few, err := Fit(t.Context(), r, info, d, nil)
		if err != nil || !few.Verdict.Coarse || few.Verdict.Enough <= r.Steps || few.Steps != r.Steps {
			t.Fatalf("%+v: %+v for %d steps, %v", r, few.Verdict, few.Steps, err)
		}
		r.Steps = few.Verdict.Enough
		enough, err := Fit(t.Context(), r, info, d, nil)
		if err != nil || enough.Verdict != (Verdict{}) {
			t.Fatalf("%+v: %+v, %v", r, enough.Verdict, err)
		}
		if off := offTwoModes(t, mustPlan(t, enough, info), info, d); off > 0.035 {
			t.Errorf("%+v: the rows' law is off by %.3f", r, off)
		}
	}
}

// offTwoModes returns Kolmogorov's distance from a plan's rows to the law.
func offTwoModes(t *testing.T, p *Plan, info diffusion.Info, d diffusion.Denoiser) (off float64) {
	rows := finished(p, info, apply(t, p, d, diffusion.NewBatch(3000, 1), 1))
	slices.Sort(rows)
	for i, v := range rows {
		off = max(off, math.Abs(twoModes.cdf(v, 0)-(float64(i)+0.5)/float64(len(rows))))
	}
	return off
}

func TestAnyRangeIsRightOrSaidToBeWrong(t *testing.T) {
	info, d := twoModes.fast(t)
	info.Cost = 1e4 // so that few rows are tried
	for _, solver := range Names() {
		for _, grid := range Grids() {
			for _, r := range []Request{{SigmaMin: 1e-20}, {SigmaMax: 1e20}} {
				r.Solver, r.Grid = solver, grid
				name := fmt.Sprint(solver, " on ", grid, " with ", r.SigmaMin+r.SigmaMax)
				fitted, err := Fit(t.Context(), r, info, d, nil)
				if err != nil || fitted.Verdict.Coarse {
					if grid == auto.name || err != nil && !strings.Contains(err.Error(), "the model's own") {
						t.Errorf("%s: %+v, %v", name, fitted.Verdict, err)
					}
				} else if off := offTwoModes(t, mustPlan(t, fitted, info), info, d); off > 0.035 || !fitted.Verdict.Clipped {
					t.Errorf("%s: the rows' law is off by %.3f, with %+v", name, off, fitted.Verdict)
				}
			}
		}
	}
}

func TestARangeThatIsTooShortIsNoticed(t *testing.T) {
	info, d := twoModes.fast(t)
	for _, r := range []Request{{SigmaMin: 0.5}, {SigmaMax: 0.1}} {
		if fitted, err := Fit(t.Context(), r, info, d, nil); err != nil || fitted.Verdict != (Verdict{Coarse: true}) {
			t.Errorf("%+v: %+v, %v", r, fitted.Verdict, err)
		}
	}
}
