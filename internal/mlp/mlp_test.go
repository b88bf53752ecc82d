package mlp

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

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
	b.accumulate(g)
	for range 60 {
		b.improve()
	}
	for i := range n {
		for j := range i + 1 {
			want := 0.0
			if i == j {
				want = 1
			}
			if got := vector.Dot(b.vectors.Row(i), b.vectors.Row(j)); math.Abs(got-want) > 1e-5 {
				t.Fatalf("vectors %d and %d have the product %g", i, j, got)
			}
		}
	}
	rotated := kernel.NewMatrix(g.Rows, n)
	kernel.Product(rotated, g, kernel.Pack(b.columns), kernel.Fused{})
	columns := vector.Transposed(new(kernel.Matrix), rotated)
	for i, want := range singularValues(dense)[:4] {
		if got := vector.Normalise(columns.Row(i)); math.Abs(got/want-1) > 0.01 {
			t.Errorf("singular value %d is %g, want %g", i, got, want)
		}
	}
}

// squares is least squares for the targets sin(row + column), from the inputs cos(row·column).
type squares struct{ rows []int32 }

func (s *squares) Inputs(dst kernel.Matrix, b Block) {
	s.rows = b.Rows
	for i, row := range b.Rows {
		for j := range dst.Cols {
			dst.Row(i)[j] = float32(math.Cos(float64(int(row) * (j + 1))))
		}
	}
}

func (s *squares) Gradient(dst, outputs kernel.Matrix) {
	for i, row := range s.rows {
		for j, v := range outputs.Row(i) {
			dst.Row(i)[j] = v - float32(math.Sin(float64(int(row)+j)))
		}
	}
}

func (s *squares) Loss(outputs kernel.Matrix) float64 {
	residuals := kernel.NewMatrix(outputs.Rows, outputs.Cols)
	s.Gradient(residuals, outputs)
	return vector.Dot(residuals.Data, residuals.Data) / 2
}

func TestInt16GradientIsNearTheExactOne(t *testing.T) {
	w, rows := Shape{Inputs: 3, Width: 67, Depth: 3, Outputs: 2}.Random(1, 3, 1), make([]int32, 101)
	for i := range rows {
		rows[i] = int32(i)
	}
	_, want := LossAndGradient(new(squares), w, rows, kernel.Key{})
	net, worker, got := newTrainable(w, true), newWorker(new(squares), w.Shape), w.Zero()
	worker.forward(net, rows, kernel.Key{}, 0)
	worker.backward(net, got)
	for l, layer := range got.Layers {
		vector.AddScaled(layer.Data, layer.Data, -1, want.Layers[l].Data)
		if off := vector.Normalise(layer.Data) / vector.Normalise(want.Layers[l].Data); !(off > 0 && off < 1e-3) {
			t.Errorf("the gradient of layer %d is off by %.2g of its length", l, off)
		}
	}
}

func TestNonFiniteLossStopsTraining(t *testing.T) {
	rows := []int32{0, 1, 2, 3}
	_, err := Train(t.Context(), Shape{Inputs: 3, Width: 8, Depth: 2, Outputs: 2}.Random(1, 3, 1), Config{
		NewObjective: func() Objective { return new(squares) }, Training: rows, Validation: rows, ValidationRows: 4,
		Random: rand.New(rand.NewPCG(1, 1)), Updates: 100, Minibatch: 4, Shards: 2, Rate: 1e30, Forgetting: 16,
	})
	if err == nil || !strings.Contains(err.Error(), "no longer finite") {
		t.Errorf("got %v", err)
	}
}
