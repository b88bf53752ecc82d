package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// A spectralNorm divides a layer's matrix by its largest singular value, where
// that is above 1 (Miyato et al. 2018). Levels and biases are left alone, as they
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
		fill(s.v.Data, 1)
	}
	s.packed.SetTransposed(matrix)
	kernel.Product(s.u, s.v, &s.packed, kernel.Fused{})
	normalise(s.u.Data)
	s.packed.Set(matrix)
	kernel.Product(s.v, s.u, &s.packed, kernel.Fused{})
	if s.norm = normalise(s.v.Data); s.norm > 1 {
		scale(flat(matrix), float32(1/s.norm))
	}
}

// correct turns the gradient at the normalised layer into that at the weights behind it.
func (s *spectralNorm) correct(g, layer kernel.Matrix) {
	if s.norm <= 1 {
		return
	}
	along := float32(dot(flat(g.Slice(0, s.rows)), layer.Data))
	for i, u := range s.u.Data {
		addScaled(g.Row(i), g.Row(i), -along*u, s.v.Data)
		scale(g.Row(i), float32(1/s.norm))
	}
}

// normBound returns an upper bound on the largest singular value of m that is
// close to it. The Frobenius norm is a loose bound, and each squaring halves
// the logarithm of its slack. The worst rounding of each product is allowed for.
func normBound(m kernel.Matrix) float64 {
	var a, square kernel.Matrix
	if m.Rows < m.Cols {
		transposed(&a, m)
	} else {
		a.Resize(m.Rows, m.Cols)
		copy(a.Data, flat(m))
	}
	var bound func(squarings int) float64
	bound = func(squarings int) float64 {
		frobenius := normalise(a.Data)
		if squarings == 0 || frobenius <= 1e-30 {
			return frobenius
		}
		rounding := float64(float64(a.Rows+8) * 0x1p-23)
		transposeTimes(&square, a, a)
		a, square = square, a
		return frobenius * math.Sqrt(min(bound(squarings-1)+rounding, 1))
	}
	return bound(8)
}

// siluLipschitz is above the largest slope of SiLU.
const siluLipschitz = 1.0999

// lipschitz returns an upper bound on the Lipschitz constant of a perceptron with
// no residual layers.
func (w weights) lipschitz() float64 {
	bound := normBound(w.matrix(w.depth))
	for l := range w.depth {
		bound *= siluLipschitz * normBound(w.matrix(l))
	}
	return bound
}
