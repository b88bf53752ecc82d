package codec

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Affine returns the map of a codec of points: the user's point is
// shift + scale·x. A nil shift is none. For a table it returns nil and 1.
func (c *Codec) Affine() (shift []float64, scale float64) {
	if p, ok := c.Mapping.(*points); ok {
		return p.Shift, p.Scale
	}
	return nil, 1
}

// changed returns a copy of a codec of points after a change to it, and a table's
// codec as it is.
func (c *Codec) changed(change func(*points)) *Codec {
	p, ok := c.Mapping.(*points)
	if !ok {
		return c
	}
	copied, schema := *p, *p.Columns
	copied.Columns = &schema
	change(&copied)
	return &Codec{&copied}
}

// Rescaled returns a codec of points with the names and shape of c and another
// affine map. Spins become real numbers. A table's codec is returned as it is.
func (c *Codec) Rescaled(shift []float64, scale float64) *Codec {
	return c.changed(func(p *points) {
		p.Shift, p.Scale = shift, cmp.Or(scale, 1)
		if p.Columns.Element == table.Int8 {
			p.Columns.Element = table.Float32
		}
		if needsFloat64(0, p.Scale) || slices.ContainsFunc(shift, func(s float64) bool { return needsFloat64(s, p.Scale) }) {
			p.Columns.Element = table.Float64
		}
	})
}

// InFloat64 returns a codec of points like c that decodes to float64.
func (c *Codec) InFloat64() *Codec {
	return c.changed(func(p *points) { p.Columns.Element = table.Float64 })
}

// WithExtra returns a codec of points whose rows are flat, in float64, and end
// with the columns of [diffusion.Batch.Extra] under these names.
func (c *Codec) WithExtra(names []string) *Codec {
	if len(names) == 0 {
		return c
	}
	return c.changed(func(p *points) {
		all := append(p.Columns.Names(), names...)
		p.Columns, p.Extra = table.PointSchema(table.Float64, []int{len(all)}, all), len(names)
	})
}

// decodeWithExtra leaves an extra column at 0 if the batch lacks it.
func (c *points) decodeWithExtra(x diffusion.Batch) *table.Frame {
	coordinates, width, have := affine[float64](x, c.Shift, c.Scale), c.Columns.Width(), x.ExtraDim()
	block := make([]float64, x.Rows*width)
	for i := range x.Rows {
		row := append(block[i*width:i*width], coordinates[i*x.Dim:][:x.Dim]...)
		portable.AppendAs(row, x.Extra[i*have:][:min(have, c.Extra)]...)
	}
	return table.NewPoints(c.Columns, block)
}
