package client

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// fit resolves a request's defaults and fits its grid. A stored model that
// states its cost is opened here for that, which also checks its options; any
// other may be dear or far away, and is fitted from its description.
func fit(ctx context.Context, r Request, ref messages.Model) (solver.Request, error) {
	if s := r.Solver; !r.Model.Codec().IsPoints() && (s.Task != solver.Sample || s.Sigma+s.Time > 0) {
		return s, errors.New("noisy rows need Euclidean coordinates, which the model of a table lacks")
	}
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
	key := fmt.Sprintf("%s %+v", ref.File.Hash, r.Options)
	return r.Grids.Fit(ctx, key, r.Solver, info, denoiser, r.Input.Given)
}
