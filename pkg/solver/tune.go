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

// An aim is what a tuned default must reach on rows that it was not fitted on.
type aim struct {
	distance float64 // the mean error of a row, for each coordinate
	features float64 // the mean error in deviations of the feature that a row is in

	attempts int
	budget   float64 // the multiply-adds of the first attempt
	sizes    []size
}

// quickAim returns the aim of an exact model that is tuned before each job, in a few
// milliseconds. In more dimensions, less of a row's error shows in the law.
func quickAim(dim int) aim {
	features := defaultError * min(math.Sqrt(float64(dim))/2, 1)
	return aim{distance: math.Inf(1), features: features, attempts: 2, budget: 5e8, sizes: sizes[5:6]}
}

// Tune fits a default for a model to keep: few steps whose rows end, on average and for
// each coordinate, within a tolerance of the converged ODE's. It spends about a budget
// of multiply-adds. It returns nil if it finds none. The result is the same on every machine.
func Tune(ctx context.Context, info diffusion.Info, d diffusion.Denoiser, tolerance, budget float64) (*diffusion.Tuned, error) {
	info.Prefer = diffusion.Preference{}
	s, err := newSetup(Request{}, info)
	if err != nil {
		return nil, err
	}
	f := newFitter(s, d, nil)
	a := aim{distance: tolerance, features: defaultError, attempts: 4, budget: budget / 2, sizes: sizes[:7]}
	if f == nil || f.withSteps(firstTunedSteps).sizeWithin(a.budget, a.sizes).rounds == 0 {
		return nil, nil
	}
	hi, lo := f.span()
	e, err := f.pilot(ctx, hi, lo)
	if err != nil {
		return nil, err
	}
	g, err := f.tune(ctx, e, a)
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

// tune returns the first grid that meets the aim, or one with no levels. Each attempt
// takes as many steps as the error of the last calls for.
func (f *fitter) tune(ctx context.Context, e effort, a aim) (fit, error) {
	f = f.withSteps(firstTunedSteps)
	s := f.sizeWithin(a.budget, a.sizes)
	if s.rounds == 0 {
		return fit{}, nil
	}
	all, err := f.newPool(ctx, e, s.pool+s.pool/2)
	if err != nil {
		return fit{}, err
	}
	for left := a.attempts - 1; left >= 0; left-- {
		g, err := all.slice(0, s.pool).refine(ctx, e, s)
		if err != nil {
			return fit{}, err
		}
		excess, err := all.slice(s.pool, len(all.weights)).excess(ctx, g, a)
		if excess <= 1 || err != nil {
			return g, err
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
