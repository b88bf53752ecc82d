package solver

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func TestEverySolverAndGridReturnsAPointMass(t *testing.T) {
	counts := []int{1000}
	for n := range 30 {
		counts = append(counts, n+1)
	}
	for _, solver := range Names() {
		for _, grid := range Grids() {
			for k, steps := range counts {
				processes := diffusion.Processes()
				if solver != eulerMaruyama.name && grid != uniform.name {
					processes = processes[k%len(processes):][:1]
				}
				for _, process := range processes {
					checkPointMass(t, Request{Solver: solver, Grid: grid, Steps: steps, Process: process})
				}
			}
		}
	}
}

func checkPointMass(t *testing.T, r Request) {
	calls := 0
	point := diffusion.DenoiserFunc(func(_ context.Context, dst, _ diffusion.Batch, _ float64) error {
		calls++
		dst.Data[0], dst.Data[1] = 0.25, 0.25
		return nil
	})
	p := mustPlan(t, r, diffusion.Info{Dim: 1, Mean: []float64{0.25}, Variance: []float64{0}})
	if x := apply(t, p, point, diffusion.NewBatch(2, 1), 1); x.Data[0] != 0.25 || x.Data[1] != 0.25 {
		t.Fatalf("%+v: a point mass at 0.25 gave %v", r, x.Data)
	}
	if calls != p.Evaluations() || len(p.Sigmas) != r.Steps+1 || p.Sigmas[r.Steps] != 0 {
		t.Fatalf("%+v: %d calls, %d reported, levels %v", r, calls, p.Evaluations(), p.Sigmas)
	}
	for i := range r.Steps {
		if p.Sigmas[i+1] >= p.Sigmas[i] {
			t.Fatalf("%+v: levels do not fall: %v", r, p.Sigmas)
		}
	}
	apply(t, mustPlan(t, r, twoModes.info()), twoModes, diffusion.NewBatch(4, 1), 1) // fails on a non-finite row
}

func TestRefusals(t *testing.T) {
	for want, r := range map[string]Request{
		"unknown solver":     {Solver: "rk4"},
		"unknown grid":       {Grid: "cosine"},
		"unknown process":    {Process: "levy"},
		"from 1 to 4096":     {Steps: MaxSteps + 1},
		"positive and":       {Sigma: math.NaN()},
		"not both":           {Sigma: 1, Time: 1},
		"fall strictly":      {Sigmas: []float64{2, 2, 0}},
		"make 2 steps":       {Sigmas: []float64{2, 1, 0}, Steps: 5},
		"request asks for":   {Task: Reverse, Sigma: 3, Sigmas: []float64{2, 0}},
		"is deterministic":   {Task: Draw, Sigma: 1, Solver: "unipc"},
		"take no steps":      {Task: Denoise, Sigma: 1, Steps: 3},
		"no noise to remove": {SigmaMin: 2, SigmaMax: 1},
		"does not fit":       {Start: &Normal{Root: []float64{1, 2}}},
		"beyond the range":   {Task: Denoise, Sigma: 1e300},
		"leans need":         {Solver: "ddim", Sigmas: []float64{2, 1, 0}, Leans: []float64{1}},
		"all noise":          {Process: "flow", Time: 1},
	} {
		if _, err := NewPlan(r, twoModes.info()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", r, err, want)
		}
	}
}

func TestDiscreteSchedule(t *testing.T) {
	info := diffusion.Info{Dim: 1, Discrete: true, Scale: 3}
	for i := range 100 {
		info.Schedule = append(info.Schedule, 0.01*math.Exp(math.Sqrt(float64(i))))
	}
	for _, grid := range Grids() {
		for _, steps := range []int{1, 12, 100} {
			for _, u := range mustPlan(t, Request{Grid: grid, Steps: steps, Solver: "heun"}, info).Updates {
				if !slices.Contains(info.Schedule, u.Sigma) {
					t.Fatalf("%s, %d steps: σ = %g is not on the schedule", grid, steps, u.Sigma)
				}
			}
		}
	}
	for _, u := range mustPlan(t, Request{Sigmas: []float64{50, 7, 1, 0}}, info).Updates {
		if !slices.Contains(info.Schedule, u.Sigma) {
			t.Errorf("the given level %g is not on the schedule", u.Sigma)
		}
	}
	s := info.Schedule
	if got, want := mustPlan(t, Request{Solver: "ddim", Steps: 4}, info).Sigmas, []float64{s[99], s[66], s[33], s[0], 0}; !slices.Equal(got, want) {
		t.Errorf("the auto grid is %v, not %v", got, want)
	}
	if _, err := NewPlan(Request{Steps: 101}, info); err == nil {
		t.Error("101 steps fit on 100 levels")
	}
}

