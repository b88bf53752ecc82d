// Package proposal is a law with an exact density that is quick to fit to weighted points.
//
// It is a mixture. Each component reverses the erasure channel: it reveals one coordinate
// at a time, from a law whose mean and log scale are linear in the coordinates before it.
//
// A set of points is a matrix with a row for each coordinate and a column for each point, so
// that the kernels work on many points at once. No result for a point depends on the others.
package proposal

import (
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// MaxPoints is the most points that a set may have.
const MaxPoints = 1 << 16

var allOnes = sync.OnceValue(func() []float32 { return slices.Repeat([]float32{1}, MaxPoints) })

// constant returns a term of n values that are all v.
func constant(v float32, n int) kernel.Term { return vector.Term(v, allOnes()[:n]) }

// A Component maps independent residuals e to a point y.
type Component struct {
	Share float64
	Step  float64 // of the local moves that suit it
	Cells []Cell  // in the order of revealing

	blurred bool
}

// Blurred reports whether the component was fitted to points that float32 can hardly tell apart.
func (c *Component) Blurred() bool { return c.blurred }

// A Cell is the law of one coordinate: Mean + exp(LogScale)·e, where e has the Shape.
type Cell struct {
	Axis           int
	Mean, LogScale Line
	Least, Most    float32 // of the log scale, which would otherwise overflow in the tails
	Shape          Shape
}

// A Line is a linear function of some coordinates.
type Line struct {
	Intercept float32
	Axes      []int
	Slopes    []float32
}

func (l *Line) at(dst []float32, y kernel.Matrix) {
	var room [5]kernel.Term
	terms := append(room[:0], constant(l.Intercept, len(dst)))
	for i, axis := range l.Axes {
		if len(terms) == len(room) {
			kernel.Combine(dst, terms...)
			terms = append(room[:0], vector.Term(1, dst))
		}
		terms = append(terms, vector.Term(l.Slopes[i], y.Row(axis)))
	}
	kernel.Combine(dst, terms...)
}

// pullBack adds the gradient of a function of the line's value, whose derivative is g, to dst.
func (l *Line) pullBack(dst kernel.Matrix, g []float32) {
	for i, axis := range l.Axes {
		vector.AddScaled(dst.Row(axis), dst.Row(axis), l.Slopes[i], g)
	}
}

func (c *Cell) logScale(dst []float32, y kernel.Matrix) {
	c.LogScale.at(dst, y)
	if len(c.LogScale.Axes) > 0 {
		for i, v := range dst {
			dst[i] = min(max(v, c.Least), c.Most)
		}
	}
}

// Reveal stores the points that have the residuals e in y.
func (c *Component) Reveal(y, e kernel.Matrix) {
	s := make([]float32, y.Cols)
	for i := range c.Cells {
		cell := &c.Cells[i]
		cell.logScale(s, y)
		kernel.Exp(s, s)
		kernel.Mul(s, s, e.Row(cell.Axis))
		cell.Mean.at(y.Row(cell.Axis), y)
		kernel.Add(y.Row(cell.Axis), y.Row(cell.Axis), s)
	}
}

// logDensity stores the component's own log density at each point in dst. Room has five rows.
func (c *Component) logDensity(dst []float32, y, room kernel.Matrix) {
	e, s := room.Row(0), room.Row(1)
	clear(dst)
	for i := range c.Cells {
		cell := &c.Cells[i]
		cell.Mean.at(e, y)
		vector.AddScaled(e, y.Row(cell.Axis), -1, e)
		cell.logScale(s, y)
		vector.AddScaled(dst, dst, -1, s)
		vector.Scale(s, -1)
		kernel.Exp(s, s)
		kernel.Mul(e, e, s)
		cell.Shape.addLogDensity(dst, nil, e, room.Slice(1, 5))
	}
}

// ResidualDensity stores the log density of the residuals in dst, and its gradient in slopes.
func (c *Component) ResidualDensity(dst []float32, slopes, e kernel.Matrix) {
	room := kernel.NewMatrix(4, e.Cols)
	clear(dst)
	for _, cell := range c.Cells {
		cell.Shape.addLogDensity(dst, slopes.Row(cell.Axis), e.Row(cell.Axis), room)
	}
}

// PullBack replaces the gradient of a log density at the points y by that of the
// same law's log density at their residuals e. It ignores the limits of the log scales.
func (c *Component) PullBack(gradient, y, e kernel.Matrix) {
	s := make([]float32, y.Cols)
	for _, cell := range slices.Backward(c.Cells) {
		g := gradient.Row(cell.Axis)
		cell.Mean.pullBack(gradient, g)
		cell.logScale(s, y)
		kernel.Exp(s, s)
		kernel.Mul(g, g, s)
		kernel.Mul(s, g, e.Row(cell.Axis))
		kernel.Combine(s, vector.Term(1, s), constant(1, len(s))) // the 1 is from the Jacobian
		cell.LogScale.pullBack(gradient, s)
	}
}

// size counts the numbers that were fitted.
func (c *Component) size() (n int) {
	for _, cell := range c.Cells {
		n += len(cell.Mean.Axes) + len(cell.LogScale.Axes) + 3*(len(cell.Shape)-tails) - 1
	}
	return n
}
