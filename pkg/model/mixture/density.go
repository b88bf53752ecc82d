package mixture

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// LogDensity implements [model.LogDensity], in float64 throughout. A point mass has none.
func (m *Model) LogDensity(_ context.Context, dst, x []float64) error {
	for k, c := range m.components {
		if c.variances[0] == 0 {
			return advice.Errorf("component %d is a point mass, which has no density: give %s for that of the mixture with some noise", k+1, advice.Field("Sigma"))
		}
	}
	f, dim := m.newField(0), m.info.Dim
	row, logVolume := make([]float64, dim), portable.Mul(float64(dim), portable.Log(m.info.Scale*math.Sqrt(2*math.Pi)))
	for i := range dst {
		for j, v := range x[i*dim:][:dim] {
			row[j] = (v - m.info.Shift[j]) / m.info.Scale
		}
		dst[i] = f.weigh(row) - logVolume
	}
	return nil
}

// weigh finds each component's score and posterior probability at a row. It returns
// the logarithm of the density there, but for the factor (2π)^(−dim/2).
func (f *field) weigh(x []float64) float64 {
	dim := len(x)
	for k := range f.components {
		c, s := &f.components[k], f.scores[k*dim:][:dim]
		for j, v := range x {
			f.offset[j] = c.mean[j] - v
		}
		c.solve(s, f.offset, f.sigma)
		f.shares[k] = f.logPeaks[k] - portable.Dot(s, f.offset)/2
	}
	top, total := portable.Softmax(f.shares, 60)
	return top + portable.Log(total)
}
