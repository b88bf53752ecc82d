package codec

import (
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WithDecoder returns a codec of latents, which their model can decode to points of a shape.
func (c *Codec) WithDecoder(shape []int) *Codec {
	return c.changed(func(p *points) { p.Decoded = shape })
}

// WithVariables returns a codec of a density's points, which their model can decode to named variables in float64.
func (c *Codec) WithVariables(names []string) *Codec {
	return c.changed(func(p *points) { p.Variables = names })
}

// Decoding returns the codec of a job whose latents are decoded. Its rows are the first
// columns of [diffusion.Batch.Extra]. A codec with no decoder is returned as it is.
func (c *Codec) Decoding() *Codec {
	if p, ok := c.Mapping.(*points); !ok || p.Decoded == nil && p.Variables == nil {
		return c
	}
	return c.changed(func(p *points) {
		columns := table.PointSchema(table.Float64, []int{len(p.Variables)}, p.Variables)
		if p.Variables == nil {
			columns = table.PointSchema(table.Float32, p.Decoded, nil)
		}
		p.Latents, p.Columns, p.Decoded, p.Variables = p.Dim(), columns, nil, nil
	})
}

// decodeLatents leaves the rows at 0 if the batch lacks them.
func (c *points) decodeLatents(x diffusion.Batch) *table.Frame {
	width, have := c.Columns.Width(), x.ExtraDim()
	if c.Columns.Element == table.Float64 {
		return table.NewPoints(c.Columns, diffusion.Variables(x, width))
	}
	block := make([]float32, x.Rows*width)
	for i := range x.Rows {
		copy(block[i*width:][:width], x.Extra[i*have:][:have])
	}
	return table.NewPoints(c.Columns, block)
}
