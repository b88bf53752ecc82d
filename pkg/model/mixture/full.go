package mixture

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// full is the posterior of components with any covariance. On a component's own
// axes its coordinates are independent, and each shrinks like a spherical one.
type full struct {
	components   []component
	logWeights   []float64
	axes, turned kernel.Matrix // every component's axes as rows, and as columns

	densities         kernel.Components
	gains, intercepts []float32

	coordinates, weights kernel.Matrix
}

// prepareFull returns a maker of posteriors that share what no level changes.
func prepareFull(components []component) func() posterior {
	count, dim := len(components), len(components[0].mean)
	shared := full{components: components, logWeights: logWeights(components), turned: kernel.NewMatrix(dim, count*dim)}
	var axes []float32
	for _, c := range components {
		axes = portable.AppendAs(axes, c.axes...)
		for j := range dim {
			shared.densities.Means = portable.AppendAs(shared.densities.Means, portable.Dot(c.mean, c.axes[j*dim:]))
		}
	}
	shared.axes = kernel.Dense(axes, count*dim, dim)
	kernel.Transpose(shared.turned, shared.axes)
	return func() posterior {
		f := shared
		f.densities.Offsets, f.densities.Factors = make([]float32, count), make([]float32, count*dim)
		f.gains, f.intercepts = make([]float32, count*dim), make([]float32, count*dim)
		return &f
	}
}

func (f *full) setNoise(noise float64) {
	first := f.components[0].variances
	for k, c := range f.components {
		// The volume, relative to the first component's, is mantissa·2^exponent.
		mantissa, exponent := 1.0, 0
		for j, own := range c.variances {
			i, v := k*len(first)+j, own+noise
			f.densities.Factors[i] = float32(-0.5 / v)
			f.gains[i], f.intercepts[i] = float32(own/v), float32(noise/v)*f.densities.Means[i]
			m, e := math.Frexp(mantissa * v / (first[j] + noise))
			mantissa, exponent = m, exponent+e
		}
		logVolume := math.FMA(float64(exponent), math.Ln2, portable.Log(mantissa))
		f.densities.Offsets[k] = float32(math.FMA(-0.5, logVolume, f.logWeights[k]))
	}
}

func (f *full) mean(x kernel.Matrix) kernel.Matrix {
	f.coordinates.Resize(f.axes.Rows, x.Cols)
	kernel.Multiply(f.coordinates, f.axes, x)
	f.weights.Resize(len(f.components), x.Cols)
	f.densities.OnAxes(f.weights, f.coordinates)
	kernel.SoftmaxColumns(f.weights)
	kernel.Shrink(f.coordinates, f.weights, f.gains, f.intercepts)
	kernel.Multiply(x, f.turned, f.coordinates)
	return x
}
