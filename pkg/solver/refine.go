package solver

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// maxRefinedSteps is one under the steps of a model that has no tuned default.
	maxRefinedSteps = 47

	refineBudget  = 3e10 // multiply-adds: about a third of a second
	maxPoolValues = 1 << 21
	roundsPerDraw = 3
)

// A size is that of a refinement: its rounds, the rows that each works on, and the
// rows of the pool that those are drawn from. With no rounds there is none.
type size struct{ rounds, rows, pool int }

// sizes are the choices, largest first. A longer refinement is also a wider one.
var sizes = []size{{36, 1152, 24576}, {24, 768, 9216}, {18, 576, 4608}, {12, 384, 2304}, {9, 192, 1536}, {6, 192, 768}, {6, 96, 384}, {3, 48, 192}}

// refinable reports whether trial rows stand for the job's, and the levels are free to move.
func (f *fitter) refinable() bool {
	return f.grid.name == auto.name && !f.method.stochastic && f.Task == Sample && !f.varied &&
		f.Start == nil && f.stop()+f.SigmaMin+f.SigmaMax == 0
}

// usualSize returns the size of the refinement that a job waits for.
func (f *fitter) usualSize() size {
	if !f.refinable() || f.Steps > maxRefinedSteps {
		return size{}
	}
	s := f.sizeWithin(refineBudget, sizes[1:])
	if s.rounds <= 6 { // a dear model's first few rounds are worth a wait
		return f.sizeWithin(8*refineBudget, sizes[5:])
	}
	return s
}

// sizeWithin returns the first of the choices that a budget of multiply-adds pays for.
func (f *fitter) sizeWithin(budget float64, choices []size) size {
	solvesPerRound := 8 // four for the derivatives, and four trials
	if f.takesColumns() {
		solvesPerRound += f.info.Dim - 1
	}
	for _, s := range choices {
		evaluations := s.rows*f.Steps*(len(narrowings)+solvesPerRound*s.rounds) + s.pool*(f.referenceSteps()+f.Steps*(1+s.rounds/roundsPerDraw))
		if f.affordable(budget, evaluations) > 0 && s.pool*f.info.Dim <= maxPoolValues {
			return s
		}
	}
	return size{}
}

// variables returns the number of levels and leans.
func (f *fitter) variables() int {
	if f.lean {
		return f.Steps + leansIn(f.Steps)
	}
	return f.Steps
}

// refine moves every level and lean, to bring the rows nearest to their targets. With few
// steps the errors are large and partly cancel, which only a solve can show.
//
// Most of the error is in the few rows that pass near a ridge between modes. So
// the rounds work on rows drawn from the pool by their recent errors, and
// the whole pool judges the result.
func (p *pool) refine(ctx context.Context, e effort, s size) (fit, error) {
	at, err := p.slice(0, s.rows).searchEnds(ctx, e)
	if err != nil {
		return fit{}, err
	}
	var best trial
	d, odds := descent{damping: 3e-5, side: 1}, make([]float64, len(p.weights))
	for round := 0; ; {
		t, _, err := p.try(ctx, at)
		if round == 0 || t.loss < best.loss {
			best = t
		}
		if err != nil || round >= s.rounds {
			return p.fitAt(best.at), err
		}
		for i, e := range t.errors {
			odds[i] = portable.Mul(0.6, odds[i]) + math.Sqrt(e) + softness/10
		}
		for end := round + roundsPerDraw; round < end; round++ {
			_, phase := math.Modf(0.5 + portable.Mul(float64(round), math.Phi))
			at, err = d.improve(ctx, p.draw(odds, s.rows, phase), at)
			if err != nil {
				return fit{}, err
			}
		}
	}
}

// narrowings are the factors by which searchEnds lowers the highest level and raises the lowest.
var narrowings = [][2]float64{{1, 1}, {2, 1}, {4, 1}, {8, 1}, {2, 3}, {4, 3}, {8, 3}, {16, 3}, {4, 9}, {8, 9}}

// searchEnds tries narrower ranges than the pilot's, for a start in the right valley.
func (p *pool) searchEnds(ctx context.Context, e effort) ([]float64, error) {
	var grids [][]float64
	a, _ := e.axis(uniPC.order)
	sigmas := p.place(e)
	for _, by := range narrowings {
		at := a.space(sigmas[0]/by[0], sigmas[p.Steps-1]*by[1], p.Steps, 1)
		for i, sigma := range at {
			at[i] = portable.Log(sigma)
		}
		at = append(at, make([]float64, p.variables()-p.Steps)...)
		grids = append(grids, p.feasible(at))
	}
	t, _, err := p.try(ctx, grids...)
	return t.at, err
}