func TestRowsDoNotDependOnTheirBatch(t *testing.T) {
	info, d := open(t, mixture.Ring8())
	property.Check(t, func(r *rapid.T) {
		info.Spins, info.Mirror = rapid.Bool().Draw(r, "spins"), rapid.Bool().Draw(r, "mirror")
		p := mustPlan(t, Request{Solver: rapid.SampledFrom(Names()).Draw(r, "solver"), Steps: 6}, info)
		whole, from := apply(t, p, d, diffusion.NewBatch(70, 2), 3), rapid.IntRange(0, 69).Draw(r, "first row")
		part := diffusion.NewBatch(rapid.IntRange(1, 70-from).Draw(r, "rows"), 2)
		p.Start(part, 3, uint64(from))
		if err := p.Run(t.Context(), d, part, 3, uint64(from), nil); err != nil || !slices.Equal(part.Data, whole.Slice(from, from+part.Rows).Data) {
			r.Fatalf("the rows differ (%v)", err)
		}
	})
}

func TestNonFiniteValueNamesItsRowAndStep(t *testing.T) {
	calls := 0
	d := diffusion.DenoiserFunc(func(_ context.Context, dst, _ diffusion.Batch, _ float64) error {
		clear(dst.Data)
		if calls++; calls == 3 {
			dst.Row(4)[1] = float32(math.NaN())
		}
		return nil
	})
	err := mustPlan(t, Request{Steps: 9}, diffusion.Info{Dim: 2}).Run(t.Context(), d, diffusion.NewBatch(8, 2), 1, 100, nil)
	if got, ok := errors.AsType[*NonFiniteError](err); !ok || *got != (NonFiniteError{Row: 104, Step: 3, Steps: 9}) {
		t.Errorf("got %v", err)
	}
}

// FuzzPlan checks that a plan which passes Validate runs without a panic.
func FuzzPlan(f *testing.F) {
	info := diffusion.Info{Dim: 2, Covariance: []float64{1, 0.5, 0.5, 1}, Spins: true, Mirror: true}
	gbm := diffusion.Info{Dim: 2, Equation: &diffusion.Equation{
		Name: "gbm", Horizon: 1,
		Parameters: `{"Growth":[0,0],"Covariance":[[1,0],[0,1]],"LogMeans":[[0,0]],"LogCovariances":[[[1,0],[0,1]]]}`,
	}}
	for _, p := range []*Plan{
		mustPlan(f, Request{Steps: 3}, info), mustPlan(f, Request{Task: Noise, Time: 1}, info), mustPlan(f, Request{Steps: 2}, gbm),
	} {
		text, _ := json.Marshal(p)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var p Plan
		if json.Unmarshal(text, &p) == nil && p.Validate(2) == nil {
			x := diffusion.NewBatch(3, 2)
			p.Start(x, 1, 0)
			_ = p.Run(t.Context(), bell, x, 1, 0, func(Snapshot) {})
		}
	})
}

func BenchmarkFit(b *testing.B) {
	info, d := open(b, mixture.Ring8())
	for _, steps := range []int{48, 6, 16} {
		b.Run(strconv.Itoa(steps), func(b *testing.B) {
			for b.Loop() {
				mustFit(b, Request{Steps: steps}, info, d)
			}
		})
	}
}

func BenchmarkRing8(b *testing.B) {
	info, d := open(b, mixture.Ring8())
	idle := diffusion.DenoiserFunc(func(context.Context, diffusion.Batch, diffusion.Batch, float64) error { return nil })
	for _, solver := range []string{"ddpm", "unipc"} {
		for name, d := range map[string]diffusion.Denoiser{"whole": d, "loop": idle} {
			b.Run(solver+"/"+name, func(b *testing.B) {
				p, x := mustPlan(b, Request{Solver: solver, Steps: 48}, info), diffusion.NewBatch(1024, 2)
				b.ReportAllocs()
				for b.Loop() {
					apply(b, p, d, x, 1)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*48*1024), "ns/row-step")
			})
		}
	}
}

func TestAMirroredModelDenoisesWithNoCoin(t *testing.T) {
	for _, task := range []Task{Denoise, Draw, Score, Reverse} {
		if mustPlan(t, Request{Task: task, Sigma: 1}, diffusion.Info{Dim: 2, Spins: true, Mirror: true}).Mirror {
			t.Errorf("task %d would turn the user's rows over", task)
		}
	}
}
