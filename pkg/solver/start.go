package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Normal is the law of Mean + Root·ε, in a model's coordinates.
type Normal struct {
	// Mean has a value for each coordinate, or none for zero.
	Mean []float64
	// Root is one deviation for all coordinates, one for each, or a row-major
	// square matrix.
	Root []float64
}

// maxMatrixDim is the widest row whose start follows the whole covariance.
const maxMatrixDim = 64

func (n *Normal) validate(dim int) error {
	if len(n.Mean) != 0 && len(n.Mean) != dim || !slices.Contains([]int{1, dim, dim * dim}, len(n.Root)) {
		return fmt.Errorf("a starting law with %d means and %d deviations does not fit rows of %d values", len(n.Mean), len(n.Root), dim)
	}
	if !fitFloat32(n.Mean...) || !fitFloat32(n.Root...) {
		return fmt.Errorf("the starting law is %w", errRange)
	}
	return nil
}

// matched returns, for each level, the normal law with the moments of the data noised
// to it. Its root is the symmetric one, which is where the probability-flow ODE takes
// ε if the data are normal.
func matched(info diffusion.Info) func(sigma float64) *Normal {
	var values, vectors []float64
	dim := info.Dim
	if len(info.Covariance) > 0 && dim <= maxMatrixDim {
		values, vectors = portable.SymEigen(info.Covariance, dim)
	}
	return func(sigma float64) *Normal {
		n := &Normal{Mean: info.Mean}
		deviation := func(variance float64) float64 { return math.Sqrt(max(variance, 0) + portable.Mul(sigma, sigma)) }
		switch {
		case values != nil:
			n.Root = make([]float64, dim*dim)
			for k, value := range values {
				v, d := vectors[k*dim:][:dim], deviation(value)
				for i := range dim {
					portable.AddScaled(n.Root[i*dim:][:dim], d*v[i], v)
				}
			}
		case len(info.Variance)+len(info.Covariance) > 0:
			for j := range dim {
				n.Root = append(n.Root, deviation(info.VarianceOf(j)))
			}
		default:
			n.Root = []float64{deviation(1)}
		}
		return n
	}
}

// addTo sets x to keep·x plus a draw from n, made of the ε that normals gives.
func (n *Normal) addTo(x diffusion.Batch, keep float64, normals func(z []float32)) {
	dim := x.Dim
	w := newWorkspace(max(len(x.Data), len(n.Root), dim), 4)
	defer w.release()
	z, draw := w.block(0)[:len(x.Data)], w.block(1)[:len(x.Data)]
	mean, root := narrow(w.block(2)[:dim], n.Mean), narrow(w.block(3)[:max(dim, len(n.Root))], n.Root)
	normals(z)
	if len(root) > dim {
		w.root.SetTransposed(kernel.Dense(root, dim, dim))
		kernel.Product(kernel.Dense(draw, x.Rows, dim), kernel.Dense(z, x.Rows, dim), &w.root, kernel.Fused{Bias: mean})
	} else {
		for at := 0; at < len(z); at += dim {
			for j, r := range root {
				draw[at+j] = mean[j] + float32(r*z[at+j])
			}
		}
	}
	if keep == 0 {
		copy(x.Data, draw)
		return
	}
	kernel.Combine(x.Data, append(w.terms[:0], kernel.Term{A: 1, X: draw}, kernel.Term{A: float32(keep), X: x.Data})...)
}

// narrow fills dst with values, repeated as needed, or with zeros if there are none.
func narrow(dst []float32, values []float64) []float32 {
	if len(values) == 0 {
		clear(dst)
		return dst
	}
	for i := range dst {
		dst[i] = float32(values[i%len(values)])
	}
	return dst
}
