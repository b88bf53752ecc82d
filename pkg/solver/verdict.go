package solver

import (
	"context"
	"fmt"
)

// A Verdict is what [Fit] found wrong with a request that it still serves.
type Verdict struct {
	// Coarse says that trial rows end visibly off the model's law. Enough is then a
	// number of steps at which they do not, or 0 if none was found.
	Coarse bool
	Enough int
	// Clipped says that the request's range of σ reached far beyond the model's, and was cut.
	Clipped bool
}

// Mean errors, in deviations of the feature that a row is in.
const (
	visibleError = 0.06
	defaultError = 0.02 // the most for steps that are left to the fit
)

// checked returns g if its rows are right. If not, it looks for enough steps: it
// takes them where the request named none, and else gives them in the verdict.
func (f *fitter) checked(ctx context.Context, e effort, g fit) (fit, error) {
	c, err := f.newCheck(ctx)
	if err != nil {
		return g, err
	}
	aim := defaultError
	if f.stepsAsked {
		aim = visibleError
	}
	own, err := c.errorOf(ctx, g)
	if own <= aim || err != nil {
		return g, err
	}
	right, enough, err := c.search(ctx, e, aim)
	switch {
	case err != nil:
		return g, err
	case right.Sigmas != nil && (!f.stepsAsked || enough == f.Steps):
		return right, nil
	case own <= visibleError:
		return g, nil
	}
	if hi, lo := f.info.Span(); enough == 0 && !f.stepsAsked && (f.SigmaMax > hi*f.unit || f.SigmaMin > 0 && f.SigmaMin < lo*f.unit) {
		return g, fmt.Errorf("no number of steps on the %s grid gives right rows over that range of σ: the model's own is from %.3g to %.3g",
			f.Grid, hi*f.unit, lo*f.unit)
	}
	enough, err = c.fewerRefined(ctx, e, enough)
	g.Verdict = Verdict{Coarse: true, Enough: enough}
	return g, err
}

// withSteps returns the fitter of the same request with other steps.
func (f *fitter) withSteps(steps int) *fitter {
	other, s := *f, *f.setup
	s.Steps, s.forTails, other.setup = steps, false, &s
	return &other
}

// search tries unrefined grids of ever more steps, within a budget. It returns the
// first that meets the aim, if any, and the first steps with no visible error, or 0.
func (c *check) search(ctx context.Context, e effort, aim float64) (right fit, enough int, err error) {
	left := 8 * c.affordable(checkBudget, len(c.normals)/c.info.Dim) // steps
	for steps := c.Steps; steps <= min(left, MaxSteps); steps += max(1, steps/3) {
		left -= steps
		sigmas, noRoom := c.withSteps(steps).unrefined(e)
		if noRoom != nil {
			break
		}
		off, err := c.errorOf(ctx, fit{Sigmas: sigmas})
		if off <= visibleError && enough == 0 {
			enough = steps
		}
		if off <= aim || err != nil {
			return fit{Sigmas: sigmas}, enough, err
		}
	}
	return fit{}, enough, nil
}

// fewerRefined returns fewer steps that are enough once refined, where the model is
// cheap enough to try that.
func (c *check) fewerRefined(ctx context.Context, e effort, enough int) (int, error) {
	for steps := 2 * c.Steps; steps < enough && c.info.Cost > 0 && c.info.Cost <= cheapCost; steps *= 2 {
		g, err := c.withSteps(steps).best(ctx, e)
		if err != nil {
			return 0, err
		}
		if off, err := c.errorOf(ctx, g); off <= visibleError || err != nil {
			return steps, err
		}
	}
	return enough, nil
}
