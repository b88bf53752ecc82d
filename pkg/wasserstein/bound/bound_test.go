package bound

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

func mix(t *testing.T, p mixture.Parameters) *mixture.Model {
	t.Helper()
	m, err := mixture.New(p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func normal(t *testing.T, variance float64, mean ...float64) *mixture.Model {
	return mix(t, mixture.Parameters{Means: [][]float64{mean}, Variances: []float64{variance}})
}

func compute(t *testing.T, m model.Model, o Options) *Result {
	t.Helper()
	r, err := Compute(t.Context(), m, o)
	if err == nil {
		_, err = json.Marshal(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %.7g, want %.7g", name, got, want)
	}
}

// opaque hides all of a model but its denoiser.
type opaque struct{ model.Model }

// biased adds 0.1 to the score of the OU process's own state.
type biased struct{ *mixture.Model }

func (b biased) bias(sigma float64) float64 {
	unit := b.Info().Unit()
	return 0.1 * unit / math.Hypot(1, sigma*unit)
}

func (b biased) Score(dst, x []float64, sigma float64) {
	b.Model.Score(dst, x, sigma)
	floats.AddConst(b.bias(sigma), dst)
}

func (b biased) Open(o model.Options) (diffusion.Denoiser, error) {
	d, err := b.Model.Open(o)
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		err := d.Denoise(ctx, dst, x, sigma)
		for i := range dst.Data {
			dst.Data[i] += float32(sigma * sigma * b.bias(sigma))
		}
		return err
	}), err
}

func TestTheEqualityCase(t *testing.T) {
	const want = 0.0735437 // the bound and the true distance, for T = 3
	truth := normal(t, 0.25, 0)
	r := compute(t, biased{truth}, Options{
		Truth: truth, lowest: 1e-6, Rows: 128,
		Solver: solver.Request{Solver: "dpmpp-2m-sde", Grid: "karras", Steps: 200, SigmaMax: math.Sqrt(math.Expm1(6))},
	})
	t.Logf("theorem %.7f ± %.1g, coupled by fine solves %.7f", r.Theorem, r.TheoremError, r.Coupling.Model)
	near(t, "the theorem", r.Theorem, want, 1e-3)
	near(t, "the distance of fine solves", r.Coupling.Model, want, 3e-3)
	near(t, "J", *r.ScoreLoss, 0.03, 2e-3)
	c := r.Curves
	for k, time := range c.T {
		v := 1 - 0.75*math.Exp(-2*time)
		near(t, "b", c.B[k], 0.01, 1e-6)
		near(t, "L_s", c.Ls[k], -1/v, 1e-6)
		near(t, "I", math.Exp(c.LogI[k]), math.Exp(-time)*0.25/v, 2e-3)
	}
	near(t, "the sum of the shares", floats.Sum(c.Share), 1, 1e-9)
	if r.Certainty != Certified || r.Vacuous != "" || r.Theorem > *r.Corollary || *r.Corollary > r.DenoisingCorollary {
		t.Errorf("%s %q: theorem %v, corollaries %v and %v", r.Certainty, r.Vacuous, r.Theorem, *r.Corollary, r.DenoisingCorollary)
	}
}

// lineDistance integrates the gap between the quantile functions of two mixtures.
func lineDistance(p, q mixture.Parameters) float64 {
	quantile := func(p mixture.Parameters, u float64) float64 {
		low, high := -1e5, 1e5
		for range 42 {
			x, mass := (low+high)/2, 0.0
			for k, w := range p.Weights {
				mass += w * distuv.UnitNormal.CDF((x-p.Means[k][0])/math.Sqrt(p.Variances[k]))
			}
			if mass < u*floats.Sum(p.Weights) {
				low = x
			} else {
				high = x
			}
		}
		return low
	}
	gap := func(z float64) float64 {
		return quantile(p, distuv.UnitNormal.CDF(z)) - quantile(q, distuv.UnitNormal.CDF(z))
	}
	// A quantile function all but jumps between components, so a step is halved where it does.
	var integral func(a, b, atA, atB float64) float64
	integral = func(a, b, atA, atB float64) float64 {
		middle := (a + b) / 2
		at := gap(middle)
		if b-a > 1e-6 && math.Abs(atA-at)+math.Abs(atB-at) > 0.1*math.Abs(at)+0.01 {
			return integral(a, middle, atA, at) + integral(middle, b, at, atB)
		}
		return (b - a) * distuv.UnitNormal.Prob(middle) * at * at
	}
	sum := 0.0
	for z := -7.0; z < 7; z += 0.04 {
		sum += integral(z, z+0.04, gap(z), gap(z+0.04))
	}
	return math.Sqrt(sum)
}

// randomPair returns a law, a perturbed model of it, and the W₂ between them.
func randomPair(t *testing.T, seed uint64) (truth, perturbed *mixture.Model, distance float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	size := math.Pow(10, -1.5*random.Float64()) / 2
	nudge := func() float64 { return size * random.NormFloat64() }
	var p, q mixture.Parameters
	if seed%2 == 0 {
		gaussian := func(mean []float64, a, b, c float64) mixture.Parameters {
			return mixture.Parameters{Means: [][]float64{mean}, Covariances: [][]float64{{a*a + 0.01, a * b, a * b, b*b + c*c + 0.01}}}
		}
		a, b, c := 0.5+random.Float64(), random.NormFloat64(), 0.3+random.Float64()
		p, q = gaussian([]float64{1, -2}, a, b, c), gaussian([]float64{1 + nudge(), -2 + nudge()}, a+nudge(), b+nudge(), c+nudge())
		distance, _ = wasserstein.BetweenGaussians(
			wasserstein.Gaussian{Mean: p.Means[0], Covariance: p.Covariances[0]}, wasserstein.Gaussian{Mean: q.Means[0], Covariance: q.Covariances[0]})
		return mix(t, p), mix(t, q), distance
	}
	variance, widening := 0.1+random.Float64(), math.Exp(nudge())
	for range 2 + random.IntN(2) {
		mean, weight := random.NormFloat64(), 0.2+random.Float64()
		p.Means, p.Weights, p.Variances = append(p.Means, []float64{mean}), append(p.Weights, weight), append(p.Variances, variance)
		q.Means, q.Weights, q.Variances = append(q.Means, []float64{mean + nudge()}), append(q.Weights, weight*math.Exp(nudge())), append(q.Variances, variance*widening)
	}
	return mix(t, p), mix(t, q), lineDistance(p, q)
}

func TestNoBoundFallsBelowTheTrueDistance(t *testing.T) {
	var theorems, couplings []float64
	for seed := range uint64(40) {
		truth, perturbed, distance := randomPair(t, seed)
		request := solver.Request{Solver: []string{"unipc", "dpmpp-2m-sde"}[seed/2%2], Grid: "karras", Steps: 128}
		r := compute(t, perturbed, Options{Truth: truth, Solver: request, Rows: 512, Seed: seed})
		if r.Certainty != Certified || r.Theorem+r.TheoremError < distance || *r.Coupled+r.Coupling.Error < distance {
			t.Errorf("seed %d: W₂ is %v; %s theorem %v ± %v, coupled %v ± %v",
				seed, distance, r.Certainty, r.Theorem, r.TheoremError, *r.Coupled, r.Coupling.Error)
		}
		theorems, couplings = append(theorems, r.Theorem/distance), append(couplings, *r.Coupled/distance)
	}
	slices.Sort(theorems)
	slices.Sort(couplings)
	t.Logf("over the true distance, least and median: theorem %.3f, %.3f; coupled %.3f, %.3f", theorems[0], theorems[20], couplings[0], couplings[20])
	if theorems[20] > 3 || couplings[20] > 1.5 || couplings[0] < 0.8 {
		t.Error("the bounds are far from the true distances")
	}
}

func TestASearchFindsWhatIsProvedAndSaysEstimated(t *testing.T) {
	for dim, least := range map[int]float64{2: 0.95, 12: 0.7} {
		far := make([]float64, dim)
		far[0], far[1] = 2, 1
		m := mix(t, mixture.Parameters{Means: [][]float64{make([]float64, dim), far}, Variances: []float64{0.3, 0.3}})
		o := Options{Truth: normal(t, 1, far...), Rows: 256, lowest: 0.01, Solver: solver.Request{Grid: "karras"}}
		proved, searched := compute(t, m, o), compute(t, opaque{m}, o)
		if proved.Certainty != Certified || searched.Certainty != Estimated {
			t.Errorf("%s and %s", proved.Certainty, searched.Certainty)
		}
		// The proof is sharp here, and a search can only fall short of it.
		if part := searched.Theorem / proved.Theorem; part > 1.01 || part < least {
			t.Errorf("in %d dimensions the estimate is %v of the proved bound", dim, part)
		}
	}
}

// loose proves far too large an L_s, as a product of spectral norms does.
type loose struct{ *mixture.Model }

func (loose) ScoreLipschitz(sigma float64) float64 { return 5 / (1 + sigma*sigma) }

func TestALooseProofGetsAnEstimateBesideIt(t *testing.T) {
	r := compute(t, loose{normal(t, 1, 0.5)}, Options{Truth: normal(t, 1, 0), Rows: 32, Solver: solver.Request{Grid: "karras"}})
	if r.Certainty != Certified || r.Vacuous == "" || r.Estimate == nil {
		t.Fatalf("%s, vacuous %q, estimate %v", r.Certainty, r.Vacuous, r.Estimate)
	}
	near(t, "the estimate", r.Estimate.Theorem, 0.5, 0.01)
}

func TestTheProcessOnlyNamesTheTimes(t *testing.T) {
	for _, process := range diffusion.Processes() {
		r := compute(t, normal(t, 4, 1), Options{Truth: normal(t, 4, 0), Rows: 32, Solver: solver.Request{Process: process, Grid: "karras"}})
		near(t, process, r.Theorem, 1, 0.005)
		// The curves must give the same integral over the process's own time.
		c, sum := r.Curves, 0.0
		for k := range c.T[1:] {
			sum += (c.T[k+1] - c.T[k]) * (math.Exp(c.LogIntegrand[k]) + math.Exp(c.LogIntegrand[k+1])) / 2
		}
		p, _ := diffusion.NewProcess(process, 2)
		near(t, process+" over time", sum/p.Alpha(c.T[0]), r.Terms.Score, 0.03)
	}
}

func TestFewerStepsShowAsSolverError(t *testing.T) {
	for _, name := range solver.Names() {
		gap := func(steps int) float64 {
			return compute(t, normal(t, 1, 0), Options{Rows: 64, Solver: solver.Request{Solver: name, Grid: "karras", Steps: steps}}).Terms.Solver
		}
		if few, many := gap(10), gap(200); many > few/4 {
			t.Errorf("%s: %v at 10 steps and %v at 200", name, few, many)
		}
	}
	if r := compute(t, normal(t, 1, 0), Options{Rows: 16, Solver: solver.Request{Solver: "ddpm", Steps: solver.MaxSteps}}); *r.Coupled > 0.05 {
		t.Errorf("at the most steps the coupled bound is %v", *r.Coupled)
	}
}

func TestSeparateModesMakeTheTheoremVacuous(t *testing.T) {
	r := compute(t, mix(t, mixture.Parameters{Means: [][]float64{{-1}, {1}}, Variances: []float64{1e-4, 1e-4}}), Options{Rows: 64})
	near(t, "log I", slices.Max(r.Curves.LogI), 1e4, 0.02) // Δ²/4s²
	if r.Theorem != Huge || !strings.Contains(r.Vacuous, "modes") || *r.Coupled > 0.3 {
		t.Errorf("theorem %v (%q), coupled %v", r.Theorem, r.Vacuous, *r.Coupled)
	}
}

func TestWithDataTheDenoisingLossStandsIn(t *testing.T) {
	m := normal(t, 1, 3)
	rows := table.NewPoints(table.PointSchema(table.Float64, []int{1}, nil), m.Draw(4000, 5))
	r := compute(t, m, Options{Data: rows, Rows: 2000})
	// For N(0, 1), b = 1/σ²(1 + σ²) and Iα = 1/(1 + σ²), so the integral is 2.
	near(t, "the score term", r.Terms.Score, 2, 0.06)
	if r.Coupled != nil || r.Corollary != nil || r.Certainty == Certified || r.Caveat == "" || !strings.Contains(r.Vacuous, "denoising loss") {
		t.Errorf("coupled %v, corollary %v, vacuous %q", r.Coupled, r.Corollary, r.Vacuous)
	}
}

// stepped answers only at the levels of its schedule, as image models do.
type stepped struct{ model.Model }

func (s stepped) Info() diffusion.Info {
	info := s.Model.Info()
	info.Schedule, info.Discrete = floats.LogSpan(make([]float64, 1000), 0.01, 80), true
	info.SigmaMin, info.SigmaMax = 0.01, 80
	return info
}

func TestADiscreteModelIsAskedOnlyAtItsLevels(t *testing.T) {
	m := stepped{normal(t, 1, 0.5)}
	schedule := m.Info().Schedule
	r := compute(t, m, Options{Truth: normal(t, 1, 0), Rows: 64, Open: func(o model.Options) (diffusion.Denoiser, error) {
		d, err := m.Open(o)
		return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
			if _, found := slices.BinarySearch(schedule, sigma); !found {
				return errors.New("not a level of the schedule")
			}
			return d.Denoise(ctx, dst, x, sigma)
		}), err
	}})
	near(t, "the theorem", r.Theorem, 0.51, 0.02)
}

