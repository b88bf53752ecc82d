package efron

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/internal/raw"
)

type prior func(*rand.Rand) float64

// measure returns true values, and the same with noise of deviation 1.
func measure(n int, seed uint64, draw prior) (truth, noisy []float64) {
	r := rand.New(rand.NewPCG(seed, 0))
	for range n {
		x := draw(r)
		truth, noisy = append(truth, x), append(noisy, x+r.NormFloat64())
	}
	return truth, noisy
}

func mustCorrect(t testing.TB, values []float64, sigma float64) (means, deviations []float64) {
	t.Helper()
	means, deviations, err := Correct(values, sigma)
	if err != nil {
		t.Fatal(err)
	}
	return means, deviations
}

func meanSquare(x, y []float64) (sum float64) {
	for i := range x {
		sum += (x[i] - y[i]) * (x[i] - y[i])
	}
	return sum / float64(len(x))
}

func ranks(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

func TestSelectionBiasOfTheExponentialExample(t *testing.T) {
	const sets, n, top = 20, 5000, 100
	var before, after float64
	for seed := range uint64(sets) {
		truth, noisy := measure(n, seed, (*rand.Rand).ExpFloat64)
		means, _ := mustCorrect(t, noisy, 1)
		for _, i := range ranks(noisy)[n-top:] {
			before += (noisy[i] - truth[i]) / (sets * top)
			after += (means[i] - truth[i]) / (sets * top)
		}
	}
	t.Logf("the %d largest of %d overstate by %.3f, and by %.3f once corrected", top, n, before, after)
	if math.Abs(before-1) > 0.1 || math.Abs(after) > 0.1 {
		t.Fail()
	}
}

// Under an exponential prior the posterior is N(z − 1, 1), cut off at zero.
func TestAMillionValuesMatchTheClosedForm(t *testing.T) {
	_, noisy := measure(1e6, 1, (*rand.Rand).ExpFloat64)
	probes := []float64{-1, 0, 2, 4, 6}
	means, deviations := mustCorrect(t, append(probes, noisy...), 1)
	for i, z := range probes {
		ratio := distuv.UnitNormal.Prob(z-1) / distuv.UnitNormal.CDF(z-1)
		mean, deviation := z-1+ratio, math.Sqrt(1-ratio*(z-1+ratio))
		if math.Abs(means[i]-mean) > 0.04 || math.Abs(deviations[i]-deviation) > 0.08 {
			t.Errorf("at %g: %.4f ± %.4f, want %.4f ± %.4f", z, means[i], deviations[i], mean, deviation)
		}
	}
}

// oracle returns the posterior means for one who knows the true values, but not their order.
func oracle(truth, noisy []float64) []float64 {
	means := make([]float64, len(noisy))
	for i, z := range noisy {
		var sum, total float64
		for _, x := range truth {
			if d := z - x; math.Abs(d) < 7 {
				w := math.Exp(-d * d / 2)
				sum, total = sum+w*x, total+w
			}
		}
		means[i] = sum / total
	}
	return means
}

func sparse(share float64, slab prior) prior {
	return func(r *rand.Rand) float64 {
		if r.Float64() < share {
			return slab(r)
		}
		return 0
	}
}

func normal(deviation float64) prior {
	return func(r *rand.Rand) float64 { return deviation * r.NormFloat64() }
}

func cauchy(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() }

func TestErrorIsNearTheOraclesUnderManyPriors(t *testing.T) {
	for name, draw := range map[string]prior{
		"no signal":    normal(0),
		"normal":       normal(2),
		"wide":         normal(40),
		"very wide":    normal(600),
		"cauchy":       cauchy,
		"log-normal":   func(r *rand.Rand) float64 { return math.Exp(2 * r.NormFloat64()) },
		"rare effects": sparse(0.05, normal(4)),
		"outliers":     sparse(0.01, normal(1e9)),
		"two near":     sparse(0.3, func(*rand.Rand) float64 { return 4 }),
		"two far":      sparse(0.5, func(*rand.Rand) float64 { return 1000 }),
		"comb":         func(r *rand.Rand) float64 { return 6 * float64(r.IntN(8)) },
	} {
		truth, noisy := measure(3000, 7, draw)
		means, deviations := mustCorrect(t, noisy, 1)
		got, claimed := meanSquare(means, truth), meanSquare(deviations, make([]float64, len(means)))
		best := meanSquare(oracle(truth, noisy), truth)
		t.Logf("%-12s error %.3f, claimed %.3f, oracle %.3f, uncorrected %.3f", name, got, claimed, best, meanSquare(noisy, truth))
		// Where values are sparse the oracle all but knows each one, and doing no harm is the aim.
		if strings.Contains(name, "wide") {
			best = meanSquare(noisy, truth) - 0.08
		}
		if got > best+0.12 || math.Abs(claimed-got) > 0.15 {
			t.Errorf("%s: too far from the oracle, or from the error that it claims", name)
		}
	}
}

func TestFewValuesAreStillImproved(t *testing.T) {
	for name, draw := range map[string]prior{"normal": normal(1), "exponential": (*rand.Rand).ExpFloat64, "rare effects": sparse(0.1, normal(4))} {
		total := 0.0
		for seed := range uint64(100) {
			truth, noisy := measure(minValues, seed, draw)
			means, _ := mustCorrect(t, noisy, 1)
			total += meanSquare(means, truth) / 100
		}
		if t.Logf("%s: %.3f", name, total); total > 0.65 {
			t.Errorf("%s: the squared error fell only from 1 to %.2f", name, total)
		}
	}
}

func TestRoundedValues(t *testing.T) {
	for _, step := range []float64{0.01, 0.1, 0.3, 0.5, 1} {
		_, noisy := measure(20000, 3, normal(1))
		want := make([]float64, len(noisy))
		for i, z := range noisy {
			noisy[i] = step * math.Round(z/step)
			want[i] = noisy[i] / 2
		}
		if means, _ := mustCorrect(t, noisy, 1); meanSquare(means, want) > 0.003 {
			t.Errorf("in steps of %g the means are off by %.3f", step, math.Sqrt(meanSquare(means, want)))
		}
	}
}

func TestUnitsBlanksAndOutliersChangeNothingElse(t *testing.T) {
	_, noisy := measure(2000, 5, (*rand.Rand).ExpFloat64)
	want, wantDeviations := mustCorrect(t, noisy, 1)
	for _, unit := range []struct{ shift, scale float64 }{{0, 1e-200}, {0, 1e200}, {1e9, 1}, {-5, 1e-6}} {
		values := []float64{math.NaN(), 1e290}
		for _, z := range noisy {
			values = append(values, unit.shift+unit.scale*z)
		}
		means, deviations := mustCorrect(t, values, unit.scale)
		if !math.IsNaN(means[0]) || !math.IsNaN(deviations[0]) || means[1] != 1e290 || deviations[1] != unit.scale {
			t.Errorf("%v: a blank and an outlier became %v ± %v", unit, means[:2], deviations[:2])
		}
		for i := range noisy {
			if math.Abs((means[i+2]-unit.shift)/unit.scale-want[i]) > 0.01 || math.Abs(deviations[i+2]/unit.scale-wantDeviations[i]) > 0.01 {
				t.Fatalf("%v: value %d became %g ± %g, want %g ± %g", unit, i, means[i+2], deviations[i+2], want[i], wantDeviations[i])
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	_, noisy := measure(1000, 1, normal(1))
	for _, c := range []struct {
		values []float64
		sigma  float64
		want   string
	}{
		{noisy, 0, "must be above 0"},
		{noisy, math.NaN(), "must be above 0"},
		{nil, 1, "at least 50, but there are 0"},
		{append([]float64{math.NaN()}, noisy[:49]...), 1, "there are 49"},
		{append([]float64{1, math.Inf(-1)}, noisy...), 1, "row 2 holds -Inf"},
		{make([]float64, 100), 1, "100% of the values equal 0"},
		{append(make([]float64, 250), noisy...), 1, "20% of the values equal 0"},
		{noisy, 3, "σ is too large"},
	} {
		if _, _, err := Correct(c.values, c.sigma); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAnyColumnGivesOrderedMeansWithinItsRange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var values []float64
		for range rapid.IntRange(1, 5).Draw(t, "clusters") {
			centre, step := rapid.Float64Range(-40, 40).Draw(t, "centre"), rapid.Float64Range(1e-9, 4).Draw(t, "step")
			_, noisy := measure(rapid.IntRange(minValues, 300).Draw(t, "n"), rapid.Uint64().Draw(t, "seed"), normal(rapid.Float64Range(0, 20).Draw(t, "spread")))
			for _, z := range noisy {
				values = append(values, centre+step*math.Round(z/step))
			}
		}
		slices.Sort(values)
		means, deviations, err := Correct(values, 1)
		if err != nil {
			t.Skip(err)
		}
		if !slices.IsSorted(means) || means[0] < values[0] || means[len(means)-1] > values[len(values)-1] {
			t.Fatal("the means are out of order or out of range")
		}
		for i, d := range deviations {
			if !(d > 0 && d < 6 && math.Abs(means[i]-values[i]) < 7) {
				t.Fatalf("%g became %g ± %g", values[i], means[i], d)
			}
		}
	})
}

func TestSplinesHoldEveryParabola(t *testing.T) {
	parabola := func(x float64) float64 { return 3 + x - x*x/7 }
	for _, knots := range [][]float64{{2, 5, 20}, {2, 3.5, 7, 12.25, 14, 20}} {
		for i, row := range splineBasis(knots, 24) {
			got := 0.0
			for k, knot := range knots {
				got += row[k] * parabola(knot)
			}
			if want := parabola(float64(i)); math.Abs(got-want) > 1e-9 {
				t.Errorf("%d knots give %g at %d, want %g", len(knots), got, i, want)
			}
		}
	}
}

func TestGoldenBits(t *testing.T) {
	draws, values := make([]float32, 3*4000), make([]float64, 4000)
	kernel.Normal(draws, 3, kernel.Key{Seed: 1}, 0)
	for i := range values {
		values[i] = float64(draws[3*i]/draws[3*i+1] + draws[3*i+2])
	}
	means, deviations := mustCorrect(t, values, 1)
	const want = "8a6ab829aae648fa"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(raw.Bytes(append(means, deviations...)))); got != want {
		t.Errorf("the hash is %s, want %s", got, want)
	}
}

func BenchmarkMillion(b *testing.B) {
	for _, deviation := range []float64{1, 1e3, 1e5} {
		_, noisy := measure(1e6, 1, normal(deviation))
		b.Run(fmt.Sprint(deviation), func(b *testing.B) {
			for b.Loop() {
				mustCorrect(b, noisy, 1)
			}
		})
	}
}
