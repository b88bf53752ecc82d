package proposal

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

const (
	maxMeanTerms  = 128
	maxScaleTerms = 4
	// resolution is the least scale of a coordinate, as a share of its size. It is some steps of float32.
	resolution = 1e-6
)

// A fitter fits the cells of one component.
type fitter struct {
	*design
	y     kernel.Matrix
	count float64 // the effective number of points
	share float64 // of a variance, which chance alone seldom explains
	plain bool    // the component is to be normal

	hubs, scaleHubs []bool // the coordinates that govern many others, and those that govern their scales
}

// Fit returns the component that suits a cloud. It has no share and no step yet.
func Fit(c Cloud) Component { return fit(c, false) }

func fit(c Cloud, plain bool) Component {
	weights, count := c.evened()
	f := fitter{design: newDesign(c.Y, upTo(c.Y.Rows), weights), y: c.Y, count: count, plain: plain}
	f.share = (6 + float64(2*portable.Log(float64(c.Y.Rows)))) / count
	var fitted Component
	order := f.order()
	for i, axis := range order {
		cell, blurred := f.cell(axis, order[:i])
		fitted.Cells, fitted.blurred = append(fitted.Cells, cell), fitted.blurred || blurred
	}
	return fitted
}

// logSize stores about log|e| in dst, for standardised values.
func logSize(dst, e []float32) {
	kernel.Mul(dst, e, e)
	kernel.Combine(dst, vector.Term(1, dst), constant(0.003, len(dst)))
	kernel.Log(dst, dst)
	vector.Scale(dst, 0.5)
}

func (f *fitter) mean(axis int, earlier []int) Line {
	return f.regress(f.correlations[axis], f.means[axis], f.deviations[axis], selection{earlier, f.share, min(maxMeanTerms, int(f.count/4)), f.hubs})
}

func (f *fitter) cell(axis int, earlier []int) (c Cell, blurred bool) {
	least := max(resolution*math.Sqrt(portable.Square(f.means[axis])+portable.Square(f.deviations[axis])), 1e-25)
	c.Axis = axis
	c.Mean = f.mean(axis, earlier)
	e, s := make([]float32, f.y.Cols), make([]float32, f.y.Cols)
	typical := f.rescale(&c, e, s, least)
	for round := 0; round < 3 && !f.plain && typical > least; round++ {
		size := make([]float32, len(e))
		logSize(size, e)
		kernel.Add(size, size, s)
		line := f.fit(size, selection{earlier, 2 * f.share, maxScaleTerms, f.scaleHubs})
		if len(line.Axes) == 0 {
			break
		}
		c.LogScale = line
		f.reweigh(&c, s)
		typical = f.rescale(&c, e, s, least)
	}
	c.Shape = Shape{{1, 0, 1}}
	if dim := float64(f.y.Rows); !f.plain && typical > least {
		c.Shape = fitShape(e, f.weights, max(12/f.count, 0.005/dim))
	}
	c.Shape = c.Shape.withTails(f.y.Rows)
	return c, typical < 10*least
}

// reweigh holds the log scale near the range that the points cover. Then it fits the mean
// again, with more weight on the points whose scale is small.
func (f *fitter) reweigh(c *Cell, s []float32) {
	const deviations = 4.5
	c.LogScale.at(s, f.y)
	mean, deviation := standardise(s, s, f.weights)
	c.Least, c.Most = float32(mean-float64(deviations*deviation)), float32(mean+float64(deviations*deviation))
	c.logScale(s, f.y)
	kernel.Combine(s, vector.Term(-2, s), constant(float32(2*mean), len(s)))
	for i, v := range s {
		s[i] = min(v, 12)
	}
	kernel.Exp(s, s)
	kernel.Mul(s, s, f.weights)
	vector.Scale(s, float32(1/vector.Dot(s, allOnes())))
	r, n := make([]float32, len(s)), len(c.Mean.Axes)
	c.Mean.at(r, f.y)
	vector.AddScaled(r, f.y.Row(c.Axis), -1, r)
	c.Mean.correct(newDesign(f.y, c.Mean.Axes, s).fit(r, selection{upTo(n), 0, n, nil}))
}

// rescale moves the cell's log scale so that the residuals have a mean square of 1. It stores
// those in e and the log scales in s, and returns the typical scale, which is at least the least.
func (f *fitter) rescale(c *Cell, e, s []float32, least float64) (typical float64) {
	c.Mean.at(e, f.y)
	vector.AddScaled(e, f.y.Row(c.Axis), -1, e)
	c.logScale(s, f.y)
	middle := vector.Dot(s, f.weights)
	gain := make([]float32, len(s))
	kernel.Combine(gain, vector.Term(-1, s), constant(float32(middle), len(s)))
	kernel.Exp(gain, gain)
	kernel.Mul(e, e, gain)
	mean, deviation := standardise(gain, e, f.weights)
	typical = max(math.Sqrt(portable.Square(mean)+portable.Square(deviation)), least)
	vector.Scale(e, float32(1/typical))
	move := float32(portable.Log(typical) - middle)
	kernel.Combine(s, vector.Term(1, s), constant(move, len(s)))
	c.LogScale.Intercept += move
	c.Least, c.Most = max(c.Least+move, float32(portable.Log(least))), c.Most+move
	return typical
}
