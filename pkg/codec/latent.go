package codec

import (
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WithDecoder returns a codec of latents, which their model can decode to points of a shape.
func (c *Codec) WithDecoder(shape []int) *Codec {
	return c.changed(func(p *points) { p.Decoded = shape })
}

// Decoding returns the codec of a job whose latents are decoded. Its rows are the first
// columns of [diffusion.Batch.Extra]. A codec with no decoder is returned as it is.
func (c *Codec) Decoding() *Codec {
	if p, ok := c.Mapping.(*points); !ok || p.Decoded == nil {
		return c
	}
	return c.changed(func(p *points) {
		p.Latents, p.Columns, p.Decoded = p.Dim(), table.PointSchema(table.Float32, p.Decoded, nil), nil
	})
}

// decodeLatents leaves the rows at 0 if the batch lacks them.
func (c *points) decodeLatents(x diffusion.Batch) *table.Frame {
	width, have := c.Columns.Width(), x.ExtraDim()
	block := make([]float32, x.Rows*width)
	for i := range x.Rows {
		copy(block[i*width:][:width], x.Extra[i*have:][:have])
	}
	return table.NewPoints(c.Columns, block)
}
