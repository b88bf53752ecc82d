package mixture

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// inRanges reports whether a row lies in every range.
func (g *given) inRanges(row []float64) bool {
	for _, r := range g.Ranges {
		if v := row[r.Column]; v < r.Lo || v > r.Hi {
			return false
		}
	}
	return true
}

// attempts estimates how many draws a row takes until one lies in the ranges.
func (g *given) attempts() (float64, error) {
	const enough, most = 16, 1000
	if len(g.Ranges) == 0 {
		return 1, nil
	}
	d, hits := g.newDrawer(), 0
	for n := range uint64(enough * most) {
		if g.inRanges(d.draw(0, n, 0)) {
			if hits++; hits == enough {
				return float64(n+1) / enough, nil
			}
		}
	}
	return 0, fmt.Errorf("%w: the ranges hold under a thousandth of the mixture", model.ErrNoClosedForm)
}

// fill stores a draw, or the mean, for each row of a batch. A draw outside the ranges is made again.
func (g *given) fill(ctx context.Context, dst, batch diffusion.Batch, mean bool) error {
	d := g.newDrawer()
	if mean {
		g.storeMean(d.row)
	}
	for i := range batch.Rows {
		for attempt := uint32(0); !mean; attempt++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if g.inRanges(d.draw(batch.Seed, batch.FirstRow+uint64(i), attempt)) {
				break
			}
		}
		for j, v := range d.row {
			dst.Row(i)[j] = float32(v)
		}
	}
	return nil
}
