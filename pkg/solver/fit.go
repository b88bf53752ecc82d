package solver

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Fit returns the request with its defaults resolved, or says why it makes no sense.
func Fit(_ context.Context, r Request, info diffusion.Info, _ diffusion.Denoiser, _ []float32) (Request, error) {
	s, err := newSetup(r, info)
	if err != nil {
		return Request{}, err
	}
	_, err = NewPlan(s.Request, info)
	return s.Request, err
}
