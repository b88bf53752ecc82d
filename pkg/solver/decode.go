package solver

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// ExtraDim returns the number of extra columns that a batch needs: those that the
// plan names or the decoded row, and then its tallies.
func (p *Plan) ExtraDim() int { return len(p.Extra) + p.Decoded + p.Tallies }

// decodeLatents has the model decode finished rows, into the batch's extra columns.
type decodeLatents struct{}

func (decodeLatents) take(ctx context.Context, r *run, _ int) error {
	if r.x.ExtraDim() != r.ExtraDim() {
		return nil // the caller wants only the latents
	}
	if r.Sampler != nil {
		return diffusion.DecodeVariables(ctx, r.denoiser, r.x, r.Sampler.Shift)
	}
	dst := r.answer()
	dst.Extra = make([]float32, r.x.Rows*r.Decoded)
	if err := r.denoiser.Denoise(ctx, dst, r.x, diffusion.Decode); err != nil {
		return err
	}
	if i := kernel.FirstNonFinite(dst.Extra); i >= 0 {
		return &NonFiniteError{Row: r.x.FirstRow + uint64(i/r.Decoded), Step: r.Steps(), Steps: r.Steps()}
	}
	for i := range r.x.Rows {
		copy(r.x.Slice(i, i+1).Extra, dst.Slice(i, i+1).Extra)
	}
	return nil
}
