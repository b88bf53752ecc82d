package wasserstein

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

func normals(seed uint64, n int) []float64 {
	random, x := rand.New(rand.NewPCG(seed, 1)), make([]float64, n)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	return x
}

func exact(t rapid.TB, a, b []float64, dim int) float64 {
	t.Helper()
	w, err := Exact(context.Background(), Points(a, dim), Points(b, dim))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// byAssignment repeats each cloud up to a common size, and runs the Hungarian method.
func byAssignment(a, b []float64, dim int) float64 {
	n := len(a) / dim
	for n%(len(b)/dim) != 0 {
		n += len(a) / dim
	}
	cost := func(i, j int) float64 {
		d := floats.Distance(a[(i-1)*dim%len(a):][:dim], b[(j-1)*dim%len(b):][:dim], 2)
		return d * d
	}
	u, v, owner, way := make([]float64, n+1), make([]float64, n+1), make([]int, n+1), make([]int, n+1)
	for i := 1; i <= n; i++ {
		slack, used, at := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]bool, n+1), 0
		for owner[0] = i; owner[at] != 0; {
			used[at] = true
			delta, next := math.Inf(1), 0
			for j := 1; j <= n; j++ {
				if used[j] {
					continue
				}
				if c := cost(owner[at], j) - u[owner[at]] - v[j]; c < slack[j] {
					slack[j], way[j] = c, at
				}
				if slack[j] < delta {
					delta, next = slack[j], j
				}
			}
			for j := range used {
				if slack[j] -= delta; used[j] {
					u[owner[j]], v[j] = u[owner[j]]+delta, v[j]-delta
				}
			}
			at = next
		}
		for ; at != 0; at = way[at] {
			owner[at] = owner[way[at]]
		}
	}
	sum := 0.0
	for j := 1; j <= n; j++ {
		sum += cost(owner[j], j)
	}
	return math.Sqrt(sum / float64(n))
}

func TestExactAgreesWithTheHungarianMethod(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		sizes := rapid.SampledFrom([]int{1, 2, 3, 5, 12, 20, 36, 45, 90, 180})
		n, m, dim := sizes.Draw(t, "n"), sizes.Draw(t, "m"), rapid.IntRange(1, 10).Draw(t, "dim")
		x := normals(rapid.Uint64().Draw(t, "seed"), (n+m)*dim)
		if rapid.Bool().Draw(t, "ties") {
			for i := range x {
				x[i] = math.Round(x[i])
			}
		}
		a, b := x[:n*dim], x[n*dim:]
		floats.Scale(rapid.SampledFrom([]float64{1, 1, 0, 5}).Draw(t, "scale"), b)
		if got, want := exact(t, a, b, dim), byAssignment(a, b, dim); !(math.Abs(got-want) <= 1e-10) {
			t.Fatalf("W₂ = %v, want %v", got, want)
		}
	})
}

func TestPointsOnASlantedLineAgreeWithSorting(t *testing.T) {
	slant := func(x []float64) (plane []float64) {
		for _, v := range x {
			plane = append(plane, 0.6*v, 0.8*v)
		}
		return plane
	}
	a, b := normals(1, 701), normals(2, 533)
	if got, want := exact(t, slant(a), slant(b), 2), exact(t, a, b, 1); math.Abs(got/want-1) > 1e-9 {
		t.Errorf("W₂ = %v, want %v", got, want)
	}
}

func TestExactAtExtremeScales(t *testing.T) {
	a, b := normals(1, 600), normals(2, 600)
	plain := exact(t, a, b, 2)
	for _, scale := range []float64{1e-200, 1e200} {
		got := exact(t, floats.ScaleTo(make([]float64, 600), scale, a), floats.ScaleTo(make([]float64, 600), scale, b), 2)
		if !(math.Abs(got/scale/plain-1) < 1e-9) {
			t.Errorf("at scale %g: %v, want %v", scale, got, scale*plain)
		}
	}
	got := exact(t, append(a, 1e9, 0), append(b, 1e9, 0), 2)
	if want := plain * math.Sqrt(300.0/301); math.Abs(got/want-1) > 1e-7 {
		t.Errorf("with a shared outlier: %v, want %v", got, want)
	}
	if got := exact(t, a, a, 2); got != 0 {
		t.Errorf("a cloud is %v from itself", got)
	}
}

func TestExactRefuses(t *testing.T) {
	good := Points(normals(1, 400), 2)
	for name, bad := range map[string]Cloud{
		"empty": Points([]float64{}, 2), "wider": Points([]float64{1, 2, 3}, 3),
		"NaN": Points([]float64{1, math.NaN()}, 2), "infinite": Points([]float64{1, math.Inf(-1)}, 2),
	} {
		if _, err := Exact(t.Context(), good, bad); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Exact(ctx, good, good); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestBetweenGaussians(t *testing.T) {
	// In the plane, tr (Σ₁^½ Σ₂ Σ₁^½)^½ = √(tr Σ₁Σ₂ + 2√(det Σ₁ det Σ₂)).
	a, b := Gaussian{[]float64{0, 1}, []float64{2, 1, 1, 3}}, Gaussian{[]float64{3, 5}, []float64{1, -0.5, -0.5, 4}}
	want := math.Sqrt(25 + 10 - 2*math.Sqrt(13+2*math.Sqrt(5*3.75)))
	if got, err := BetweenGaussians(a, b); err != nil || math.Abs(got-want) > 1e-12 {
		t.Errorf("W₂ = %v, %v; want %v", got, err, want)
	}
	if got, _ := BetweenGaussians(a, a); got > 1e-14 {
		t.Errorf("a law is %v from itself", got)
	}
}

func TestMeasureSizesItsFloor(t *testing.T) {
	for _, c := range []struct {
		n, m        int
		options     Options
		method      Method
		rows, floor [2]int
	}{
		{600, 600, Options{}, Transport, [2]int{600, 600}, [2]int{300, 300}},
		{600, 100, Options{}, Transport, [2]int{600, 100}, [2]int{500, 100}},
		{1200, 600, Options{Pool: true}, Transport, [2]int{600, 600}, [2]int{600, 600}},
		{5000, 900, Options{MaxPoints: 500}, Subsampled, [2]int{500, 500}, [2]int{500, 500}},
	} {
		a := normals(1, 2*c.n)
		rows := slices.SortedFunc(slices.Chunk(a, 2), slices.Compare) // files are often sorted
		m, err := Measure(t.Context(), Points(slices.Concat(rows...), 2), Points(normals(2, 2*c.m), 2), c.options)
		if err != nil || m.Method != c.method || m.Rows != c.rows || m.FloorRows != c.floor {
			t.Errorf("%+v: %+v, %v", c, m, err)
		}
		if ratio := m.Matched / m.Floor; !(ratio > 0.7 && ratio < 1.4) {
			t.Errorf("%+v: a sample of the same law is at %.2f times the floor", c, ratio)
		}
	}
}
