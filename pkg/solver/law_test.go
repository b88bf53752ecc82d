package solver

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// checkLaw applies Kolmogorov's test at the 0.01% level.
func checkLaw(t *testing.T, what string, x []float64, cdf func(float64) float64) {
	t.Helper()
	n, worst := float64(len(x)), 0.0
	for i, v := range slices.Sorted(slices.Values(x)) {
		worst = max(worst, math.Abs(cdf(v)-(float64(i)+0.5)/n))
	}
	if limit := 2.23 / math.Sqrt(n); !(worst < limit) {
		t.Errorf("%s: the distribution function is off by %.4f, over %.4f", what, worst, limit)
	}
}

func (l line) clean(x float64) float64 { return l.cdf(x, 0) }

func sample(t *testing.T, l line, r Request, rows int) []float64 {
	info, d := l.fast(t)
	p := mustFit(t, r, info, d)
	return finished(p, info, apply(t, p, d, diffusion.NewBatch(rows, 1), 7))
}

func TestEverySolverAndGridSamplesTheModel(t *testing.T) {
	for _, solver := range Names() {
		checkLaw(t, solver, sample(t, twoModes, Request{Solver: solver}, 10000), twoModes.clean)
	}
	for _, grid := range Grids() {
		checkLaw(t, grid, sample(t, twoModes, Request{Grid: grid, Steps: 500}, 5000), twoModes.clean)
	}
}

func TestDefaultsLeaveNoVisibleError(t *testing.T) {
	for name, l := range map[string]line{
		"far from 0":   {twoModes.weights, []float64{1e6 - 1, 1e6 + 1}, twoModes.variances},
		"tiny":         {twoModes.weights, []float64{-1e-6, 1e-6}, []float64{4e-14, 9e-14}},
		"huge":         {twoModes.weights, []float64{-1e6, 1e6}, []float64{4e10, 9e10}},
		"three scales": {[]float64{0.3, 0.69, 0.01}, []float64{-1, 1, 8}, []float64{1e-4, 0.04, 1}},
	} {
		checkLaw(t, name, sample(t, l, Request{}, 100_000), l.clean)
	}
}

func TestNoisingThenReversing(t *testing.T) {
	const rows, time = 10000, 0.3
	info, d := twoModes.fast(t)
	clean := finished(mustPlan(t, Request{}, twoModes.info()), twoModes.info(), twoModes.exact(rows))
	for _, name := range diffusion.Processes() {
		process, _ := diffusion.NewProcess(name, info.Scale)
		lawAt := func(t float64) func(float64) float64 {
			return func(y float64) float64 { return twoModes.cdf(y/process.Alpha(t), process.Sigma(t)) }
		}
		forward := mustPlan(t, Request{Task: Noise, Process: name, Time: 2 * time}, info)
		noisy := finished(forward, info, apply(t, forward, nil, encoded(info, clean), 1))
		checkLaw(t, name+" forward", noisy, lawAt(2*time))

		r := Request{Task: Draw, Solver: "euler-maruyama", Process: name, Sigma: process.Sigma(2 * time), Steps: 400}
		back := mustFit(t, r, info, d)
		x := apply(t, back, d, encoded(info, scaled(noisy, 1/process.Alpha(2*time))), 2)
		checkLaw(t, name+" reversed", finished(back, info, x), twoModes.clean)

		r = Request{Solver: "euler-maruyama", Process: name, Grid: "uniform", Time: time, Steps: 400}
		checkLaw(t, name+" in between", sample(t, twoModes, r, rows), lawAt(time))
	}
}

func TestDrawIsFromThePosterior(t *testing.T) {
	info, d := bell.fast(t)
	for _, sigma := range []float64{1e-3, 0.5, 300} {
		share := bell.variances[0] / (bell.variances[0] + sigma*sigma)
		posterior := line{[]float64{1}, []float64{bell.posteriorMean(2, sigma)}, []float64{share * sigma * sigma}}
		p := mustFit(t, Request{Task: Draw, Sigma: sigma}, info, d)
		x := apply(t, p, d, encoded(info, slices.Repeat([]float64{2}, 20000)), 3)
		checkLaw(t, fmt.Sprint("σ = ", sigma), finished(p, info, x), posterior.clean)
	}
}

// TestReversedOUIsLocalization follows dY = m dτ + dB by hand, on the plan's noise.
func TestReversedOUIsLocalization(t *testing.T) {
	const rows = 50
	info := twoModes.info()
	sigmas := mustPlan(t, Request{Grid: "log", Steps: 1000, SigmaMax: 5, Sigma: 0.1}, info).Sigmas
	z := diffusion.NewBatch(rows, 1)
	for _, c := range []struct {
		solver, process string
		within          float64
	}{{"euler-maruyama", "localization", 1e-4}, {"ddpm", "ou", 1e-4}, {"euler-maruyama", "ou", 0.01}, {"exponential", "ou", 0.01}} {
		p := mustPlan(t, Request{Solver: c.solver, Process: c.process, Sigmas: sigmas}, info)
		x, y := diffusion.NewBatch(rows, 1), make([]float64, rows)
		p.Start(x, 4, 0)
		for i, v := range x.Data {
			y[i] = float64(v) / 25
		}
		gaps := make([]float64, rows)
		err := p.Run(t.Context(), twoModes, x, 4, 0, func(s Snapshot) {
			tau, next := math.Pow(sigmas[s.Step], -2), math.Pow(sigmas[s.Step+1], -2)
			kernel.Normal(z.Data, z.Dim, kernel.Key{Seed: 4, Purpose: kernel.Step, Step: uint32(s.Step)}, 0)
			for i, v := range s.State.Data {
				state := s.Alpha * float64(v)
				if c.process == "ou" {
					state *= math.Sqrt(tau * (1 + tau))
				}
				gaps[i] = max(gaps[i], math.Abs(state-y[i])/(1+tau))
				y[i] += twoModes.posteriorMean(y[i]/tau, sigmas[s.Step])*(next-tau) + math.Sqrt(next-tau)*float64(z.Data[i])
			}
		})
		// A row on the ridge between two modes magnifies any difference.
		slices.Sort(gaps)
		if gap := gaps[rows*4/5]; err != nil || gap > c.within {
			t.Errorf("%s on %s strays %.2g from localization (%v)", c.solver, c.process, gap, err)
		}
	}
}

func TestBarycentreIsAMartingale(t *testing.T) {
	const rows = 20000
	info, d := twoModes.fast(t) // centred, with unit variance
	p, x := mustFit(t, Request{Solver: "euler-maruyama", Process: "localization", Steps: 200}, info, d), diffusion.NewBatch(rows, 1)
	p.Start(x, 6, 0)
	err := p.Run(t.Context(), d, x, 6, 0, func(s Snapshot) {
		mean := 0.0
		for _, m := range s.Barycentre.Data {
			mean += float64(m) / rows
		}
		if math.Abs(mean) > 4/math.Sqrt(rows) {
			t.Errorf("step %d: the mean barycentre is %.4f from the model's mean", s.Step, mean)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
