package statedependent_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/statedependent"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A law is that of an example spec: a statistic of a row, and its distribution
// function at time t.
type law struct {
	kind      model.Kind
	statistic func(x []float64) float64
	cdf       func(v, t float64) float64
}

func first(x []float64) float64 { return x[0] }

var laws = []law{
	// The sum of the logarithms sees the correlation too.
	{statedependent.GBM, func(x []float64) float64 { return math.Log(x[0] * x[1]) }, func(v, t float64) float64 {
		component := func(mean, variance float64) float64 {
			return distuv.Normal{Mu: mean - 0.2*t, Sigma: math.Sqrt(variance + 0.7*t)}.CDF(v)
		}
		return 0.4*component(0, 0.15) + 0.6*component(0.5, 0.07)
	}},
	{statedependent.CIR, first, func(v, t float64) float64 {
		component := func(rate float64) float64 {
			return distuv.Gamma{Alpha: 2 / 0.49, Beta: 1 / (math.Exp(-t)/rate + 0.49*(1-math.Exp(-t))/2)}.CDF(v)
		}
		return (component(1.5) + component(10)) / 2
	}},
	{statedependent.Jacobi, first, func(v, t float64) float64 {
		tilt := 2 * math.Exp(-2.5*t)
		return (1-0.4*tilt)*distuv.Beta{Alpha: 2, Beta: 3}.CDF(v) + 0.4*tilt*distuv.Beta{Alpha: 3, Beta: 3}.CDF(v)
	}},
}

// distance is Kolmogorov's statistic, which a true sample exceeds 2.23 once in 10,000.
func (l law) distance(rows [][]float64, t float64) float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = l.statistic(row)
	}
	slices.Sort(values)
	n, worst := float64(len(rows)), 0.0
	for i, v := range values {
		worst = max(worst, math.Abs(l.cdf(v, t)-(float64(i)+0.5)/n))
	}
	return worst * math.Sqrt(n)
}

// open reads the example spec, and takes its model through a file.
func (l law) open() model.Model {
	m := must.Get(l.kind.FromSpec(model.Spec{Text: must.Get(os.ReadFile("../../../examples/" + l.kind.Name + ".yaml"))}))
	return must.Get(l.kind.FromFile(must.Get(model.ParseFile(must.Get(m.(model.Stored).File().MarshalBinary())))))
}

