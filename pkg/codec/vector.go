package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WithVector returns a codec of points whose model takes a vector of some shape as
// its condition. After any class, a row of Given then has 1 if it brings a vector
// and else 0, and the vector.
func (c *Codec) WithVector(shape []int) *Codec {
	return c.changed(func(p *points) { p.Vector = shape })
}

func sizeOf(shape []int) int { return (&table.Schema{Shape: shape}).Width() }

// GivenVectors returns a row of [diffusion.Batch.Given] for each vector in f. Each also
// has what given fixes, which comes from [Mapping.Given]. An array with just the shape
// of a vector is one vector.
func (c *Codec) GivenVectors(given []float32, f *table.Frame) ([]float32, error) {
	p, ok := c.Mapping.(*points)
	if !ok || p.Vector == nil {
		return nil, errors.New("this model takes no vector as its condition")
	}
	values, width, err := f.Points()
	if err != nil {
		return nil, err
	}
	size := sizeOf(p.Vector)
	one := len(values) == size && (width == 1 || f.Rows == p.Vector[0])
	if many := width == size && (len(f.Schema.Shape) < 2 || slices.Equal(f.Schema.Shape, p.Vector)); f.Rows == 0 || !one && !many {
		return nil, fmt.Errorf("the model's condition has the shape %v, and these are %d rows of %d numbers", p.Vector, f.Rows, width)
	}
	if slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) > math.MaxFloat32 }) {
		return nil, errors.New("a number of the condition is too large for float32")
	}
	head := make([]float32, p.GivenDim()-size)
	copy(head, given)
	head[len(head)-1] = 1
	var rows []float32
	for vector := range slices.Chunk(values, size) {
		rows = portable.AppendAs(append(rows, head...), vector...)
	}
	return rows, nil
}
