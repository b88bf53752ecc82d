package solver

import (
	"context"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// The steps of a first attempt, and those at which a tuned default stops repaying its fit.
const firstTunedSteps, maxTunedSteps = 12, 32

// tuneAttempts is the most grids that are fitted to meet an aim.
const tuneAttempts = 4

// An aim is what a tuned default must reach on rows that it was not fitted on.
type aim struct {
	distance float64 // the mean error of a row, for each coordinate
	features float64 // the mean error in deviations of the feature that a row is in
}

// Tune fits a default for a model to keep: few steps whose rows end, on average and for
// each coordinate, within a tolerance of the converged ODE's, and whose tails have the same mass.
// It spends one to a few budgets of multiply-adds. It returns nil if it finds none. The result
// is the same on every machine.
func Tune(ctx context.Context, info diffusion.Info, d diffusion.Denoiser, tolerance, budget float64) (*diffusion.Tuned, error) {
	info.Prefer = diffusion.Preference{}
	s, err := newSetup(Request{}, info)
	if err != nil {
		return nil, err
	}
	f := newFitter(s, d, nil)
	if f == nil {
		return nil, nil
	}
	f = f.withSteps(firstTunedSteps)
	size := f.sizeWithin(budget/2, sizes[:7])
	if size.rounds == 0 || !f.tailsCheckable(3*budget) {
		return nil, nil
	}
	hi, lo := f.span()
	e, err := f.pilot(ctx, hi, lo)
	if err != nil {
		return nil, err
	}
	g, err := f.tune(ctx, e, aim{distance: tolerance, features: defaultError}, size)
	if g.Sigmas == nil || err != nil {
		return nil, err
	}
	return &diffusion.Tuned{Sigmas: g.Sigmas, Leans: g.Leans}, nil
}

// CheckTuned reports what is wrong with a stored default, if there is one.
func CheckTuned(t *diffusion.Tuned) error {
	if t == nil {
		return nil
	}
	if err := (Request{Solver: uniPC.name, Sigmas: t.Sigmas, Leans: t.Leans}).Validate(); err != nil {
		return err
	}
	if n := len(t.Sigmas); n < 2 || t.Sigmas[n-1] != 0 || !within(maxLean, t.Leans) {
		return fmt.Errorf("its levels must end at 0, and its leans be within ±%d", maxLean)
	}
	return nil
}

// leftToModel reports whether a request is for samples and says nothing of their steps.
func (r Request) leftToModel() bool {
	return r.Task == Sample && r.Solver == "" && (r.Grid == "" || r.Grid == auto.name) && r.Steps+len(r.Sigmas) == 0 &&
		r.Sigma+r.Time+r.SigmaMin+r.SigmaMax == 0 && r.Start == nil
}

// tune returns the first grid that meets the aim and keeps the tails, or one with no levels. Each attempt
// takes as many steps as the error of the last calls for.
func (f *fitter) tune(ctx context.Context, e effort, a aim, s size) (fit, error) {
	all, err := f.newPool(ctx, e, s.pool+s.pool/2)
	if err != nil {
		return fit{}, err
	}
	for left := tuneAttempts - 1; left >= 0; left-- {
		g, err := all.slice(0, s.pool).refine(ctx, e, s)
		if err != nil {
			return fit{}, err
		}
		unseen := all.slice(s.pool, len(all.weights))
		excess, err := unseen.excess(ctx, g, a)
		if err != nil {
			return fit{}, err
		}
		if excess <= 1 {
			return unseen.withTails(ctx, e, g, a)
		}
		// The error falls about as the steps to the power 3 or 4. The last attempt counts on less.
		growth := portable.Pow(excess, 1.0/4)
		if left == 1 {
			growth = portable.Pow(1.2*excess, 1.0/3)
		}
		steps := max(float64(all.Steps+2), math.Round(float64(all.Steps)*growth))
		if !(steps <= maxTunedSteps) {
			break
		}
		all.fitter = f.withSteps(int(steps))
	}
	return fit{}, nil
}

// excess returns the errors of a grid on the rows, as a multiple of those aimed at.
func (p *pool) excess(ctx context.Context, g fit, a aim) (float64, error) {
	x, err := p.solve(ctx, p.method, g, p.normals, nil)
	if err != nil {
		return 0, err
	}
	c := &check{fitter: p.fitter, ladder: p.ladder()}
	c.want, err = c.pulls(ctx, p.target)
	if err != nil {
		return 0, err
	}
	features, err := c.errorOfRows(ctx, x)
	distance := 0.0
	for _, square := range p.offsets(x) {
		distance += math.Sqrt(float64(square)/float64(p.info.Dim)) / float64(len(p.weights))
	}
	return max(features/a.features, distance/a.distance), err
}
