package mlp

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A spectralNorm divides a layer's matrix by its largest singular value, where
// that is above 1 (Miyato et al. 2018). The context and biases are left alone, as they
// do not pull rows apart.
type spectralNorm struct {
	rows   int
	u, v   kernel.Matrix // one row each: the singular vectors, by power iteration
	norm   float64
	packed kernel.Packed
}

func newSpectralNorm(rows int, layer kernel.Matrix) *spectralNorm {
	s := &spectralNorm{rows: rows, u: kernel.NewMatrix(1, rows), v: kernel.NewMatrix(1, layer.Cols)}
	s.normalise(layer)
	return s
}

func (s *spectralNorm) normalise(layer kernel.Matrix) {
	matrix := layer.Slice(0, s.rows)
	if s.norm == 0 {
		vector.Fill(s.v.Data, 1)
	}
	s.packed.SetTransposed(matrix)
	kernel.Product(s.u, s.v, &s.packed, kernel.Fused{})
	vector.Normalise(s.u.Data)
	s.packed.Set(matrix)
	kernel.Product(s.v, s.u, &s.packed, kernel.Fused{})
	s.norm = vector.Normalise(s.v.Data)
	if s.norm > 1 {
		vector.Scale(vector.Flat(matrix), float32(1/s.norm))
	}
}

// correct turns the gradient at the normalised layer into that at the weights behind it.
func (s *spectralNorm) correct(g, layer kernel.Matrix) {
	if s.norm <= 1 {
		return
	}
	along := float32(vector.Dot(vector.Flat(g.Slice(0, s.rows)), layer.Data))
	for i, u := range s.u.Data {
		vector.AddScaled(g.Row(i), g.Row(i), -along*u, s.v.Data)
		vector.Scale(g.Row(i), float32(1/s.norm))
	}
}

// normBound returns an upper bound on the largest singular value of m that is
// close to it. The Frobenius norm is a loose bound, and each squaring halves
// the logarithm of its slack. The worst rounding of each product is allowed for.
func normBound(m kernel.Matrix) float64 {
	var a, square kernel.Matrix
	if m.Rows < m.Cols {
		vector.Transposed(&a, m)
	} else {
		a.Resize(m.Rows, m.Cols)
		copy(a.Data, vector.Flat(m))
	}
	var bound func(squarings int) float64
	bound = func(squarings int) float64 {
		frobenius := vector.Normalise(a.Data)
		if squarings == 0 || frobenius <= 1e-30 {
			return frobenius
		}
		rounding := float64(float64(a.Rows+8) * 0x1p-23)
		vector.TransposeTimes(&square, a, a)
		a, square = square, a
		return frobenius * math.Sqrt(min(bound(squarings-1)+rounding, 1))
	}
	return bound(8)
}

// siluLipschitz is above the largest slope of SiLU.
const siluLipschitz = 1.0999

// Lipschitz returns an upper bound on the Lipschitz constant of a perceptron with
// no residual layers.
func (w Weights) Lipschitz() float64 {
	bound := normBound(w.Matrix(w.Depth))
	for l := range w.Depth {
		bound *= siluLipschitz * normBound(w.Matrix(l))
	}
	return bound
}