func sample(t *testing.T, m model.Model, info diffusion.Info, r solver.Request, n int) (rows [][]float64) {
	plan, x := must.Get(solver.NewPlan(r, info)), diffusion.NewBatch(n, info.Dim)
	plan.Start(x, 1, 0)
	if err := plan.Run(t.Context(), must.Get(m.Open(model.Options{})), x, 1, 0, nil); err != nil {
		t.Fatal(err)
	}
	for i := range n {
		row := make([]float64, x.Dim)
		for j, v := range x.Row(i) {
			row[j] = float64(v)
			if v <= 0 || info.Equation.Name == "jacobi" && v >= 1 {
				t.Fatalf("%s left its domain: %g", info.Equation.Name, v)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

type withoutDivergence[E sde.Equation] struct{ E E }

func (w *withoutDivergence[E]) Init() (int, error)                          { return w.E.Init() }
func (w *withoutDivergence[E]) Drift(dst, x []float64, t float64)           { w.E.Drift(dst, x, t) }
func (w *withoutDivergence[E]) Dispersion(dst, x []float64, t float64)      { w.E.Dispersion(dst, x, t) }
func (w *withoutDivergence[E]) Divergence(dst, _ []float64, _ float64)      { clear(dst) }
func (w *withoutDivergence[E]) Confine(x []float64)                         { w.E.Confine(x) }
func (w *withoutDivergence[E]) Draw(dst []float64, t float64, r *rand.Rand) { w.E.Draw(dst, t, r) }

func TestReversalNeedsTheDivergence(t *testing.T) {
	sde.Register("broken gbm", func() sde.Equation { return new(withoutDivergence[*sde.GBM]) })
	sde.Register("broken cir", func() sde.Equation { return new(withoutDivergence[*sde.CIR]) })
	sde.Register("broken jacobi", func() sde.Equation { return new(withoutDivergence[*sde.Jacobi]) })
	for _, l := range laws {
		m := l.open()
		info := m.Info()
		for _, stop := range []float64{0, 0.3} {
			if d := l.distance(sample(t, m, info, solver.Request{Steps: 150, Time: stop}, 5000), stop); d > 2.23 {
				t.Errorf("%s is %.1f from its law at time %g", l.kind.Name, d, stop)
			}
		}
		broken := *info.Equation
		broken.Name, broken.Parameters = "broken "+broken.Name, `{"E":`+broken.Parameters+`}`
		info.Equation = &broken
		if d := l.distance(sample(t, m, info, solver.Request{Steps: 150}, 1000), 0); d < 5 {
			t.Errorf("%s is only %.1f from its law without div a", l.kind.Name, d)
		}
	}
}

// TestForwardProcessHasTheStatedLaw steps each equation forwards from time 0.
func TestForwardProcessHasTheStatedLaw(t *testing.T) {
	const steps, dt = 100, 0.004
	r := rand.New(rand.NewPCG(3, 4))
	for _, l := range laws {
		e, n, err := sde.Open(l.open().Info().Equation)
		if err != nil {
			t.Fatal(err)
		}
		rows, b, s := make([][]float64, 5000), make([]float64, n), make([]float64, n*n)
		for k := range rows {
			x := make([]float64, n)
			e.Draw(x, 0, r)
			for range steps {
				e.Drift(b, x, 0)
				e.Dispersion(s, x, 0)
				for j := range n {
					x[j] += b[j] * dt
					z := math.Sqrt(dt) * r.NormFloat64()
					for i := range n {
						x[i] += s[i*n+j] * z
					}
				}
				e.Confine(x)
			}
			rows[k] = x
		}
		if d := l.distance(rows, steps*dt); d > 2.23 {
			t.Errorf("%s is %.1f from its law", l.kind.Name, d)
		}
	}
}

// run returns what a task makes of some rows.
func run(t *testing.T, m model.Model, info diffusion.Info, r solver.Request, rows [][]float64) [][]float64 {
	r = must.Get(solver.Fit(t.Context(), r, info, nil, nil))
	plan, x := must.Get(solver.NewPlan(r, info)), diffusion.NewBatch(len(rows), info.Dim)
	portable.AppendAs(x.Data[:0], slices.Concat(rows...)...)
	plan.Start(x, 2, 0)
	must.Get(0, plan.Run(t.Context(), must.Get(m.Open(model.Options{})), x, 2, 0, nil))
	return slices.Collect(slices.Chunk(portable.Widen(x.Data), x.Dim))
}

// An equation that is wrapped has no transition of its own, and takes Euler's steps.
func TestNoiseGivesTheLawAtItsTime(t *testing.T) {
	sde.Register("plain cir", func() sde.Equation { return new(withoutDivergence[*sde.CIR]) })
	r := rand.New(rand.NewPCG(5, 6))
	for _, l := range laws {
		m := l.open()
		info := m.Info()
		e, n, _ := sde.Open(info.Equation)
		rows := slices.Collect(slices.Chunk(make([]float64, 20000*n), n))
		for _, x := range rows {
			e.Draw(x, 0, r)
		}
		for _, time := range []float64{1e-6, 0.4, 8} {
			if d := l.distance(run(t, m, info, solver.Request{Task: solver.Noise, Time: time}, rows), time); d > 2.23 {
				t.Errorf("%s is %.1f from its law at time %g", l.kind.Name, d, time)
			}
		}
		if l.kind.Name == "cir" {
			info.Equation = &diffusion.Equation{Name: "plain cir", Parameters: `{"E":` + info.Equation.Parameters + `}`, Horizon: 1}
			if d := l.distance(run(t, m, info, solver.Request{Task: solver.Noise, Time: 0.4}, rows[:1500]), 0.4); d > 2.23 {
				t.Errorf("Euler's steps end %.1f from the law", d)
			}
		}
	}
}

// The moments of Jacobi's process obey m′ₖ = (sk/2)·((a + k − 1)·mₖ₋₁ − (a + b + k − 1)·mₖ), from any start.
func TestJacobiFromOnePoint(t *testing.T) {
	const rows, time, steps = 40000, 0.3, 30000
	m := laws[2].open()
	for _, start := range []float64{0, 0.9, 1} {
		want := []float64{1, start, start * start, start * start * start, math.Pow(start, 4)}
		for range steps {
			for k := 4.0; k > 0; k-- {
				want[int(k)] += time / steps * k / 2 * ((1+k)*want[int(k)-1] - (4+k)*want[int(k)])
			}
		}
		ends := slices.Concat(run(t, m, m.Info(), solver.Request{Task: solver.Noise, Time: time}, slices.Repeat([][]float64{{start}}, rows))...)
		for k := 1; k <= 4; k++ {
			powers := make([]float64, rows)
			for i, v := range ends {
				powers[i] = math.Pow(v, float64(k))
			}
			if mean, deviation := stat.MeanStdDev(powers, nil); !(math.Abs(mean-want[k]) < 4*deviation/math.Sqrt(rows)) {
				t.Errorf("from %g, moment %d is %g for %g", start, k, mean, want[k])
			}
		}
	}
}

func TestTheScoreIsThatOfTheStatedLaw(t *testing.T) {
	const time, h = 0.3, 1e-3
	for _, l := range laws[1:] {
		m, rows := l.open(), [][]float64{{0.125}, {0.5}, {0.875}}
		for i, score := range run(t, m, m.Info(), solver.Request{Task: solver.Score, Time: time}, rows) {
			below, at, above := l.cdf(rows[i][0]-h, time), l.cdf(rows[i][0], time), l.cdf(rows[i][0]+h, time)
			if want := (above - 2*at + below) / (above - below) * 2 / h; math.Abs(score[0]-want) > 0.01 {
				t.Errorf("%s at %v has the score %g, not %g", l.kind.Name, rows[i], score[0], want)
			}
		}
	}
}

func TestFewStepsStayInTheDomain(t *testing.T) {
	for _, l := range laws {
		m := l.open()
		for steps := range 30 {
			sample(t, m, m.Info(), solver.Request{Steps: steps + 1, Grid: []string{"auto", "uniform"}[steps%2]}, 200)
		}
	}
}

func TestGolden(t *testing.T) {
	sum := sha256.New()
	for _, l := range laws {
		m := l.open()
		sum.Write(raw.Bytes(slices.Concat(sample(t, m, m.Info(), solver.Request{Steps: 20}, 100)...)))
	}
	if got, want := fmt.Sprintf("%x", sum.Sum(nil)[:8]), "1c8f7f3d046d9f1b"; got != want {
		t.Errorf("the hash is %s, not %s: if that is meant, raise solver.Numerics", got, want)
	}
}

func TestBadSpecs(t *testing.T) {
	const gbm = "growth: [0, 0], log_means: [[0, 0]], log_covariances: [[[1, 0], [0, 1]]], "
	for _, c := range []struct {
		kind       model.Kind
		spec, want string
	}{
		{statedependent.CIR, "speed: 1, mean: 1, volatility: 2, rates: [1]", "reaches 0"},
		{statedependent.CIR, "speed: 1, mean: 1, volatility: 1", "must be given"},
		{statedependent.CIR, "speed: 1, mean: 1, volatility: 1, rates: [1], weights: [1, 1]", "one for each"},
		{statedependent.Jacobi, "a: 2, b: 2, speed: 1, tilt: 3", "density negative"},
		{statedependent.Jacobi, "a: 2, b: 2, speed: 1, horizon: -1", "horizon"},
		{statedependent.Jacobi, "a: 2, b: 2, speed: 1, c: 1", `unknown key "c"`},
		{statedependent.GBM, gbm + "covariance: [[1, 2], [2, 1]]", "not positive definite"},
		{statedependent.GBM, gbm + "covariance: [[1, 0.1], [0, 1]]", "not symmetric"},
		{statedependent.GBM, gbm + "covariance: [[1]]", "2 × 2"},
	} {
		if _, err := c.kind.FromSpec(model.Spec{Text: []byte("{" + c.spec + "}")}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.spec, err, c.want)
		}
	}
}

func ExampleNew() {
	// Gamma(2, rate 4) has the mean 0.5, which the forward process takes towards 1.
	m := must.Get(statedependent.New("cir", &sde.CIR{Speed: 1, Mean: 1, Volatility: 1, Rates: []float64{4}}, 1))
	plan, x := must.Get(solver.NewPlan(solver.Request{Steps: 100}, m.Info())), diffusion.NewBatch(2000, 1)
	plan.Start(x, 1, 0)
	if err := plan.Run(context.Background(), must.Get(m.Open(model.Options{})), x, 1, 0, nil); err != nil {
		panic(err)
	}
	var mean float32
	for _, v := range x.Data {
		mean += v / 2000
	}
	fmt.Printf("%.1f\n", mean)
	// Output: 0.5
}
