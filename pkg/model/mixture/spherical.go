package mixture

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// spherical is the posterior of components with one variance s each. With
// v = s + σ², a component's posterior mean is (σ²/v)·μ + (s/v)·x.
type spherical struct {
	components  []component
	logWeights  []float64
	means       kernel.Matrix // a column for each component
	ones, zeros []float32

	densities kernel.Components
	pulls     []float32     // σ²/v
	blend     kernel.Matrix // rows of (σ²/v)·μ, then a row of s/v

	weights, sums kernel.Matrix
}

// prepareSpherical returns a maker of posteriors that share what no level changes.
func prepareSpherical(components []component) func() posterior {
	count, dim := len(components), len(components[0].mean)
	shared := spherical{
		components: components, logWeights: logWeights(components), means: kernel.NewMatrix(dim, count),
		ones: slices.Repeat([]float32{1}, dim), zeros: make([]float32, dim),
	}
	for _, c := range components {
		shared.densities.Means = portable.AppendAs(shared.densities.Means, c.mean...)
	}
	kernel.Transpose(shared.means, kernel.Dense(shared.densities.Means, count, dim))
	return func() posterior {
		s := shared
		s.densities.Offsets, s.densities.Factors = make([]float32, count), make([]float32, count)
		s.pulls, s.blend = make([]float32, count), kernel.NewMatrix(dim+1, count)
		return &s
	}
}

func (s *spherical) setNoise(noise float64) {
	dim := s.means.Rows
	gains := s.blend.Row(dim)
	// Volumes are relative to the first component's, so that float32 carries no common term.
	first := s.components[0].variances[0] + noise
	for k := range s.components {
		own := s.components[k].variances[0]
		v, offset := own+noise, s.logWeights[k]
		if v != first {
			offset = math.FMA(-0.5*float64(dim), portable.Log(v/first), offset)
		}
		s.densities.Offsets[k], s.densities.Factors[k] = float32(offset), float32(-0.5/v)
		s.pulls[k], gains[k] = float32(noise/v), float32(own/v)
	}
	for j := range dim {
		kernel.Mul(s.blend.Row(j), s.means.Row(j), s.pulls)
	}
}

func (s *spherical) mean(x kernel.Matrix) kernel.Matrix {
	dim := x.Rows
	s.weights.Resize(len(s.components), x.Cols)
	s.densities.Spherical(s.weights, x)
	kernel.SoftmaxColumns(s.weights)

	s.sums.Resize(dim+1, x.Cols)
	kernel.Multiply(s.sums, s.blend, s.weights)
	kernel.Shrink(x, s.sums.Slice(dim, dim+1), s.ones, s.zeros)
	kernel.Add(x.Data, x.Data, s.sums.Data[:len(x.Data)])
	return x
}
