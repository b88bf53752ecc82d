package solver

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// maxRefinedSteps is one under the default, which must start at once.
	maxRefinedSteps = 47

	refineBudget         = 6e10    // multiply-adds: about a second
	maxEvaluations       = 2.5e7   // of a row, however cheap the model
	maxDerivatives       = 1 << 25 // in memory at once
	maxPoolValues        = 1 << 21
	minRounds, maxRounds = 4, 24

	// A longer refinement is also a wider one. One of n rounds solves
	// n·rowsPerRound rows, drawn from a pool n·poolPerRound times as large.
	rowsPerRound, poolPerRound = 20, 2
	roundsPerDraw              = 2
)

// A round tries a step with each damping, and then the best at other lengths.
var (
	dampings = []float64{1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1}
	lengths  = []float64{0.5, 2, 4}
)

// rounds returns the number of rounds to refine the grid for, or 0 if it is not
// to be refined.
func (f *fitter) rounds() int {
	if f.grid.name != auto.name || f.method.stochastic || f.Task != Sample || f.Steps > maxRefinedSteps || f.varied ||
		f.Start != nil || f.stop()+f.SigmaMin+f.SigmaMax > 0 {
		return 0
	}
	for rounds := maxRounds; rounds >= minRounds; rounds -= roundsPerDraw {
		rows, budget := rounds*rowsPerRound, refineBudget
		if rounds <= minRounds+roundsPerDraw {
			budget *= 4 // a dear model's first few rounds are worth a wait
		}
		evaluations := rounds*f.Steps*(f.variables()+len(dampings)+len(lengths)) +
			rounds*poolPerRound*(f.referenceSteps()+f.Steps*rounds/roundsPerDraw)
		if rows <= min(f.affordable(budget, evaluations), maxEvaluations/evaluations, maxDerivatives/f.variables()/f.info.Dim) {
			return rounds
		}
	}
	return 0
}

// referenceSteps returns the number of steps whose result a refinement aims at.
func (f *fitter) referenceSteps() int {
	if f.wide() {
		return max(f.convergedSteps()/2, 4*f.Steps)
	}
	return max(64, 4*f.Steps)
}

// variables returns the number of levels and leans.
func (f *fitter) variables() int {
	if f.lean {
		return f.Steps + leansIn(f.Steps)
	}
	return f.Steps
}

// A refinement minimises the distance between rows solved in few steps and the
// same rows solved in many. Its variables are the logarithms of the levels,
// followed by any leans.
type refinement struct {
	*fitter
	normals, target []float32 // where the rows start, and where they should end
	weights         []float64 // the number of the pool's rows that each stands for
	sizes           []float64 // of the rows' features; nil if the model has one scale
	logHi, logLo    float64
}

// A trial is a grid and what it gave.
type trial struct {
	at []float64
	x  []float32
	// The weighted sum of distances to the power 3/2. The few rows that land in another
	// mode would decide a sum of squares alone.
	loss float64
}

// refine moves every variable, by the method of Levenberg and Marquardt. With few
// steps their errors are large and partly cancel, which only a solve can show.
//
// Most of the error is in the few rows that pass near a ridge between modes. So
// the rounds work on rows drawn from a large pool by their recent errors, and
// the whole pool judges the result.
func (f *fitter) refine(ctx context.Context, e effort, sigmas []float64, rounds int) (fit, error) {
	hi, lo := f.span()
	a, _ := e.axis(uniPC.order)
	rows := rounds * rowsPerRound
	size := max(rows, min(rows*rounds*poolPerRound, maxPoolValues/f.info.Dim))
	pool := &refinement{
		fitter: f, normals: f.normals(size), weights: slices.Repeat([]float64{1}, size),
		logHi: portable.Log(hi), logLo: portable.Log(lo),
	}
	var err error
	if pool.target, err = f.solve(ctx, uniPC, fit{Sigmas: append(a.space(hi, lo, f.referenceSteps(), 1), 0)}, pool.normals, nil); err != nil {
		return fit{}, err
	}
	if f.wide() {
		if pool.sizes, err = f.sizes(ctx, pool.target, pool.normals); err != nil {
			return fit{}, err
		}
	}
	errs := make([]float64, size)
	t, err := pool.draw(pool.weights, 4*rows).searchEnds(ctx, a, sigmas[0], sigmas[f.Steps-1])
	best := trial{loss: math.Inf(1)}
	for round := 0; err == nil; round += roundsPerDraw {
		if t, err = pool.try(ctx, t.at); err != nil {
			break
		}
		if best = least([]trial{t, best}); round >= rounds {
			return pool.fitAt(best.at), nil
		}
		for i := range errs {
			errs[i] = portable.Mul(0.7, errs[i]) + pool.distance(t.x, i)
		}
		t, err = pool.draw(errs, rows).descend(ctx, t.at)
	}
	return fit{}, err
}

