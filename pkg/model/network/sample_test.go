package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// sample draws rows with the model's default solver.
func sample(m *Model, rows int, conditions ...string) *table.Frame {
	return sampleGiven(m, rows, slices.Repeat(must(m.Codec().Given(conditions)), rows), 1)
}

func sampleGiven(m *Model, rows int, given []float32, seed uint64) *table.Frame {
	d := must(m.Open(model.Options{}))
	plan := must(solver.NewPlan(must(solver.Fit(context.Background(), solver.Request{}, m.Info(), d, nil)), m.Info()))
	x := diffusion.NewBatch(rows, m.Codec().Dim())
	x.Given = given
	plan.Start(x, seed, 0)
	const run = 480
	parallel.Each((rows+run-1)/run, func(i int) {
		must(0, plan.Run(context.Background(), d, x.Slice(i*run, min(i*run+run, rows)), seed, uint64(i*run), nil))
	})
	return m.Codec().Decode(x)
}

func train(f *table.Frame, o Options) *Model { return must(Train(context.Background(), f, o)) }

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

func TestConditionalsOfACorrelatedGaussian(t *testing.T) {
	checkConditionals(t, Options{Width: 32, Depth: 2, Updates: 800, Minibatch: 384}, 1500, 0.12)
}

func checkConditionals(t *testing.T, o Options, draws int, tolerance float64) {
	const rho, rest = 0.8, 0.6
	f := makeTable(14000, []table.Column{realColumn("x"), realColumn("y")}, func(random *rand.Rand) []float64 {
		x := random.NormFloat64()
		return []float64{x, rho*x + rest*random.NormFloat64()}
	})
	m := train(f, o)
	density := func(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }
	for _, c := range []struct {
		condition string
		lo, hi    float64
	}{{"x=0", 0, 0}, {"x=-1", -1, -1}, {"x=2", 2, 2}, {"x=0.5..1.5", 0.5, 1.5}, {"x=..0", -9, 0}, {"x=2..", 2, 9}} {
		mean, variance := c.lo, 0.0
		if c.lo < c.hi {
			mass := (math.Erf(c.hi/math.Sqrt2) - math.Erf(c.lo/math.Sqrt2)) / 2
			mean = (density(c.lo) - density(c.hi)) / mass
			variance = 1 + (c.lo*density(c.lo)-c.hi*density(c.hi))/mass - mean*mean
		}
		rows := sample(m, draws, c.condition)
		gotMean, gotDeviation := stat.MeanStdDev(rows.AppendColumn(nil, 0), nil)
		near(t, c.condition+": the mean of x", gotMean, mean, tolerance)
		near(t, c.condition+": the deviation of x", gotDeviation, math.Sqrt(variance), 0.75*tolerance)
		gotMean, gotDeviation = stat.MeanStdDev(rows.AppendColumn(nil, 1), nil)
		near(t, c.condition+": the mean of y", gotMean, rho*mean, tolerance)
		near(t, c.condition+": the deviation of y", gotDeviation, math.Sqrt(rho*rho*variance+rest*rest), 0.75*tolerance)
		t.Logf("%s: y is %.3f ± %.3f, and in closed form %.3f ± %.3f", c.condition, gotMean, gotDeviation, rho*mean, math.Sqrt(rho*rho*variance+rest*rest))
	}
}

func TestMixedTable(t *testing.T) {
	f := mixedTable(10000)
	m := train(f, Options{Width: 48, Depth: 2, Updates: 1000, Minibatch: 384})
	const plan, spend, age = 0, 1, 2

	rows := sample(m, 3000)
	near(t, "the share on the second plan", share(rows, func(i int) bool { return rows.At(i, plan) == 1 }), 0.28, 0.025)
	near(t, "the share of blanks", share(rows, func(i int) bool { return math.IsNaN(rows.At(i, age)) }), 0.2, 0.025)
	near(t, "the share of impossible rows", share(rows, func(i int) bool {
		return (rows.At(i, plan) == 1) != (rows.At(i, spend) > 0) || rows.At(i, plan) > 0 && math.IsNaN(rows.At(i, age))
	}), 0, 0.01)

	rows = sample(m, 1000, "plan=staff", "age=0..")
	ages := slices.Sorted(slices.Values(rows.AppendColumn(nil, age)))
	for k, want := range map[int]float64{250: 56.6, 500: 60, 750: 63.4} {
		near(t, "a quartile of age on the rare plan", ages[k], want, 2)
	}

	rows = sample(m, 1000, "spend=100..")
	near(t, "the share of big spenders on the second plan", share(rows, func(i int) bool { return rows.At(i, plan) == 1 }), 1, 0.02)

	// Of those who spend nothing and are 55 or over, nearly all are staff: giving
	// an age drawn from the range's own share of ages would not find that.
	rows = sample(m, 1000, "spend=0", "age=55..")
	near(t, "the share of staff", share(rows, func(i int) bool { return rows.At(i, plan) == 2 }), 1, 0.05)
}

func TestSmallAndOddTables(t *testing.T) {
	yesNo := make([]table.Column, 200)
	for j := range yesNo {
		yesNo[j] = table.Column{Name: string(rune('一' + j)), Kind: table.Boolean, Levels: []string{"no", "yes"}}
	}
	for name, f := range map[string]*table.Frame{
		"two rows":    mixedTable(2),
		"twenty rows": mixedTable(20),
		"one column":  makeTable(100, []table.Column{realColumn("x")}, func(r *rand.Rand) []float64 { return []float64{r.ExpFloat64()} }),
		"constants":   makeTable(30, []table.Column{realColumn("x")}, func(*rand.Rand) []float64 { return []float64{4} }),
		"yes or no": makeTable(100, yesNo, func(r *rand.Rand) []float64 {
			row := make([]float64, len(yesNo))
			for j := range row {
				row[j] = float64(r.IntN(2))
			}
			return row
		}),
	} {
		rows := sample(train(f, Options{Updates: 30, Width: 16}), 100)
		values := f.AppendColumn(nil, 0)
		if got := rows.AppendColumn(nil, 0); !(slices.Min(got) >= slices.Min(values) && slices.Max(got) <= slices.Max(values)) {
			t.Errorf("%s: the first column runs from %g to %g", name, slices.Min(got), slices.Max(got))
		}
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
