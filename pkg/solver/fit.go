package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Fit returns the request with its defaults resolved and, for the auto grid,
// its levels fitted to the model and spelled out; or it says why the request
// makes no sense. The result is the same on every machine and for every seed.
// Where trial rows come out wrong, it takes more steps if the request named no
// number, and else says so in the request's Verdict.
//
// Given holds the job's given cells: none, one row for all, or a row for each.
// If d is nil, or too dear by info.Cost, the grid is left to [NewPlan].
func Fit(ctx context.Context, r Request, info diffusion.Info, d diffusion.Denoiser, given []float32) (Request, error) {
	return Cache{}.Fit(ctx, "", r, info, d, given)
}

// A fitter solves a fixed set of rows on trial grids.
type fitter struct {
	*setup
	denoiser diffusion.Denoiser
	given    []float32 // one row, or none
	varied   bool      // the job's rows differ in their given cells, so no trial stands for them all
	startAt  func(sigma float64) *Normal
}

// newFitter returns nil if the grid is neither to be fitted nor checked.
func newFitter(s *setup, d diffusion.Denoiser, given []float32) *fitter {
	info := s.info
	if d == nil || s.grid.axis == nil || len(s.Sigmas) > 0 || len(info.Schedule) > 0 || info.Spins {
		return nil
	}
	f := &fitter{setup: s, denoiser: d, given: given}
	if len(given) != info.GivenDim {
		f.given, f.varied = nil, len(given) > 0
	}
	if f.affordable(pilotBudget, leastPilotSteps) < minPilotRows || s.grid.name != auto.name && !f.inDoubt() {
		return nil
	}
	f.startAt = matched(info)
	return f
}

// affordable returns how many rows can be denoised a number of times for a
// budget of multiply-adds.
func (f *fitter) affordable(budget float64, evaluations int) int {
	const unknownCost, costPerValue = 1e4, 50
	row := cmp.Or(f.info.Cost, unknownCost) + float64(costPerValue*f.info.Dim)
	return int(min(budget/(row*float64(evaluations)), 1<<20))
}

// A fit is levels in the model's coordinates, and their [Request.Leans].
type fit struct {
	Sigmas, Leans []float64
	Verdict       Verdict
}

func (f *fitter) fit(ctx context.Context) (g fit, err error) {
	var e effort
	if f.grid.name == auto.name {
		hi, lo := f.span()
		if e, err = f.pilot(ctx, hi, lo); err != nil {
			return g, err
		}
	}
	g, err = f.best(ctx, e)
	if err != nil || !f.inDoubt() {
		return g, err
	}
	return f.checked(ctx, e, g)
}

// best returns the request's grid, refined if that can be afforded.
func (f *fitter) best(ctx context.Context, e effort) (fit, error) {
	if f.forTails {
		return fit{Sigmas: f.placeForTails(e)}, nil
	}
	sigmas, err := f.unrefined(e)
	s := f.usualSize()
	if err != nil || s.rounds == 0 {
		return fit{Sigmas: sigmas}, err
	}
	p, err := f.newPool(ctx, e, s.pool)
	if err != nil {
		return fit{}, err
	}
	return p.refine(ctx, e, s)
}

// batch returns rows with the given cells of the job.
func (f *fitter) batch(rows []float32) diffusion.Batch {
	n := len(rows) / f.info.Dim
	return diffusion.Batch{Rows: n, Dim: f.info.Dim, Data: rows, Given: slices.Repeat(f.given, n)}
}

// denoise returns the model's estimates for rows at a level.
func (f *fitter) denoise(ctx context.Context, rows []float32, sigma float64) ([]float32, error) {
	dst := diffusion.NewBatch(len(rows)/f.info.Dim, f.info.Dim)
	return dst.Data, f.denoiser.Denoise(ctx, dst, f.batch(rows), sigma)
}

// normals returns the ε of the first trial rows.
func (f *fitter) normals(rows int) []float32 {
	z := make([]float32, rows*f.info.Dim)
	kernel.Normal(z, f.info.Dim, kernel.Key{Purpose: kernel.Fit}, 0)
	return z
}

// planOf returns the plan that takes trial rows over the levels by m.
func (f *fitter) planOf(m method, g fit) *Plan {
	return &Plan{Law: f.startAt(g.Sigmas[0]), Sigmas: g.Sigmas, Times: g.Sigmas, Updates: m.updates(f.path(g.Sigmas), g.Leans), Unit: 1}
}

// started returns the rows that a law makes of the normals.
func (f *fitter) started(law *Normal, normals []float32) diffusion.Batch {
	x := f.batch(make([]float32, len(normals)))
	law.addTo(x, 0, func(z []float32) { copy(z, normals) })
	return x
}

// solve returns the rows that start from the normals, taken by m over the levels.
func (f *fitter) solve(ctx context.Context, m method, g fit, normals []float32, trace func(Snapshot)) ([]float32, error) {
	p := f.planOf(m, g)
	x := f.started(p.Law, normals)
	return x.Data, p.Run(ctx, f.denoiser, x, 0, 0, trace)
}
