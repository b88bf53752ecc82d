package bound

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// addRoot adds the root of the sampler's starting law, times z, to dst.
func (j *job) addRoot(dst, z []float64) {
	root, dim := j.plan.Law.Root, len(z)
	for i := range dst {
		if len(root) > dim {
			dst[i] += floats.Dot(root[i*dim:][:dim], z)
		} else {
			dst[i] += root[i%len(root)] * z[i]
		}
	}
}

func (j *job) startMean() []float64 {
	mean := make([]float64, j.info.Dim)
	copy(mean, j.plan.Law.Mean)
	return mean
}

// startRows returns the sampler's start for each row of epsilon.
func (j *job) startRows(epsilon []float64) []float64 {
	dim := j.info.Dim
	x := slices.Repeat(j.startMean(), len(epsilon)/dim)
	for at := 0; at < len(x); at += dim {
		j.addRoot(x[at:][:dim], epsilon[at:][:dim])
	}
	return x
}

// startSquare bounds the squared W₂ between the sampler's start and the noised
// target. For a mixture it needs no draws: each component takes the start's own ε.
func (j *job) startSquare(p paths) (m mean) {
	if j.targetParts == nil {
		return p.meanSquare(p.start, p.exactStart)
	}
	root, dim, sigma, centre := j.plan.Law.Root, j.info.Dim, j.plan.Sigmas[0], j.startMean()
	for _, c := range j.targetParts {
		sum := square(floats.Distance(c.mean, centre, 2))
		for k := range dim { // the squared norm of the difference of the roots, a direction at a time
			deviation := math.Sqrt(c.variances[k%len(c.variances)] + sigma*sigma)
			if c.axes == nil && len(root) <= dim {
				sum += square(root[k%len(root)] - deviation)
				continue
			}
			axis := make([]float64, dim)
			if axis[k] = 1; c.axes != nil {
				axis = c.axes[k*dim:][:dim]
			}
			gap := floats.ScaleTo(make([]float64, dim), -deviation, axis)
			j.addRoot(gap, axis)
			sum += floats.Dot(gap, gap)
		}
		m.value += c.weight * sum
	}
	return m
}
