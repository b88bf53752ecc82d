package solver

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

const (
	tailRows      = 40000 // that a check of the tails starts from
	tailShare     = 10    // one in so many is followed further
	tailTolerance = 0.1   // of a tail's mass: the 48 steps of a network with no fit err by as much
)

// tailCounts are the sizes of the tails that are checked, of tailRows: those around 1%, and those
// around 0.1%. A single small tail would be too noisy, so each list is averaged.
var tailCounts = [][]int{{600, 400, 200}, {100, 80, 60, 40, 30, 20}}

// tailsCheckable reports whether a check of the tails takes at most a budget of multiply-adds.
func (f *fitter) tailsCheckable(budget float64) bool {
	return f.affordable(budget, f.Steps+f.referenceSteps()/tailShare) >= tailRows
}

// withTails returns g if it keeps the mass of the tails, or else a grid that does and that meets
// the aim on the usual rows, or else one with no levels.
//
// A mean error does not show the few rows that pass a ridge late and end between
// two modes. So further grids are fitted to the rows that g takes into the tails.
func (p *pool) withTails(ctx context.Context, e effort, g fit, a aim) (fit, error) {
	s := size{rounds: 12, rows: 256, pool: 2048}
	f, normals := p.fitter, p.fitter.normals(tailRows+tailShare*s.pool)
	cut := tailShare * s.pool * f.info.Dim
	judges, err := f.farthest(ctx, e, g, normals[cut:])
	if err != nil {
		return fit{}, err
	}
	if kept, err := judges.keepsTails(ctx, g); kept || err != nil {
		return g, err
	}
	far, err := f.farthest(ctx, e, g, normals[:cut])
	if err != nil {
		return fit{}, err
	}
	for steps := f.Steps + 2; steps <= maxTunedSteps; steps += steps / 5 {
		far.fitter = f.withSteps(steps)
		g, err = far.refine(ctx, e, s)
		if err != nil {
			return fit{}, err
		}
		kept, tailsErr := judges.keepsTails(ctx, g)
		excess, meanErr := p.excess(ctx, g, a)
		if err := cmp.Or(tailsErr, meanErr); kept && excess <= 1 || err != nil {
			return g, err
		}
	}
	return fit{}, nil
}

// remoteness adds to dst how far each finished row is in the tails of the model's law: the sum of
// |σ·score|² over the ladder. In a normal feature that grows as the squared Mahalanobis distance.
func (f *fitter) remoteness(ctx context.Context, dst, x []float32) error {
	squares := make([]float32, len(dst))
	for _, sigma := range f.ladder() {
		d, err := f.denoise(ctx, x, sigma)
		if err != nil {
			return err
		}
		vector.AddScaled(d, d, -1, x)
		kernel.SumSquares(squares, kernel.Dense(d, len(dst), f.info.Dim))
		vector.AddScaled(dst, dst, float32(1/(sigma*sigma)), squares)
	}
	return nil
}

// farthest returns the pool of the tenth of the rows that a grid takes farthest into the tails.
func (f *fitter) farthest(ctx context.Context, e effort, g fit, normals []float32) (*pool, error) {
	dim, plan := f.info.Dim, f.planOf(f.method, g)
	far := make([]float32, len(normals)/dim)
	all := &pool{fitter: f, normals: normals, target: normals, weights: make([]float64, len(far))}
	err := all.eachShard(func(first int, s *pool) error {
		x := s.started(plan.Law, s.normals)
		if err := plan.Run(ctx, s.denoiser, x, 0, 0, nil); err != nil {
			return err
		}
		return s.remoteness(ctx, far[first:][:x.Rows], x.Data)
	})
	if err != nil {
		return nil, err
	}
	least := slices.Sorted(slices.Values(far))[len(far)-len(far)/tailShare]
	var kept []float32
	for i, r := range far {
		if r >= least && len(kept) < len(normals)/tailShare {
			kept = append(kept, normals[i*dim:][:dim]...)
		}
	}
	return f.poolOf(ctx, e, kept)
}

// keepsTails reports whether a grid puts as many of the rows in each tail as the converged ODE does.
func (p *pool) keepsTails(ctx context.Context, g fit) (bool, error) {
	x, err := p.solve(ctx, p.method, g, p.normals, nil)
	if err != nil {
		return false, err
	}
	got, want := make([]float32, len(p.weights)), make([]float32, len(p.weights))
	if err := cmp.Or(p.remoteness(ctx, got, x), p.remoteness(ctx, want, p.target)); err != nil {
		return false, err
	}
	gotRanked, wantRanked := slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	off := typicalShift(got, want, wantRanked)
	for _, counts := range tailCounts {
		ratio := 0.0
		for _, n := range counts {
			ratio += beyond(gotRanked, wantRanked[len(want)-n]) / float64(n*len(counts))
		}
		off = max(off, math.Abs(ratio-1))
	}
	return off <= tailTolerance, nil
}

// beyond counts the values of a rising list that are at least v.
func beyond(ranked []float32, v float32) float64 {
	below, _ := slices.BinarySearch(ranked, v)
	return float64(len(ranked) - below)
}

// typicalShift returns the median change in the mass that lies beyond a row of the widest tail, as a share.
// Counts alone would miss one feature that is too wide while another is too narrow.
func typicalShift(got, want, ranked []float32) float64 {
	var shifts []float64
	for i, v := range want {
		if mass := beyond(ranked, v); mass <= float64(tailCounts[0][0]) {
			shifts = append(shifts, math.Abs(beyond(ranked, got[i])/mass-1))
		}
	}
	if len(shifts) == 0 {
		return 0
	}
	slices.Sort(shifts)
	return shifts[len(shifts)/2]
}