func TestComputeRefuses(t *testing.T) {
	m := normal(t, 1, 0)
	broken := func(model.Options) (diffusion.Denoiser, error) {
		return diffusion.DenoiserFunc(func(context.Context, diffusion.Batch, diffusion.Batch, float64) error {
			return errors.New("the scorer is gone")
		}), nil
	}
	for want, o := range map[string]Options{
		"needs a truth":      {},
		"the truth has 2":    {Truth: normal(t, 1, 0, 0)},
		"not 3":              {Truth: m, Rows: 3},
		"the scorer is gone": {Truth: m, Open: broken},
	} {
		if _, err := Compute(t.Context(), opaque{m}, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestOnlyTheRowsInUseAreEncoded(t *testing.T) {
	m := normal(t, 1, 3)
	values := append(m.Draw(100_000, 5), 1e300) // which the codec would refuse
	compute(t, m, Options{Data: table.NewPoints(table.PointSchema(table.Float64, []int{1}, nil), values), Rows: 64})
}

func TestAKindIsRefusedBeforeATargetIsAskedFor(t *testing.T) {
	m := model.FromDenoiser("gbm", "1", diffusion.Info{Dim: 1, Equation: &diffusion.Equation{}}, nil)
	if _, err := Compute(t.Context(), m, Options{}); err == nil || !strings.Contains(err.Error(), "depends on its state") {
		t.Errorf("got %v", err)
	}
}

type mirrored struct{ model.Model }

func (m mirrored) Info() diffusion.Info {
	info := m.Model.Info()
	info.Mirror = true
	return info
}

func TestAMirroredModelKeepsItsPathsPaired(t *testing.T) {
	m := normal(t, 1, 0)
	if r := compute(t, mirrored{m}, Options{Truth: m, Rows: 64}); r.Coupling.Paired > 0.2 {
		t.Errorf("paired solves are %v apart", r.Coupling.Paired)
	}
}

func TestEachTaskReportsItsProgressToTheEnd(t *testing.T) {
	var tasks []string
	var last, end int64
	compute(t, normal(t, 1, 0), Options{Rows: 16, Progress: func(task string, done, total int64) {
		if done == 0 && last == end {
			tasks = append(tasks, task)
		} else if done <= last || total != end {
			t.Errorf("%s is at %d of %d, after %d of %d", task, done, total, last, end)
		}
		last, end = done, total
	}})
	if len(tasks) != 5 || last != end {
		t.Errorf("the tasks were %q, and the last ended at %d of %d", tasks, last, end)
	}
}

func TestOnlyAProofIsCalledLoose(t *testing.T) {
	modes := mix(t, mixture.Parameters{Means: [][]float64{{-1}, {1}}, Variances: []float64{0.01, 0.01}})
	for _, m := range []model.Model{modes, opaque{modes}} {
		r := compute(t, m, Options{Truth: modes, Rows: 64})
		if !strings.Contains(r.Vacuous, "separate modes") || strings.Contains(r.Vacuous, "proof") != (r.Certainty == Certified) {
			t.Errorf("a bound that is %s is vacuous as %q", r.Certainty, r.Vacuous)
		}
	}
}