// draw returns about n of the rows, each with a chance in proportion to its
// odds, and weighted to make up for it.
func (r refinement) draw(odds []float64, n int) *refinement {
	normals, target, sizes, dim := r.normals, r.target, r.sizes, r.info.Dim
	r.normals, r.target, r.weights, r.sizes = nil, nil, nil, nil
	total, due := 0.0, 0.5
	for _, v := range odds {
		total += v
	}
	for i, v := range odds {
		chance := min(1, float64(n)*v/total)
		if due += chance; due >= 1 {
			due--
			r.normals = append(r.normals, normals[i*dim:][:dim]...)
			r.target = append(r.target, target[i*dim:][:dim]...)
			r.weights = append(r.weights, 1/chance)
			if sizes != nil {
				r.sizes = append(r.sizes, sizes[i])
			}
		}
	}
	return &r
}

// descend runs the rounds of one draw. Their differences are taken to each side in turn.
func (r *refinement) descend(ctx context.Context, at []float64) (trial, error) {
	t, err := r.try(ctx, at)
	for i, delta := 0, 0.003; i < roundsPerDraw && err == nil; i, delta = i+1, -delta {
		t, err = r.improve(ctx, t, delta)
	}
	return t, err
}

func (r *refinement) fitAt(at []float64) fit {
	sigmas := make([]float64, r.Steps+1)
	for i, l := range at[:r.Steps] {
		sigmas[i] = portable.Exp(l)
	}
	return fit{Sigmas: sigmas, Leans: at[r.Steps:]}
}

// searchEnds tries narrower ranges, for a start in the right valley.
func (r *refinement) searchEnds(ctx context.Context, a axis, hi, lo float64) (trial, error) {
	var grids [][]float64
	for _, narrowing := range [][2]float64{{1, 1}, {2, 1}, {4, 1}, {8, 1}, {1, 3}, {2, 3}, {4, 3}, {8, 3}, {4, 9}, {8, 9}} {
		at := a.space(hi/narrowing[0], lo*narrowing[1], r.Steps, 1)
		for i, sigma := range at {
			at[i] = portable.Log(sigma)
		}
		at = append(at, make([]float64, r.variables()-r.Steps)...)
		grids = append(grids, r.feasible(at))
	}
	trials, err := r.tryAll(ctx, grids)
	return least(trials), err
}

// feasible makes the levels fall, within the model's range if that has room, and
// keeps the leans too small to overflow a solve.
func (r *refinement) feasible(at []float64) []float64 {
	const gap = 0.05
	above := r.logHi + gap
	for i, l := range at[:r.Steps] {
		at[i] = min(max(l, r.logLo+portable.Mul(gap, float64(r.Steps-1-i))), above-gap)
		above = at[i]
	}
	for i := r.Steps; i < len(at); i++ {
		at[i] = min(max(at[i], -2), 2)
	}
	return at
}

func (r *refinement) try(ctx context.Context, at []float64) (t trial, err error) {
	t.at = at
	if t.x, err = r.solve(ctx, r.method, r.fitAt(at), r.normals, nil); err != nil {
		return t, err
	}
	r.magnify(t.x)
	for i, w := range r.weights {
		d := r.distance(t.x, i)
		t.loss += portable.Mul(w*d, math.Sqrt(d))
	}
	return t, nil
}

