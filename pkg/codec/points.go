package codec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// points is the mapping in which the user's point is Shift + Scale·x.
type points struct {
	Version int           `json:"version"`
	Columns *table.Schema `json:"schema"`
	Shift   []float64     `json:"shift,omitempty"`
	Scale   float64       `json:"scale,omitempty"`
	Label   *label        `json:"label,omitempty"`
	Extra   int           `json:"extra,omitempty"` // the last so many columns are not coordinates

	Vector  []int `json:"vector,omitempty"`  // see [Codec.WithVector]
	Decoded []int `json:"decoded,omitempty"` // see [Codec.WithDecoder]
	Latents int   `json:"latents,omitempty"` // the values in a row, if the columns are what it is decoded to

	Variables []string `json:"variables,omitempty"` // see [Codec.WithVariables]

	Bounds []diffusion.Range `json:"bounds,omitempty"` // see [Codec.Within]
}

func (c *points) Schema() *table.Schema { return c.Columns }
func (c *points) Dim() int              { return cmp.Or(c.Latents, c.Columns.Width()-c.Extra) }

func (c *points) MarshalJSON() ([]byte, error) { return json.Marshal(*c) }

func parsePoints(text []byte) (*points, error) {
	c := new(points)
	if err := json.Unmarshal(text, c); err != nil {
		return nil, err
	}
	return c, c.Validate()
}

// Points returns the codec of points of a shape, where the user's point is
// shift + scale·x. Names and shift may be nil, and a scale of 0 stands for 1.
// Points are decoded to float32, unless that would round their spread away.
func Points(shape []int, names []string, shift []float64, scale float64) *Codec {
	c := Codec{&points{Version: 1, Columns: table.PointSchema(table.Float32, shape, names)}}
	return c.Rescaled(shift, scale)
}

// Spins returns the codec of n spins: the sign of each coordinate, as an int8.
func Spins(n int) *Codec {
	return &Codec{&points{Version: 1, Columns: table.PointSchema(table.Int8, []int{n}, nil), Scale: 1}}
}

// needsFloat64 reports whether float32 is too coarse or too narrow for numbers
// that lie around a centre with a spread.
func needsFloat64(centre, spread float64) bool {
	if spread == 0 {
		return float64(float32(centre)) != centre
	}
	return math.Abs(centre) > 1024*spread || spread < 1e-30 || spread > 1e30
}

func (c *points) Validate() error {
	if err := c.Columns.Validate(); err != nil {
		return err
	}
	for _, shape := range [][]int{c.Vector, c.Decoded} {
		if err := table.PointSchema(table.Float32, shape, nil).Validate(); shape != nil && err != nil {
			return fmt.Errorf("the shape of the condition or of a decoded row: %w", err)
		}
	}
	switch {
	case c.Latents != 0 && c.Columns.Element == table.Int8:
		return errors.New("latents are not decoded to spins")
	case c.Extra < 0 || c.Dim() < 1:
		return errors.New("points have more extra columns than columns")
	case len(c.Shift) != 0 && len(c.Shift) != c.Dim():
		return fmt.Errorf("a shift of %d numbers does not fit points of %d", len(c.Shift), c.Dim())
	case c.Scale <= 0 || !portable.Finite(c.Scale) || slices.ContainsFunc(c.Shift, func(s float64) bool { return !portable.Finite(s) }):
		return errors.New("the shift of points must be finite, and their scale positive")
	case c.Label != nil && (len(c.Label.Levels) == 0 || len(c.Label.Levels) > table.MaxLevels):
		return fmt.Errorf("a label needs between 1 and %d levels", table.MaxLevels)
	}
	return diffusion.ValidateRanges(c.Bounds, c.Dim())
}

func (c *points) Encode(f *table.Frame, _ uint64) (diffusion.Batch, error) {
	values, dim, err := f.Points()
	if err != nil {
		return diffusion.Batch{}, err
	}
	if dim != c.Dim() || c.Extra > 0 {
		return diffusion.Batch{}, fmt.Errorf("the rows have %d numbers each, and the model's have %d", dim, c.Dim())
	}
	from, err := f.Schema.Locate(c.Columns)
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

func (c *points) Decode(x diffusion.Batch) *table.Frame {
	if c.Latents > 0 {
		return c.decodeLatents(x)
	}
	if c.Extra > 0 {
		return c.decodeWithExtra(x)
	}
	switch c.Columns.Element {
	case table.Int8:
		spins := make([]int8, len(x.Data))
		for k, v := range x.Data {
			spins[k] = 1 - 2*int8(math.Float32bits(v)>>31)
		}
		return table.NewPoints(c.Columns, spins)
	case table.Float64:
		return table.NewPoints(c.Columns, confined(affine[float64](x, c.Shift, c.Scale), x.Dim, c.Bounds))
	}
	if len(c.Shift) == 0 && c.Scale == 1 {
		return table.NewPoints(c.Columns, confined(slices.Clone(x.Data), x.Dim, c.Bounds))
	}
	return table.NewPoints(c.Columns, confined(affine[float32](x, c.Shift, c.Scale), x.Dim, c.Bounds))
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
