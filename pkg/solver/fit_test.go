package solver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func TestFittedGridSavesSteps(t *testing.T) {
	info, d := open(t, mixture.Ring8())
	solve := func(r Request) []float32 {
		return apply(t, mustFit(t, r, info, d), d, diffusion.NewBatch(5000, 2), 9).Data
	}
	converged := solve(Request{Grid: "log", Steps: 300})
	errorOf := func(r Request) float64 { return rms(solve(r), converged) }
	if fitted, karras := errorOf(Request{Steps: 5}), errorOf(Request{Grid: "karras", Steps: 16}); fitted > karras {
		t.Errorf("5 fitted steps err by %.4f, and 16 on Karras's grid by %.4f", fitted, karras)
	}
	if fewer, more := errorOf(Request{Steps: 12}), errorOf(Request{Steps: 20}); more > fewer {
		t.Errorf("20 fitted steps err by %.4f, and 12 by %.4f", more, fewer)
	}
}

func TestOnlyFewStepsOfTheDefaultSolverLean(t *testing.T) {
	info, d := twoModes.fast(t)
	for _, c := range []struct {
		r     Request
		leans int
	}{{Request{Steps: 4}, 11}, {Request{Steps: 4, Solver: "unipc"}, 0}, {Request{Steps: 48}, 0}} {
		if r, err := Fit(t.Context(), c.r, info, d, nil); err != nil || len(r.Leans) != c.leans {
			t.Errorf("%+v: leans %v, %v", c.r, r.Leans, err)
		}
	}
}

func TestLeansReturnAPointMass(t *testing.T) {
	point := line{[]float64{1}, []float64{3}, []float64{0}}
	r := Request{Solver: "unipc", Sigmas: []float64{9, 3, 1, 0.1, 0}, Leans: slices.Repeat([]float64{0.7}, leansIn(4))}
	x := apply(t, mustPlan(t, r, point.info()), point, diffusion.NewBatch(16, 1), 1)
	if off := rms(x.Data, slices.Repeat([]float32{3}, 16)); off > 1e-6 {
		t.Errorf("rows are %g from the point", off)
	}
}

func TestFitServesEverySolverAndStepCount(t *testing.T) {
	for _, l := range []line{twoModes, {[]float64{1}, []float64{3}, []float64{0}}} {
		info, d := l.fast(t)
		info.Cost = 1e6 // so that few rows are tried
		for _, solver := range append(Names(), "") {
			for _, steps := range []int{1, 2, 3, 7, 17, 30, 1000} {
				p := mustFit(t, Request{Solver: solver, Steps: steps}, info, d)
				if apply(t, p, d, diffusion.NewBatch(16, 1), 1); p.Steps() != steps || p.Sigmas[steps] != 0 {
					t.Errorf("%s, %d steps: levels %v", solver, steps, p.Sigmas)
				}
				if last := p.Updates[len(p.Updates)-1]; last.X != 0 || last.Z != 0 || math.Abs(last.D[0]+last.D[1]+last.D[2]-1) > 1e-12 {
					t.Errorf("%s, %d steps: the last update leaves noise: %+v", solver, steps, last)
				}
			}
		}
	}
}

// A start with the moments of all the data is wrong for rows with given cells,
// unless noise drowns the difference.
func TestFitKeepsTheHorizonForGivenCells(t *testing.T) {
	info, d := twoModes.fast(t)
	info.GivenDim = 1
	r, err := Fit(t.Context(), Request{Steps: 5}, info, d, []float32{1, 2, 3})
	if err != nil || r.Sigmas[0] != info.SigmaMax*info.Scale {
		t.Errorf("levels %v, %v", r.Sigmas, err)
	}
}

func TestCacheNeverChangesTheGrid(t *testing.T) {
	info, exact := twoModes.fast(t)
	var calls atomic.Int64
	d := diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		calls.Add(1)
		return exact.Denoise(ctx, dst, x, sigma)
	})
	cache, want := Cache{t.TempDir()}, mustFit(t, Request{Steps: 3}, info, d).Sigmas
	check := func(what, model string, fits bool) {
		calls.Store(0)
		r, err := cache.Fit(t.Context(), model, Request{Steps: 3}, info, d, nil)
		if err != nil || !slices.Equal(mustPlan(t, r, info).Sigmas, want) || (calls.Load() > 0) != fits {
			t.Fatalf("%s: levels %v after %d calls, %v", what, r.Sigmas, calls.Load(), err)
		}
	}
	check("empty", "a", true)
	check("filled", "a", false)
	paths, _ := filepath.Glob(filepath.Join(cache.Dir, "*"))
	text, _ := os.ReadFile(paths[0])
	text[len(`{"Fit":{"Sigmas":[`)+3] ^= 1
	for _, damaged := range [][]byte{text, text[:20], nil} {
		if err := os.WriteFile(paths[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		check("damaged", "a", true)
	}
	check("another model", "b", true)
}

// TestGolden holds plans, fitted ones too, and their rows to the same bits on every processor.
func TestGolden(t *testing.T) {
	info, d := open(t, mixture.Ring8())
	info.Cost = 1e6
	requests := []Request{{Steps: 3}, {Task: Noise, Process: "vp", Time: 0.4}}
	for i, solver := range Names() {
		requests = append(requests, Request{Solver: solver, Steps: 20, Grid: Grids()[i%5]})
	}
	for _, process := range diffusion.Processes() {
		requests = append(requests, Request{Solver: "euler-maruyama", Process: process, Grid: "uniform", Steps: 7, Time: 0.1})
	}
	sum := sha256.New()
	for _, r := range requests {
		p := mustFit(t, r, info, d)
		fmt.Fprintln(sum, p.Sigmas, p.Times, p.Updates, *p.Law, p.ShiftGain, p.ScaleGain)
		sum.Write(raw.Bytes(apply(t, p, d, diffusion.NewBatch(33, 2), 1).Data))
	}
	if got, want := fmt.Sprintf("%x", sum.Sum(nil)[:8]), "1a0db8930563b3f5"; got != want {
		t.Errorf("the hash is %s, not %s: if that is meant, raise Numerics", got, want)
	}
}