// distance returns how far row i of x is from its target, rounded off near 0.
func (r *refinement) distance(x []float32, i int) float64 {
	sum := 1e-6 // the rows are of about unit size
	for j := i * r.info.Dim; j < (i+1)*r.info.Dim; j++ {
		d := float64(x[j] - r.target[j])
		sum += portable.Mul(d, d)
	}
	return math.Sqrt(sum)
}

// improve returns the best of t and of steps from it with several dampings and lengths.
func (r *refinement) improve(ctx context.Context, t trial, delta float64) (trial, error) {
	h, g, err := r.normalEquations(ctx, t, delta)
	if err != nil {
		return t, err
	}
	var grids [][]float64
	for _, damping := range dampings {
		if step, ok := solveDamped(h, g, damping); ok {
			grids = append(grids, r.along(t.at, -1, step))
		}
	}
	trials, err := r.tryAll(ctx, grids)
	if err != nil || len(trials) == 0 {
		return t, err // with no trial, the variables make no difference
	}
	best := least(trials)
	step := slices.Clone(best.at)
	portable.AddScaled(step, -1, t.at)
	grids = nil
	for _, length := range lengths {
		grids = append(grids, r.along(t.at, length, step))
	}
	trials, err = r.tryAll(ctx, grids)
	return least(append([]trial{t, best}, trials...)), err
}

// along returns the feasible point for at + length·step.
func (r *refinement) along(at []float64, length float64, step []float64) []float64 {
	at = slices.Clone(at)
	portable.AddScaled(at, length, step)
	return r.feasible(at)
}

// solveDamped solves (h + damping·trace(h)·I)·x = g, if that matrix is positive definite.
func solveDamped(h, g []float64, damping float64) (x []float64, ok bool) {
	n, trace := len(g), 0.0
	for i := range n {
		trace += h[i*n+i]
	}
	h, x = slices.Clone(h), slices.Clone(g)
	for i := range n {
		h[i*n+i] += portable.Mul(damping, trace)
	}
	l, ok := portable.Cholesky(h, n)
	if !ok {
		return nil, false
	}
	portable.SolveLower(l, x)
	portable.SolveTransposed(l, x)
	return x, true
}

func least(trials []trial) trial {
	return slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(a.loss, b.loss) })
}

func (r *refinement) tryAll(ctx context.Context, grids [][]float64) ([]trial, error) {
	trials := make([]trial, len(grids))
	group, ctx := errgroup.WithContext(ctx)
	for k, at := range grids {
		group.Go(func() (err error) {
			trials[k], err = r.try(ctx, at)
			return err
		})
	}
	return trials, group.Wait()
}

// normalEquations returns JᵀWJ and JᵀWe, for the errors e of t, their
// derivatives J by differences of delta, and the weights W that make the
// loss a sum of squares near t.
func (r *refinement) normalEquations(ctx context.Context, t trial, delta float64) (h, g []float64, err error) {
	n := len(t.at)
	grids := make([][]float64, n)
	for k, l := range t.at {
		grids[k] = slices.Clone(t.at)
		grids[k][k] = l + delta
	}
	moved, err := r.tryAll(ctx, grids)
	if err != nil {
		return nil, nil, err
	}
	weights := make([]float64, len(r.weights))
	for i, w := range r.weights {
		weights[i] = math.Sqrt(w / math.Sqrt(r.distance(t.x, i)))
	}
	weighted := func(x, from []float32, factor float64) []float64 {
		column, dim := make([]float64, len(x)), r.info.Dim
		for i, w := range weights {
			for j := i * dim; j < (i+1)*dim; j++ {
				column[j] = factor * w * float64(x[j]-from[j])
			}
		}
		return column
	}
	residuals, columns := weighted(t.x, r.target, 1), make([][]float64, n)
	h, g = make([]float64, n*n), make([]float64, n)
	for i := range columns {
		columns[i] = weighted(moved[i].x, t.x, 1/delta)
		g[i] = portable.Dot(columns[i], residuals)
		for j := range i + 1 {
			h[i*n+j] = portable.Dot(columns[i], columns[j])
			h[j*n+i] = h[i*n+j]
		}
	}
	return h, g, nil
}
