package solver

import (
	"context"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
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
