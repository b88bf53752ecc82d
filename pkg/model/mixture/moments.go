package mixture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// standardize finds the shift and scale, and the components in the model's coordinates.
func (m *Model) standardize() {
	p, dim := m.given, len(m.given.Means[0])
	total := 0.0
	for _, weight := range p.Weights {
		total += weight
	}
	// Summing from a mean keeps a coordinate that all components share exact.
	origin := p.Means[slices.Index(p.Weights, slices.Max(p.Weights))]
	shift := make([]float64, dim)
	for k, weight := range p.Weights {
		m.components = append(m.components, component{weight: weight / total})
		portable.AddScaled(shift, weight/total, difference(p.Means[k], origin, 1))
	}
	portable.AddScaled(shift, 1, origin)
	m.info.Dim, m.info.Shift = dim, shift

	total = 0
	for j := range dim {
		total += m.moment(j, j)
	}
	scale := cmp.Or(math.Sqrt(total/float64(dim)), 1)
	m.info.Scale = scale
	for k := range m.components {
		c := &m.components[k]
		c.mean, c.variances = difference(p.Means[k], shift, scale), []float64{p.covariance(k, 0, 0)}
		if p.Covariances != nil {
			c.variances, c.axes = portable.SymEigen(p.Covariances[k], dim)
		}
		for j, v := range c.variances {
			c.variances[j] = max(v, 0) / scale / scale
		}
	}
}

// difference returns (x − y)/scale.
func difference(x, y []float64, scale float64) []float64 {
	d := make([]float64, len(x))
	for j := range d {
		d[j] = (x[j] - y[j]) / scale
	}
	return d
}

// moment returns element i, j of the whole mixture's covariance, in the user's units.
func (m *Model) moment(i, j int) (sum float64) {
	for k, mean := range m.given.Means {
		within := m.given.covariance(k, i, j)
		sum = math.FMA(m.components[k].weight, math.FMA(mean[i]-m.info.Shift[i], mean[j]-m.info.Shift[j], within), sum)
	}
	return sum
}

// checkResolution refuses a mixture that float32 would visibly distort.
func (m *Model) checkResolution() error {
	const finest, farthest = 0x1p-20, 1e9
	for k, c := range m.components {
		if slices.Max(c.variances) > farthest*farthest || portable.Dot(c.mean, c.mean) > farthest*farthest {
			return fmt.Errorf("component %d reaches over %g deviations of the mixture from its centre, too far for float32", k+1, farthest)
		}
		for j, mean := range c.mean {
			deviation, distance := math.Sqrt(m.given.covariance(k, j, j)), math.Abs(mean)*m.info.Scale
			if deviation > 0 && deviation < finest*distance {
				return fmt.Errorf("component %d has a deviation of %.3g at %.3g from the mixture's centre, too narrow for float32: widen it, or give it variance 0",
					k+1, deviation, distance)
			}
		}
	}
	return nil
}

// describe fills in the rest of the model's Info.
func (m *Model) describe() {
	const maxCovarianceDim = 64 // Info travels with every job
	info, dim := &m.info, m.info.Dim
	info.Mean = make([]float64, dim)
	for i := range dim {
		info.Variance = append(info.Variance, m.moment(i, i)/info.Scale/info.Scale)
		for j := 0; j < dim && dim <= maxCovarianceDim; j++ {
			info.Covariance = append(info.Covariance, m.moment(i, j)/info.Scale/info.Scale)
		}
	}

	// The highest level hides even a rare component far away. Stopping at the
	// lowest costs the narrowest component a thousandth of its variance.
	info.SigmaMax, info.SigmaMin = 80*max(1, math.Sqrt(slices.Max(info.Variance))), 0.03
	var points [][]float64
	for _, c := range m.components {
		info.SigmaMax = max(info.SigmaMax, 10*math.Sqrt(portable.Dot(c.mean, c.mean)+slices.Max(c.variances)))
		if slices.Max(c.variances) == 0 {
			points = append(points, c.mean)
		} else {
			info.SigmaMin = min(info.SigmaMin, 0.03*math.Sqrt(c.variances[0]))
		}
	}
	if len(points) > 0 {
		info.SigmaMin = min(info.SigmaMin, 0.002, 0.02*leastGap(points))
	}
	info.SigmaMin = max(info.SigmaMin, 100*leastSigma)

	info.Exact, info.Prefer.Even = true, m.even()

	const exponentialCost = 20
	perComponent := 2 * dim
	if m.given.Covariances != nil {
		perComponent *= dim + 2
	}
	info.Cost = float64(len(m.components)) * float64(perComponent+exponentialCost)
}

// even reports whether the components are alike in weight and in width. None is then
// far out, where only the highest levels would find it.
func (m *Model) even() bool {
	const rarest, narrowest = 5, 10 // times under the mean weight, and under the greatest deviation
	least, most := math.Inf(1), 0.0
	for _, c := range m.components {
		if rarest*c.weight*float64(len(m.components)) < 1 {
			return false
		}
		least, most = min(least, slices.Min(c.variances)), max(most, slices.Max(c.variances))
	}
	return narrowest*narrowest*least > most
}

// leastGap returns the least distance between two distinct points. Where there
// are too many pairs to try, it returns about the least that float32 resolves.
func leastGap(points [][]float64) float64 {
	if len(points) > 4096 {
		return 1e-6
	}
	least := math.Inf(1)
	for i, x := range points {
		for _, y := range points[:i] {
			square := 0.0
			for j := 0; j < len(x) && square < least; j++ {
				square = math.FMA(x[j]-y[j], x[j]-y[j], square)
			}
			if square > 0 {
				least = min(least, square)
			}
		}
	}
	return math.Sqrt(least)
}
