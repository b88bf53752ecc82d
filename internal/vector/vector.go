// Package vector has short forms of the kernels, for the code of networks.
package vector

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// Flat returns the elements of a dense matrix.
func Flat(m kernel.Matrix) []float32 { return m.Data[:m.Rows*m.Cols] }

// Term returns a·x, for [kernel.Combine].
func Term(a float32, x []float32) kernel.Term { return kernel.Term{A: a, X: x} }

// Scale multiplies x by a.
func Scale(x []float32, a float32) { kernel.Combine(x, Term(a, x)) }

// AddScaled stores x + a·y in dst.
func AddScaled(dst, x []float32, a float32, y []float32) {
	kernel.Combine(dst, Term(1, x), Term(a, y))
}

// Fill sets every element of x to v.
func Fill(x []float32, v float32) {
	for i := range x {
		x[i] = v
	}
}

// Dot sums in float64, in an order that depends on the length alone.
func Dot(x, y []float32) float64 {
	var a, b, c, d float64
	y = y[:len(x)]
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		// A product of two float32 is exact in float64, so fusing changes nothing.
		a += float64(x[0]) * float64(y[0])
		b += float64(x[1]) * float64(y[1])
		c += float64(x[2]) * float64(y[2])
		d += float64(x[3]) * float64(y[3])
	}
	for i, v := range x {
		a += float64(v) * float64(y[i])
	}
	return a + b + c + d
}

// Normalise scales x to unit length, unless it is 0, and returns the length it had.
func Normalise(x []float32) float64 {
	length := math.Sqrt(Dot(x, x))
	if length > 1e-30 {
		Scale(x, float32(1/length))
	}
	return length
}

// Resize makes s a slice of length n and arbitrary content.
func Resize[T any](s *[]T, n int) []T {
	if cap(*s) < n {
		*s = make([]T, n)
	}
	*s = (*s)[:n]
	return *s
}

// Transposed stores mᵀ in dst, which it resizes, and returns it.
func Transposed(dst *kernel.Matrix, m kernel.Matrix) kernel.Matrix {
	dst.Resize(m.Cols, m.Rows)
	kernel.Transpose(*dst, m)
	return *dst
}

// TransposeTimes stores aᵀ·b in dst, which it resizes, and returns it.
func TransposeTimes(dst *kernel.Matrix, a, b kernel.Matrix) kernel.Matrix {
	dst.Resize(a.Cols, b.Cols)
	clear(dst.Data)
	kernel.AddGradient(*dst, a, b)
	return *dst
}

// Join stores the columns of a and then those of b in dst, which it resizes, and returns it.
func Join(dst *kernel.Matrix, a, b kernel.Matrix) kernel.Matrix {
	dst.Resize(a.Rows, a.Cols+b.Cols)
	for i := range a.Rows {
		row := dst.Row(i)
		copy(row[copy(row, a.Row(i)):], b.Row(i))
	}
	return *dst
}
