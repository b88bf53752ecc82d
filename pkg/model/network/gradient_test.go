package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// The table's questions include blanks, gated numbers, given cells and ranges.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, f := range map[string]*table.Frame{"points": gaussianPoints(500, 0, 1, 0.1, 3), "table": mixedTable(500)} {
		t.Run(name, func(t *testing.T) {
			c := must(newCourse(f))
			s := must(newShape(c.head, 10, 3))
			w, worker := s.randomWeights(1, c.energy, 0.5), newWorker(c, s)
			rows := make([]int32, 400)
			for i := range rows {
				rows[i] = int32(i)
			}
			key := kernel.Key{Seed: 2, Purpose: kernel.Train}
			loss := func() float64 { return worker.loss(worker.forward(newStudent(w), rows, key, 0)) }
			gradient := s.zeroWeights()
			worker.forward(newStudent(w), rows, key, 0)
			worker.backward(newStudent(w), gradient)

			for l, layer := range w.layers {
				for k := 0; k < len(layer.Data); k += 7 {
					const h = 0.02
					at := layer.Data[k]
					layer.Data[k] = at + h
					above := loss()
					layer.Data[k] = at - h
					want := (above - loss()) / (2 * h)
					layer.Data[k] = at
					if got := float64(gradient.layers[l].Data[k]); math.Abs(got-want) > 0.02+0.005*math.Abs(want) {
						t.Errorf("layer %d, weight %d: gradient %g, finite difference %g", l, k, got, want)
					}
				}
			}
		})
	}
}

func TestTruncateMatchesQuadrature(t *testing.T) {
	for _, c := range [][4]float64{{0, 1, -1, 2}, {0.3, 0.01, 1, 8}, {2, 0.25, -8, -1}, {0, 1, 1, 1.00001}, {0, 4, -8, 8}} {
		mean, variance, lo, hi := c[0], c[1], c[2], c[3]
		integral := func(f func(float64) float64) float64 {
			return quad.Fixed(func(z float64) float64 {
				return f(z) * math.Exp(-(z-mean)*(z-mean)/variance/2) / math.Sqrt(2*math.Pi*variance)
			}, lo, hi, 2000, nil, 0)
		}
		mass := integral(func(float64) float64 { return 1 })
		m := integral(func(z float64) float64 { return z }) / mass
		v := integral(func(z float64) float64 { return (z - m) * (z - m) }) / mass
		logMass, gotMean, gotVariance := truncate(mean, variance, lo, hi)
		if math.Abs(logMass-math.Log(mass)) > 1e-4 || math.Abs(gotMean-m) > 1e-6 || math.Abs(gotVariance/v-1) > 1e-4 {
			t.Errorf("%v: got %g %g %g, want %g %g %g", c, logMass, gotMean, gotVariance, math.Log(mass), m, v)
		}
	}
	if logMass, mean, _ := truncate(0, 1e-8, 3, 4); math.IsInf(logMass, 0) || !(mean >= 3 && mean < 3.001) {
		t.Errorf("far from the interval: log mass %g, mean %g", logMass, mean)
	}
}

func randomMatrix(rows, cols int, seed uint64) (kernel.Matrix, *mat.Dense) {
	m, dense := kernel.NewMatrix(rows, cols), mat.NewDense(rows, cols, nil)
	random := rand.New(rand.NewPCG(seed, 0))
	for k := range m.Data {
		m.Data[k] = float32(random.NormFloat64() / float64(1+k%cols))
		dense.Set(k/cols, k%cols, float64(m.Data[k]))
	}
	return m, dense
}

func singularValues(m *mat.Dense) []float64 {
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	return svd.Values(nil)
}

func TestNormBoundIsJustAboveTheNorm(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 64}, {64, 2}, {100, 100}} {
		m, dense := randomMatrix(size[0], size[1], 3)
		if ratio := normBound(m) / singularValues(dense)[0]; ratio < 1 || ratio > 1.02 {
			t.Errorf("%v: the bound is %g times the norm", size, ratio)
		}
	}
}

func TestBasisFindsEigenvectors(t *testing.T) {
	const n = 29
	g, dense := randomMatrix(20, n, 4) // of low rank, as gradients often are
	b := newBasis(n)
	b.watch(g)
	for range 60 {
		b.improve()
	}
	for i := range n {
		for j := range i + 1 {
			want := 0.0
			if i == j {
				want = 1
			}
			if got := dot(b.vectors.Row(i), b.vectors.Row(j)); math.Abs(got-want) > 1e-5 {
				t.Fatalf("vectors %d and %d have the product %g", i, j, got)
			}
		}
	}
	rotated := kernel.NewMatrix(g.Rows, n)
	kernel.Product(rotated, g, kernel.Pack(b.columns), kernel.Fused{})
	columns := transposed(new(kernel.Matrix), rotated)
	for i, want := range singularValues(dense)[:4] {
		if got := normalise(columns.Row(i)); math.Abs(got/want-1) > 0.01 {
			t.Errorf("singular value %d is %g, want %g", i, got, want)
		}
	}
}
