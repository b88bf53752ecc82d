// Package mixture is the model kind of Gaussian mixtures, whose denoiser is exact.
//
// Noise of level σ adds σ²I to every covariance. The denoiser weighs each
// component's posterior mean by the probability that the component made the row.
//
// In the model's coordinates the mixture has mean zero, and its coordinates have
// a mean variance of 1, so float32 serves whatever the user's units are. It cannot
// serve a component whose deviation is under a millionth of its distance from the
// mixture's mean: that is refused, unless it is a point mass.
//
// A spec has the keys of [Parameters]:
//
//	kind: mixture
//	means: [[-1, 0], [1, 0]]
//	variances: [0.01, 0.04]  # or covariances, a list of rows for each component
//	weights: [0.3, 0.7]      # equal if left out
package mixture

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A Model is a Gaussian mixture. It is safe for concurrent use.
type Model struct {
	given      Parameters
	components []component
	info       diffusion.Info
}

// A component is a Gaussian in the model's coordinates.
type component struct {
	weight    float64 // its probability
	mean      []float64
	variances []float64 // rising, one for each axis; or one for all
	axes      []float64 // unit vectors, row by row; nil where one variance serves all
}

// New returns the mixture that p describes.
func New(p Parameters) (*Model, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	m := &Model{given: p.clone()}
	m.standardize()
	if err := m.checkResolution(); err != nil {
		return nil, err
	}
	m.describe()
	return m, nil
}

// Ring8 returns eight equally likely components of deviation 0.1, evenly spaced
// on the circle of radius 2.
func Ring8() *Model {
	const r = math.Sqrt2
	m, err := New(Parameters{
		Means:     [][]float64{{2, 0}, {r, r}, {0, 2}, {-r, r}, {-2, 0}, {-r, -r}, {0, -2}, {r, -r}},
		Variances: slices.Repeat([]float64{0.01}, 8),
	})
	if err != nil {
		panic(err)
	}
	return m
}

// Info describes the mixture. Its slices are shared: do not change them.
func (m *Model) Info() diffusion.Info { return m.info }

// Codec returns the map from the model's coordinates to the user's. It decodes
// to float64 where float32 would round a component's spread away.
func (m *Model) Codec() *codec.Codec {
	c := codec.Points([]int{m.info.Dim}, nil, m.info.Shift, m.info.Scale)
	for k, mean := range m.given.Means {
		for j, v := range mean {
			if variance := m.given.covariance(k, j, j); variance > 0 && math.Sqrt(variance) < 0x1p-16*math.Abs(v) {
				return c.InFloat64()
			}
		}
	}
	return c
}

// Open returns the exact denoiser.
func (m *Model) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a mixture"); err != nil {
		return nil, err
	}
	return newDenoiser(m.components), nil
}

// Draw returns n independent rows of the mixture itself, with no diffusion,
// row-major and in the user's units. Row i depends on the seed and i alone.
func (m *Model) Draw(n int, seed uint64) []float64 {
	dim := m.info.Dim
	rows, normals, words := make([]float64, n*dim), make([]float32, n*dim), make([]uint32, 2*n)
	kernel.Normal(normals, dim, kernel.Key{Seed: seed, Purpose: kernel.Exact}, 0)
	kernel.Bits(words, 2, kernel.Key{Seed: seed, Purpose: kernel.Component}, 0)
	cumulative, total := make([]float64, len(m.components)), 0.0
	for k, c := range m.components {
		total += c.weight
		cumulative[k] = total
	}
	for i := range n {
		k, row := pick(cumulative, words[2*i:]), rows[i*dim:][:dim]
		copy(row, m.given.Means[k])
		m.components[k].addNoise(row, m.info.Scale, normals[i*dim:][:dim])
	}
	return rows
}

// pick returns the component that two random words choose, by the running sums of the weights.
func pick(cumulative []float64, words []uint32) int {
	u := float64(uint64(words[0])<<21|uint64(words[1])>>11+1) / (1 << 53) // in (0, 1]
	k, _ := slices.BinarySearch(cumulative, u*cumulative[len(cumulative)-1])
	return k
}

// addNoise adds to a row the component's deviation from its mean, made of the normals, times a scale.
func (c *component) addNoise(row []float64, scale float64, normals []float32) {
	for j, z := range normals {
		step := scale * float64(z)
		if c.axes == nil {
			row[j] = math.FMA(step, math.Sqrt(c.variances[0]), row[j])
		} else {
			portable.AddScaled(row, step*math.Sqrt(c.variances[j]), c.axes[j*len(row):][:len(row)])
		}
	}
}

// Components returns the number of components.
func (m *Model) Components() int { return len(m.components) }

// Component describes component k in the model's coordinates: its variances are
// along the unit vectors in axes, or one variance serves all and axes is nil.
// The slices are shared: do not change them.
func (m *Model) Component(k int) (weight float64, mean, variances, axes []float64) {
	c := &m.components[k]
	return c.weight, c.mean, c.variances, c.axes
}
