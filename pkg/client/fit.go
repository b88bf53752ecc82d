package client

import (
	"context"
	"io"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// fit resolves a request's defaults and fits its grid. A stored model that
// states its cost is opened here for that, which also checks its options; any
// other may be dear or far away, and is fitted from its description.
func fit(ctx context.Context, r Request, ref messages.Model) (solver.Request, error) {
	info := r.Model.Info()
	var denoiser diffusion.Denoiser
	if ref.Kind != "" && info.Cost > 0 {
		var err error
		if denoiser, err = r.Model.Open(r.Options); err != nil {
			return solver.Request{}, err
		}
		if closer, ok := denoiser.(io.Closer); ok {
			defer closer.Close()
		}
	}
	var given []float32
	if r.Input.Rows == 1 {
		given = r.Input.Given
	}
	return solver.Fit(ctx, r.Solver, info, denoiser, given)
}
