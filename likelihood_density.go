package ebb

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// scoresDensity refuses what a log density cannot be scored by, before it is explored.
func (o LikelihoodOptions) scoresDensity(m model.Model) error {
	switch {
	case o.asksForFlow():
		return noFlow("a density is evaluated directly")
	case len(m.Info().Density.Variables) > 0:
		return wrongOptions("the rows of this density are variables made from its coordinates, so they cannot be scored")
	}
	return nil
}

// normalise explores the model of a density, and returns it with its log Z taken away.
func (e *Engine) normalise(ctx context.Context, m *Model, served model.Model) (model.LogDensity, error) {
	x, err := e.Explore(ctx, m, ExploreOptions{})
	if err != nil {
		return nil, err
	}
	e.note("%v", x.Report)
	d, err := e.denoiser(ctx, served)
	return normalised{served, diffusion.DensityFunc(d), x.LogZ}, err
}

type normalised struct {
	model.Model
	f    density.Func
	logZ float64
}

func (n normalised) LogDensity(ctx context.Context, dst, x []float64) error {
	err := n.Info().Density.Target.Evaluate(ctx, n.f, dst, x)
	for i := range dst {
		dst[i] -= n.logZ
	}
	return err
}
