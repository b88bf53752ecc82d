package mixture

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// Score implements [diffusion.ScoreField], in float64 throughout.
func (m *Model) Score(dst, x []float64, sigma float64) {
	f, dim := m.newField(sigma), m.info.Dim
	for at := 0; at < len(x); at += dim {
		f.score(dst[at:][:dim], x[at:][:dim])
	}
}

// ScoreDerivative implements [diffusion.ScoreField]. The Jacobian is the
// posterior covariance of the components' scores, less their mean precision.
func (m *Model) ScoreDerivative(dst, x, v []float64, sigma float64) {
	f, dim := m.newField(sigma), m.info.Dim
	mean, scratch := make([]float64, dim), make([]float64, dim)
	for at := 0; at < len(x); at += dim {
		out, direction := dst[at:][:dim], v[at:][:dim]
		f.score(mean, x[at:][:dim])
		clear(out)
		for k, share := range f.shares {
			s := f.scores[k*dim:][:dim]
			portable.AddScaled(s, -1, mean)
			portable.AddScaled(out, share*portable.Dot(s, direction), s)
			m.components[k].solve(scratch, direction, sigma)
			portable.AddScaled(out, -share, scratch)
		}
	}
}

// ScoreLipschitz implements [diffusion.LipschitzField] where all components
// have one covariance. With P its noised inverse, the Jacobian is the posterior
// covariance of P·mean, less P, and no variance exceeds a quarter of the squared
// diameter (Popoviciu's inequality).
func (m *Model) ScoreLipschitz(sigma float64) float64 {
	const maxPaired = 256 // components whose diameter is worth finding exactly
	first, dim := &m.components[0], m.info.Dim
	var pulled [][]float64
	for _, c := range m.components {
		if !slices.Equal(c.variances, first.variances) || !slices.Equal(c.axes, first.axes) {
			return math.Inf(1)
		}
		p := make([]float64, dim)
		c.solve(p, c.mean, sigma)
		pulled = append(pulled, p)
	}
	variance, gap := 0.0, make([]float64, dim)
	for k, p := range pulled {
		if len(pulled) > maxPaired {
			variance = max(variance, portable.Dot(p, p))
			continue
		}
		for _, q := range pulled[:k] {
			copy(gap, p)
			portable.AddScaled(gap, -1, q)
			variance = max(variance, portable.Dot(gap, gap)/4)
		}
	}
	return variance - 1/(slices.Max(first.variances)+float64(sigma*sigma))
}

// solve stores (Σ + σ²I)⁻¹·v in dst.
func (c *component) solve(dst, v []float64, sigma float64) {
	if c.axes == nil {
		precision := 1 / (c.variances[0] + float64(sigma*sigma))
		for j := range dst {
			dst[j] = precision * v[j]
		}
		return
	}
	clear(dst)
	for j, variance := range c.variances {
		axis := c.axes[j*len(v):][:len(v)]
		portable.AddScaled(dst, portable.Dot(axis, v)/(variance+float64(sigma*sigma)), axis)
	}
}

// A field is the mixture at one level, and what it found at the latest row.
type field struct {
	components []component
	sigma      float64
	logPeaks   []float64 // each component's weighted density at its mean
	shares     []float64 // posterior probabilities
	scores     []float64 // each component's own, row-major
	offset     []float64
}

func (m *Model) newField(sigma float64) *field {
	n, dim := len(m.components), m.info.Dim
	f := &field{
		components: m.components, sigma: sigma,
		shares: make([]float64, n), scores: make([]float64, n*dim), offset: make([]float64, dim),
	}
	for _, c := range m.components {
		peak := portable.Log(c.weight)
		for _, variance := range c.variances {
			peak -= float64(dim/len(c.variances)) * portable.Log(variance+float64(sigma*sigma)) / 2
		}
		f.logPeaks = append(f.logPeaks, peak)
	}
	return f
}

func (f *field) score(dst, x []float64) {
	dim := len(x)
	f.weigh(x)
	clear(dst)
	for k := range f.shares {
		if f.shares[k] > 0 {
			portable.AddScaled(dst, f.shares[k], f.scores[k*dim:][:dim])
		}
	}
}
