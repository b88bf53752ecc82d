package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Points returns the codec of points of a shape, where the user's point is
// shift + scale·x. Names and shift may be nil, and a scale of 0 stands for 1.
// Points are decoded to float32, unless that would round their spread away.
func Points(shape []int, names []string, shift []float64, scale float64) *Codec {
	c := Codec{stored: stored{Version: version, Columns: table.PointSchema(table.Float32, shape, names)}}
	return c.Rescaled(shift, scale)
}

// Spins returns the codec of n spins: the sign of each coordinate, as an int8.
func Spins(n int) *Codec {
	return &Codec{stored: stored{Version: version, Columns: table.PointSchema(table.Int8, []int{n}, nil), Scale: 1}}
}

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
		if !finite(v) || v > 1e300 {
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
	c.Columns.Headerless = f.Schema.Headerless
	if wide {
		c.Columns.Element = table.Float64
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

// needsFloat64 reports whether float32 is too coarse or too narrow for numbers
// that lie around a centre with a spread.
func needsFloat64(centre, spread float64) bool {
	if spread == 0 {
		return float64(float32(centre)) != centre
	}
	return math.Abs(centre) > 1024*spread || spread < 1e-30 || spread > 1e30
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Affine returns the map of a codec of points: the user's point is
// shift + scale·x. A nil shift is none. For a table it returns nil and 1.
func (c *Codec) Affine() (shift []float64, scale float64) {
	if !c.IsPoints() {
		return nil, 1
	}
	return c.Shift, c.Scale
}

// Rescaled returns a codec of points with the names and shape of c and another
// affine map. Spins become real numbers. A table's codec is returned as it is.
func (c *Codec) Rescaled(shift []float64, scale float64) *Codec {
	if !c.IsPoints() {
		return c
	}
	if scale == 0 {
		scale = 1
	}
	r, schema := *c, *c.Columns
	r.Shift, r.Scale, r.Columns = shift, scale, &schema
	if schema.Element == table.Int8 {
		schema.Element = table.Float32
	}
	if needsFloat64(0, scale) || slices.ContainsFunc(shift, func(s float64) bool { return needsFloat64(s, scale) }) {
		schema.Element = table.Float64
	}
	return &r
}

// InFloat64 returns a codec of points like c that decodes to float64.
func (c *Codec) InFloat64() *Codec {
	r := c.Rescaled(c.Affine())
	if r.IsPoints() {
		r.Columns.Element = table.Float64
	}
	return r
}

func (c *Codec) validatePoints() error {
	switch {
	case len(c.Maps) > 0:
		return errors.New("a codec of points has the maps of a table")
	case len(c.Shift) != 0 && len(c.Shift) != c.Dim():
		return fmt.Errorf("a shift of %d numbers does not fit points of %d", len(c.Shift), c.Dim())
	case c.Scale <= 0 || !finite(c.Scale) || slices.ContainsFunc(c.Shift, func(s float64) bool { return !finite(s) }):
		return errors.New("the shift of points must be finite, and their scale positive")
	case c.Label != nil && (len(c.Label.Levels) == 0 || len(c.Label.Levels) > table.MaxLevels):
		return fmt.Errorf("a label needs between 1 and %d levels", table.MaxLevels)
	}
	return nil
}

func (c *Codec) encodePoints(f *table.Frame) (diffusion.Batch, error) {
	values, dim, err := f.Points()
	if err != nil {
		return diffusion.Batch{}, err
	}
	if dim != c.Dim() {
		return diffusion.Batch{}, fmt.Errorf("the rows have %d numbers each, and the model's have %d", dim, c.Dim())
	}
	from, err := c.findColumns(f.Schema)
	if err != nil {
		return diffusion.Batch{}, err
	}
	x := diffusion.NewBatch(f.Rows, dim)
	for i := range f.Rows {
		for j, k := range from {
			v := values[i*dim+k]
			if len(c.Shift) > 0 {
				v -= c.Shift[j]
			}
			if v /= c.Scale; math.Abs(v) > math.MaxFloat32 {
				return diffusion.Batch{}, fmt.Errorf("the number in row %d of column %q is too large for the model", f.RowNumber(i), f.Schema.Name(k))
			}
			x.Data[i*dim+j] = float32(v)
		}
	}
	return x, nil
}

func (c *Codec) decodePoints(x diffusion.Batch) *table.Frame {
	switch c.Columns.Element {
	case table.Int8:
		spins := make([]int8, len(x.Data))
		for k, v := range x.Data {
			spins[k] = 1 - 2*int8(math.Float32bits(v)>>31)
		}
		return table.NewPoints(c.Columns, spins)
	case table.Float64:
		return table.NewPoints(c.Columns, affine[float64](x, c.Shift, c.Scale))
	}
	if len(c.Shift) == 0 && c.Scale == 1 {
		return table.NewPoints(c.Columns, slices.Clone(x.Data))
	}
	return table.NewPoints(c.Columns, affine[float32](x, c.Shift, c.Scale))
}

func affine[T float32 | float64](x diffusion.Batch, shift []float64, scale float64) []T {
	if len(shift) == 0 {
		shift = make([]float64, x.Dim)
	}
	block := make([]T, len(x.Data))
	for k := 0; k < len(block); k += len(shift) {
		dst, row := block[k:][:len(shift)], x.Data[k:][:len(shift)]
		for j, s := range shift {
			dst[j] = T(s + float64(scale*float64(row[j])))
		}
	}
	return block
}
