package bound

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A mixed law lists its Gaussian components, so that a rare one can be drawn on purpose.
type mixed interface {
	Components() int
	Component(k int) (weight float64, mean, variances, axes []float64)
}

// A component is a weighted Gaussian in the coordinates of the model under test.
type component struct {
	weight          float64
	mean            []float64
	variances, axes []float64 // one variance and no axes, or one for each row of axes
}

// components are a whole mixture, or nil for a law that lists none.
type components []component

func componentsOf(law model.Model, to diffusion.Info) (all components) {
	m, ok := law.(mixed)
	if !ok {
		return nil
	}
	own := law.Info()
	ratio := own.Unit() / to.Unit()
	for k := range m.Components() {
		weight, mean, variances, axes := m.Component(k)
		c := component{weight: weight, variances: floats.ScaleTo(make([]float64, len(variances)), ratio*ratio, variances), axes: axes}
		for i, v := range mean {
			c.mean = append(c.mean, (shiftOf(own, i)-shiftOf(to, i))/to.Unit()+ratio*v)
		}
		if weight > 0 {
			all = append(all, c)
		}
	}
	return all
}

// sum adds up f of the variance along each direction.
func (c *component) sum(f func(variance float64) float64) (sum float64) {
	for _, v := range c.variances {
		sum += f(v) * float64(len(c.mean)/len(c.variances))
	}
	return sum
}

// reach returns the mean squared distance from a point to a draw.
func (c *component) reach(point []float64) float64 {
	return square(floats.Distance(c.mean, point, 2)) + c.sum(func(v float64) float64 { return v })
}

// spread adds (Σ + σ²I)^½·z to dst.
func (c *component) spread(dst, z []float64, sigma float64) {
	if c.axes == nil {
		floats.AddScaled(dst, math.Sqrt(c.variances[0]+sigma*sigma), z)
		return
	}
	for k, v := range c.variances {
		axis := c.axes[k*len(z):][:len(z)]
		floats.AddScaled(dst, math.Sqrt(v+sigma*sigma)*floats.Dot(axis, z), axis)
	}
}

// logDensity returns that of the component noised to sigma, less the constant of N(0, I).
func (c *component) logDensity(sigma float64) func(x []float64) float64 {
	peak := -c.sum(func(v float64) float64 { return math.Log(v + sigma*sigma) }) / 2
	offset := make([]float64, len(c.mean))
	return func(x []float64) float64 {
		floats.SubTo(offset, x, c.mean)
		if c.axes == nil {
			return peak - floats.Dot(offset, offset)/(c.variances[0]+sigma*sigma)/2
		}
		log := peak
		for k, v := range c.variances {
			log -= square(floats.Dot(c.axes[k*len(x):][:len(x)], offset)) / (v + sigma*sigma) / 2
		}
		return log
	}
}

// densities returns a function that gives each component's density at a point,
// without its weight, up to a common factor. It reuses its result.
func (all components) densities(sigma float64) func(x []float64) []float64 {
	logs, values := make([]func([]float64) float64, len(all)), make([]float64, len(all))
	for k := range all {
		logs[k] = all[k].logDensity(sigma)
	}
	return func(x []float64) []float64 {
		for k, log := range logs {
			values[k] = log(x)
		}
		top := floats.Max(values)
		for k, log := range values {
			values[k] = math.Exp(log - top)
		}
		return values
	}
}

// A moments is a law's mean, and the mean squared distance from it.
type moments struct {
	mean     []float64
	variance float64
}

func (all components) moments() moments {
	m := moments{mean: make([]float64, len(all[0].mean))}
	for _, c := range all {
		floats.AddScaled(m.mean, c.weight, c.mean)
	}
	for _, c := range all {
		m.variance += c.weight * c.reach(m.mean)
	}
	return m
}

func square(v float64) float64 { return v * v }
