package solver

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func TestDefaultsKeepTheLawOfRandomMixtures(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	for range 12 {
		var l line
		width := 0.03 * math.Pow(10, random.Float64())
		for range 2 + random.IntN(7) {
			l.weights, l.means = append(l.weights, 0.2+random.Float64()), append(l.means, random.NormFloat64())
			l.variances = append(l.variances, width*width*math.Pow(16, random.Float64()))
		}
		l.weights = scaled(l.weights, 1/sum(l.weights))
		checkLaw(t, "a random mixture", sample(t, l, Request{}, 100_000), l.clean)
	}
}

func TestATunedDefaultServesOnlyPlainRequests(t *testing.T) {
	info, d := open(t, mixture.Ring8())
	tuned, err := Tune(t.Context(), info, d, 1e-3, 2e9)
	if err != nil || tuned == nil || CheckTuned(tuned) != nil {
		t.Fatalf("%+v, %v", tuned, err)
	}
	info.Prefer = diffusion.Preference{Tuned: tuned}
	solve := func(r Request) []float32 {
		return apply(t, mustPlan(t, r, info), d, diffusion.NewBatch(5000, 2), 9).Data
	}
	if off := rms(solve(Request{}), solve(Request{Grid: "log", Steps: 300})); off > 3e-3 {
		t.Errorf("rows are %.2g from the converged ones", off)
	}
	for _, r := range []Request{{Solver: "unipc"}, {Steps: 48}, {Grid: "log"}, {Sigma: 0.1}, {SigmaMax: 9}, {Task: Reverse, Sigma: 1}} {
		if steps := mustPlan(t, r, info).Steps(); steps != uniPC.steps {
			t.Errorf("%+v: %d steps", r, steps)
		}
	}
	if tuned, err = Tune(t.Context(), info, d, 1e-9, 1e9); tuned != nil || err != nil {
		t.Errorf("a tolerance out of reach gives %+v, %v", tuned, err)
	}
}

func TestAFitIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	info, d := open(t, mixture.Ring8())
	one := mustFit(t, Request{Steps: 4}, info, d)
	runtime.GOMAXPROCS(5)
	if five := mustFit(t, Request{Steps: 4}, info, d); !slices.Equal(one.Updates, five.Updates) {
		t.Errorf("%v on one core, and %v on five", one.Updates, five.Updates)
	}
}

func TestAGridThatOverflowsLosesItsTrial(t *testing.T) {
	info, d := open(t, mixture.Ring8())
	s, _ := newSetup(Request{Steps: 2}, info)
	f := newFitter(s, d, nil)
	e, _ := f.pilot(t.Context(), 80, 0.002)
	p, err := f.newPool(t.Context(), e, 50)
	if err != nil {
		t.Fatal(err)
	}
	if _, which, err := p.try(t.Context(), []float64{1, -1, 1e38, 1e38, 1e38}, []float64{1, -1, 0, 0, 0}); which != 1 || err != nil {
		t.Errorf("grid %d wins, %v", which, err)
	}
}

// The gradient that the tape gives is held to differences of whole solves.
func TestGradientAgreesWithDifferences(t *testing.T) {
	for _, r := range []Request{{Steps: 4}, {Steps: 3, Solver: "heun"}} {
		for _, exact := range []bool{true, false} {
			info, d := open(t, mixture.Ring8())
			info.Exact = exact
			s, err := newSetup(r, info)
			if err != nil {
				t.Fatal(err)
			}
			checkGradient(t, newFitter(s, d, nil))
		}
	}
}

func checkGradient(t *testing.T, f *fitter) {
	const delta = 0.01
	e, pilotErr := f.pilot(t.Context(), 80, 0.002)
	p, poolErr := f.newPool(t.Context(), e, 2000)
	if pilotErr != nil || poolErr != nil {
		t.Fatal(pilotErr, poolErr)
	}
	at := make([]float64, f.variables())
	copy(at, []float64{1, 0, -1, -2}[:f.Steps])
	_, g, err := p.normalEquations(t.Context(), at, 1)
	if err != nil {
		t.Fatal(err)
	}
	var off, size float64
	for k, got := range g {
		loss := func(by float64) float64 {
			moved := slices.Clone(at)
			moved[k] += by
			trial, _, _ := p.try(t.Context(), moved)
			return trial.loss
		}
		want := (loss(delta) - loss(-delta)) / (2 * delta) / 1.5
		off, size = math.Hypot(off, got-want), math.Hypot(size, want)
	}
	if !(off < size/20) {
		t.Errorf("%s: the gradient is off by %.3g of %.3g", f.method, off, size)
	}
}
