package solver

import (
	"context"
	"errors"
	"math"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// ErrUnexplored says that a request would do, if its density had a sampler.
var ErrUnexplored = errors.New("the density has not been explored")

// rejection draws the rows of a density. Its one step reveals a row of the proposal, and has the
// model give the true density there, until it keeps one: see package density.
type rejection struct{}

func (rejection) answer() Answer { return AnswerDraw }

func (rejection) evaluations(p *Plan) int { return int(math.Ceil(p.Sampler.CallsPerRow())) }

func (rejection) start(*Plan, diffusion.Batch) {}

func (rejection) describe(_ *Plan, u *Update, s *Snapshot) { s.Sigma = u.Sigma }

func (rejection) complete(s *setup) error {
	switch {
	case s.Task != Sample || s.Sigma+s.Time > 0 || s.Start != nil:
		return errors.New("the model is a log density, which has no noisy form: it can only be sampled")
	case !s.leftToModel():
		return errors.New("the model is a log density: a solver, a grid and steps do not apply to it")
	case s.info.Density.Sampler == nil:
		return ErrUnexplored
	}
	return nil
}

func (rejection) plan(s *setup, p *Plan) error {
	p.Solver, p.Process, p.Sampler = "rejection", "erasure", s.info.Density.Sampler
	p.Sigmas, p.Times, p.Updates = []float64{1, 0}, []float64{1, 0}, []Update{{Sigma: 1}}
	return nil
}

func (rejection) validate(p *Plan, dim int) error {
	if p.Task != Sample || len(p.Updates) != 1 {
		return errors.New("the plan of a density must sample, in one step")
	}
	return p.Sampler.Validate(dim)
}

func (rejection) take(ctx context.Context, r *run, i int) error {
	if err := r.Sampler.Draw(ctx, diffusion.DensityFunc(r.denoiser), r.answers[0], r.x.Seed, r.x.FirstRow); err != nil {
		return err
	}
	r.show(i)
	copy(r.x.Data, r.answers[0])
	return nil
}
