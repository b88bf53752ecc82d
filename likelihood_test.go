package ebb_test

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func pointsOf(dim int, values ...float64) ebb.Input {
	return ebb.FromFrame(table.NewPoints(table.PointSchema(table.Float64, []int{dim}, nil), values))
}

func TestPointsAreScoredAndRanked(t *testing.T) {
	var e ebb.Engine
	ring, err := e.Open(t.Context(), "ring8", ebb.OpenOptions{})
	check(err)
	peak := -math.Log(8 * 2 * math.Pi * 0.01)
	for _, flow := range []bool{false, true} {
		var got []float64
		_, err := e.Likelihood(t.Context(), ring, pointsOf(2, 2, 0, 0, 2.3, 1e200, 0, -2.1, 0), collect(&got), ebb.LikelihoodOptions{Flow: flow, Worst: 3})
		check(err)
		if len(got) != 6 || got[0] != 3 || !math.IsNaN(got[1]) || got[2] != 2 || got[4] != 4 || math.Abs(got[3]-peak+4.5)+math.Abs(got[5]-peak+0.5) > 0.01 {
			t.Errorf("with flow %v the worst rows are %v", flow, got)
		}
	}
}

func TestWrongRequestsForScoresAndProcessesAreRefused(t *testing.T) {
	var e ebb.Engine
	defer e.Close()
	ctx, out := t.Context(), collect(new([]float64))
	open := func(name string) *ebb.Model {
		m, err := e.Open(ctx, name, ebb.OpenOptions{})
		check(err)
		return m
	}
	ring, cir, orders := open("ring8"), open("examples/cir.yaml"), open("examples/orders.csv")
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"have 1 numbers":      second(e.Likelihood(ctx, ring, pointsOf(1, 0), out, ebb.LikelihoodOptions{})),
		"no probability flow": second(e.Likelihood(ctx, cir, pointsOf(1, 1), out, ebb.LikelihoodOptions{})),
		"with no flow":        second(e.Likelihood(ctx, orders, ebb.From("examples/orders.csv"), out, ebb.LikelihoodOptions{Flow: true})),
		"row 2 is [-1]":       second(e.Noise(ctx, pointsOf(1, 0, -1), out, ebb.NoiseOptions{Model: cir, Time: 1})),
		"no process of its":   second(e.Noise(ctx, pointsOf(2, 0, 1), out, ebb.NoiseOptions{Model: ring, Time: 1})),
		"takes a time":        second(e.Denoise(ctx, pointsOf(1, 1), out, ebb.DenoiseOptions{Model: cir, Task: solver.Score, Sigma: 1})),
		"and no time":         second(e.Denoise(ctx, pointsOf(2, 0, 1), out, ebb.DenoiseOptions{Model: ring, Task: solver.Score, Time: 1})),
		"is 1 or 2":           second(e.Compare(ctx, pointsOf(1, 0, 1), pointsOf(1, 0, 1), ebb.CompareOptions{P: 3})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPlanIsWrittenWithItsPotentials(t *testing.T) {
	var e ebb.Engine
	a, b := pointsOf(2, 0, 0, 10, 0, 20, 0), pointsOf(2, 23, 4, 0, 1, 10, 3)
	c, err := e.Compare(t.Context(), a, b, ebb.CompareOptions{P: 1, Plan: true})
	check(err)
	var plan, potentials []float64
	check(errors.Join(c.WritePlan(t.Context(), collect(&plan)), c.WritePotentials(t.Context(), collect(&potentials))))
	if want := []float64{1, 2, 1.0 / 3, 1, 2, 3, 1.0 / 3, 3, 3, 1, 1.0 / 3, 5}; math.Abs(c.W1-3) > 1e-12 || !slices.Equal(plan, want) {
		t.Errorf("W₁ is %g by the plan %v", c.W1, plan)
	}
	if len(potentials) != 18 || potentials[9] != 2 || math.Abs(potentials[8]+potentials[11]-5) > 1e-9 {
		t.Errorf("the potentials are %v", potentials)
	}
	c, err = e.Compare(t.Context(), a, b, ebb.CompareOptions{})
	check(err)
	if err := c.WritePlan(t.Context(), ebb.To(filepath.Join(t.TempDir(), "plan.csv"))); !errors.Is(err, ebb.ErrOptions) {
		t.Errorf("a plan that was not asked for gives %v", err)
	}
}
