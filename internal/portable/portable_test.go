package portable

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/internal/raw"
)

func sin(x float64) float64 { s, _ := Sincos(x); return s }
func cos(x float64) float64 { _, c := Sincos(x); return c }

var functions = []struct {
	name               string
	got, want          func(float64) float64
	low, high          float64
	relative, absolute float64
}{
	{"Exp", Exp, math.Exp, -700, 700, 5e-16, 0},
	{"Expm1", Expm1, math.Expm1, -50, 50, 7e-16, 0},
	{"Log", Log, math.Log, 0, 1e6, 5e-16, 0},
	{"Log1p", Log1p, math.Log1p, -1, 10, 7e-16, 0},
	{"Tanh", Tanh, math.Tanh, -25, 25, 9e-16, 0},
	{"sin", sin, math.Sin, -1000, 1000, 0, 3e-16},
	{"cos", cos, math.Cos, -1000, 1000, 0, 3e-16},
	{"Pow", func(x float64) float64 { return Pow(x, -7.3) }, func(x float64) float64 { return math.Pow(x, -7.3) }, 0, 100, 4e-15, 0},
	{"NormalCDF", NormalCDF, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }, -3, 9, 4e-15, 0},
	{"NormalCDF's tail", NormalCDF, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }, -37, 0, 5e-13, 0},
	{"NormalQuantile", NormalQuantile, mathext.NormalQuantile, 0, 1, 2e-15, 1e-15},
}

// arguments returns points between low and high, half of them close to zero.
func arguments(low, high float64) []float64 {
	r := rand.New(rand.NewPCG(1, 2))
	x := make([]float64, 20000)
	for i := range x {
		x[i] = math.Ldexp(math.FMA(r.Float64(), high-low, low), -r.IntN(40)*(i%2))
	}
	return x
}

func TestFunctionsMatchTheLibraries(t *testing.T) {
	for _, f := range functions {
		for _, x := range arguments(f.low, f.high) {
			if got, want := f.got(x), f.want(x); !(math.Abs(got-want) <= f.absolute+f.relative*math.Abs(want)) {
				t.Errorf("%s(%v) = %v, want %v", f.name, x, got, want)
				break
			}
		}
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for i, c := range [][2]float64{
		{Exp(0), 1}, {Exp(-inf), 0}, {Exp(710), inf}, {Exp(-745), 5e-324}, {Expm1(-inf), -1}, {Expm1(1e-300), 1e-300},
		{Log(1), 0}, {Log(0), -inf}, {Log(-1), nan}, {Log(inf), inf}, {Log1p(-1), -inf}, {Log1p(inf), inf},
		{Pow(2, 10), 1024}, {Pow(-2, 3), -8}, {Pow(0, 0), 1}, {Pow(0, 0.3), 0}, {Pow(0, -1), inf}, {Pow(-1, 0.3), nan}, {Pow(0.5, inf), 0},
		{Tanh(inf), 1}, {Tanh(-inf), -1}, {sin(0), 0}, {cos(0), 1}, {sin(inf), nan},
		{NormalCDF(0), 0.5}, {NormalCDF(inf), 1}, {NormalCDF(-inf), 0},
		{NormalQuantile(0), -inf}, {NormalQuantile(1), inf}, {NormalQuantile(0.5), 0}, {NormalQuantile(2), nan},
	} {
		if !floats.Same(c[:1], c[1:]) {
			t.Errorf("case %d is %v, want %v", i, c[0], c[1])
		}
	}
	for _, f := range functions {
		if got := f.got(nan); !math.IsNaN(got) {
			t.Errorf("%s(NaN) = %v", f.name, got)
		}
	}
	if got, want := NormalQuantile(1e-300), mathext.NormalQuantile(1e-300); math.Abs(got-want) > 1e-13 {
		t.Errorf("NormalQuantile(1e-300) = %v, want %v", got, want)
	}
}

func TestFactorisationsMatchGonum(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "n")
		scale := rapid.SampledFrom([]float64{1, 1e-100, 1e100}).Draw(t, "scale")
		a := mat.NewSymDense(n, nil)
		for range rapid.IntRange(0, 2*n).Draw(t, "rank") { // small whole numbers give repeated eigenvalues
			v := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 1, -1, 2}), n, n).Draw(t, "v")
			a.SymRankOne(a, 1, mat.NewVecDense(n, v))
		}
		var oracle mat.EigenSym
		if !oracle.Factorize(a, false) { // before scaling: gonum can panic on a matrix as small as 1e-100
			t.Fatal("gonum found no eigenvalues")
		}
		want := oracle.Values(nil)
		floats.Scale(scale, want)
		a.ScaleSym(scale, a)
		values, vectors := SymEigen(mat.DenseCopyOf(a).RawMatrix().Data, n)
		var back, identity mat.Dense
		q := mat.NewDense(n, n, vectors)
		back.Product(q.T(), mat.NewDiagDense(n, values), q)
		back.Sub(&back, a)
		identity.Mul(q, q.T())
		if !(floats.Distance(values, want, 1) < 1e-11*scale && back.Norm(1) < 1e-11*scale && math.Abs(identity.Norm(1)-1) < 1e-13) {
			t.Fatalf("eigenvalues %v, want %v; residual %v", values, want, back.Norm(1))
		}

		shifted := mat.DenseCopyOf(a)
		shift := rapid.SampledFrom([]float64{-0.01, 0.01}).Draw(t, "shift")
		for i := range n {
			shifted.Set(i, i, a.At(i, i)-want[0]+shift*scale)
		}
		l, ok := Cholesky(shifted.RawMatrix().Data, n)
		if ok != (shift > 0) {
			t.Fatalf("Cholesky reports %v for a least eigenvalue of %v", ok, shift)
		}
		if ok {
			back.Mul(mat.NewDense(n, n, l), mat.NewDense(n, n, l).T())
			if back.Sub(&back, shifted); !(back.Norm(1) < 1e-11*scale) {
				t.Fatalf("LLᵀ is off by %v", back.Norm(1))
			}
		}
	})
}

// The hash is the same on every processor. Changing it changes users' output.
func TestGolden(t *testing.T) {
	hash := sha256.New()
	for _, f := range functions {
		x := arguments(f.low, f.high)
		for i := range x {
			x[i] = f.got(x[i])
		}
		hash.Write(raw.Bytes(x))
	}
	const n = 20
	a := make([]float64, n*n)
	for i := range a {
		a[i] = 1 / float64(1+(i/n-i%n)*(i/n-i%n))
	}
	values, vectors := SymEigen(a, n)
	l, _ := Cholesky(a, n)
	for _, x := range [][]float64{values, vectors, l} {
		hash.Write(raw.Bytes(x))
	}
	if got, want := fmt.Sprintf("%x", hash.Sum(nil)[:8]), "7c94bb4ebfa58f1c"; got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
}

func TestSoftmax(t *testing.T) {
	logs := []float64{1000, 1000 + math.Log(3), 950}
	top, total := Softmax(logs, 40)
	if math.Abs(logs[0]-0.25) > 1e-12 || math.Abs(logs[1]-0.75) > 1e-12 || logs[2] != 0 || math.Abs(top+Log(total)-1000-math.Log(4)) > 1e-12 {
		t.Error(logs, top, total)
	}
}
