package cloud

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// LongAxes returns principal axes of some rows, as unit vectors: at most so many,
// which must be fewer than the columns. The last has four times the variance that
// chance could give it, were it like the shorter ones (Marchenko and Pastur). One
// row within the fence cannot do that alone.
func (c Cloud) LongAxes(rows []int, most int) [][]float64 {
	const maxRows, iterations = 8192, 8
	if most == 0 {
		return nil
	}
	mean, variance := c.Moments(rows)
	var centred []float32
	for at := 0; at < len(rows); at += 1 + len(rows)/maxRows {
		for j, v := range c.Row(rows[at]) {
			centred = append(centred, float32(v-mean[j]))
		}
	}
	n := len(centred) / c.Dim
	x, basis := kernel.Dense(centred, n, c.Dim), kernel.NewMatrix(most, c.Dim)
	kernel.Normal(basis.Data, c.Dim, kernel.Key{Purpose: kernel.Fit}, 0)

	// Orthogonal iteration: the lengths tend to n times the variances along the axes.
	axes, lengths := make([][]float64, most), make([]float64, most)
	along := kernel.NewMatrix(n, most)
	var packed kernel.Packed
	for range iterations {
		packed.SetTransposed(basis)
		kernel.Product(along, x, &packed, kernel.Fused{})
		vector.TransposeTimes(&basis, along, x)
		for k := range axes {
			axes[k] = portable.Widen(basis.Row(k))
			for _, earlier := range axes[:k] {
				portable.AddScaled(axes[k], -portable.Dot(axes[k], earlier), earlier)
			}
			lengths[k] = Normalise(axes[k])
			portable.AppendAs(basis.Row(k)[:0], axes[k]...)
		}
	}

	rest, chance := 0.0, portable.Square(1+math.Sqrt(float64(c.Dim)/float64(n)))
	for _, v := range variance {
		rest += v
	}
	long, rounding := 0, 1e-6*rest
	for k, length := range lengths {
		own := length / float64(n)
		rest -= own
		if own > rounding && own > 4*chance*rest/float64(c.Dim-k-1) {
			long = k + 1
		}
	}
	return axes[:long]
}

// Normalise scales v to length 1, unless it is zero, and returns its former length.
func Normalise(v []float64) float64 {
	length := math.Sqrt(portable.Dot(v, v))
	for j := range v {
		v[j] /= max(length, math.SmallestNonzeroFloat64)
	}
	return length
}
