package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// FitPoints returns the codec that centres each column of f and divides all by
// one scale, the root of their mean variance.
func FitPoints(f *table.Frame) (*Codec, error) {
	values, dim, err := f.Points()
	if err != nil {
		return nil, err
	}
	if f.Rows == 0 {
		return nil, errors.New("there are no points")
	}
	mean, variance := moments(values, dim)
	total, wide := 0.0, false
	for j, v := range variance {
		if !portable.Finite(v) || v > 1e300 {
			return nil, fmt.Errorf("column %q has a number that is infinite or too large to square", f.Schema.Name(j))
		}
		total += v
		wide = wide || needsFloat64(mean[j], math.Sqrt(v))
	}
	shape, names := f.Schema.Shape, f.Schema.Names()
	if len(shape) == 0 {
		shape = []int{dim}
	}
	if len(f.Schema.Columns) == 0 {
		names = nil
	}
	c := Points(shape, names, mean, math.Sqrt(total/float64(dim)))
	c.Schema().Headerless = f.Schema.Headerless
	if wide {
		c = c.InFloat64()
	}
	return c, c.Validate()
}

// moments returns the mean and variance of each column by Welford's updates,
// which leave a constant column exact.
func moments(values []float64, dim int) (mean, variance []float64) {
	mean, variance = make([]float64, dim), make([]float64, dim)
	n := 0.0
	for row := range slices.Chunk(values, dim) {
		n++
		for j, v := range row {
			d := v - mean[j]
			mean[j] += d / n
			variance[j] += float64(d * (v - mean[j]))
		}
	}
	for j := range variance {
		variance[j] /= n
	}
	return mean, variance
}
