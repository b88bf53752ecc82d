package spin

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A spectrum holds the extreme eigenvalues of a symmetric matrix.
type spectrum struct {
	bottom, top float64
	vector      []float64 // the unit eigenvector of top
}

// findSpectrum runs the Lanczos method. Its error after k steps falls as 1/k², so
// some n^⅓ steps resolve the gaps of n^−⅔ at the edge of a random matrix.
func findSpectrum(packed *kernel.Packed, n int) spectrum {
	most := min(n, 20+int(6*portable.Pow(float64(n), 1.0/3)))
	in, out := kernel.NewMatrix(1, n), kernel.NewMatrix(1, n)
	kernel.Normal(out.Data, n, kernel.Key{Purpose: kernel.Probe}, 0)

	var basis [][]float64
	var diagonal, beside []float64
	for len(basis) < most {
		v := portable.Widen(out.Data)
		before := math.Sqrt(portable.Dot(v, v))
		for range 2 { // one pass leaves rounding error where much has cancelled
			for _, u := range basis {
				portable.AddScaled(v, -portable.Dot(u, v), u)
			}
		}
		length := math.Sqrt(portable.Dot(v, v))
		if length <= 1e-6*before {
			break // the matrix has no more distinct eigenvalues
		}
		for i := range v {
			v[i] /= length
			in.Data[i] = float32(v[i])
		}
		kernel.Product(out, in, packed, kernel.Fused{})
		basis, beside, diagonal = append(basis, v), append(beside, length), append(diagonal, portable.Dot(v, portable.Widen(out.Data)))
	}

	k := len(basis)
	tridiagonal := make([]float64, k*k)
	for i := range k {
		tridiagonal[i*k+i] = diagonal[i]
		if i > 0 {
			tridiagonal[i*k+i-1], tridiagonal[(i-1)*k+i] = beside[i], beside[i]
		}
	}
	values, vectors := portable.SymEigen(tridiagonal, k)
	s := spectrum{bottom: values[0], top: values[k-1], vector: make([]float64, n)}
	for i, u := range basis {
		portable.AddScaled(s.vector, vectors[(k-1)*k+i], u)
	}
	return s
}
