package network

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// sample draws rows with the model's default solver.
func sample(m *Model, rows int, conditions ...string) *table.Frame {
	return sampleGiven(m, rows, slices.Repeat(must.Get(m.Codec().Given(conditions)), rows), 1)
}

func sampleGiven(m *Model, rows int, given []float32, seed uint64) *table.Frame {
	d := must.Get(m.Open(model.Options{}))
	plan := must.Get(solver.NewPlan(must.Get(solver.Fit(context.Background(), solver.Request{}, m.Info(), d, nil)), m.Info()))
	x := diffusion.NewBatch(rows, m.Codec().Dim())
	x.Given = given
	plan.Start(x, seed, 0)
	const run = 480
	parallel.Each((rows+run-1)/run, func(i int) {
		must.Get(0, plan.Run(context.Background(), d, x.Slice(i*run, min(i*run+run, rows)), seed, uint64(i*run), nil))
	})
	return m.Codec().Decode(x)
}

func train(f *table.Frame, o Options) *Model { return must.Get(Train(context.Background(), f, o)) }

func share(f *table.Frame, holds func(i int) bool) float64 {
	n := 0.0
	for i := range f.Rows {
		if holds(i) {
			n++
		}
	}
	return n / float64(f.Rows)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g ± %.2g", what, got, want, tolerance)
	}
}

func TestPointsOfAnyMeanAndScales(t *testing.T) {
	for _, c := range []struct {
		mean   float64
		scales []float64
	}{{1e6, []float64{1, 1}}, {0, []float64{1e-6, 1e-6}}, {5, []float64{1e3, 1e-3, 0}}} {
		m := train(gaussianPoints(8000, c.mean, c.scales...), Options{Width: 32, Depth: 2, Updates: 600, Minibatch: 256})
		rows := sample(m, 4000)
		for j, s := range c.scales {
			mean, deviation := stat.MeanStdDev(rows.AppendColumn(nil, j), nil)
			near(t, "a mean", mean, c.mean, 0.1*s+1e-12)
			near(t, "a deviation", deviation, s, 0.07*s+1e-12)
		}
		near(t, "the correlation", stat.Correlation(rows.AppendColumn(nil, 0), rows.AppendColumn(nil, 1), nil), 0.8, 0.04)
	}
}

// nearness returns the share of new rows that are nearer to a row of seen than to
// any of as many rows of unseen.
func nearness(rows, seen, unseen *table.Frame) float64 {
	nearest := func(i int, f *table.Frame) float64 {
		least := math.Inf(1)
		for k := range f.Rows {
			sum := 0.0
			for j := range f.Schema.Width() {
				sum += math.Abs(rows.At(i, j) - f.At(k, j))
			}
			least = min(least, sum)
		}
		return least
	}
	return share(rows, func(i int) bool { return nearest(i, seen) < nearest(i, unseen) })
}

// Each row is there three times, so a split that parted the copies would not notice.
func TestTrainingStopsBeforeItMemorises(t *testing.T) {
	const n, dim = 100, 12
	all := gaussianPoints(2*n, 0, slices.Repeat([]float64{1}, dim)...)
	seen, unseen := all.Slice(0, n), all.Slice(n, 2*n)
	m := train(table.NewPoints(all.Schema, slices.Repeat(seen.Float64, 3)), Options{Width: 128, Depth: 3, Updates: 20000, Minibatch: 128})
	if h := m.History(); h.Updates > h.Planned/4 {
		t.Errorf("training went on: %+v", h)
	}
	near(t, "the share of rows nearer to the training rows", nearness(sample(m, 1000), seen, unseen), 0.5, 0.12)
}
