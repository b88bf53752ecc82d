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
	// maxRefinedSteps limits the work, which grows as the square of the steps.
	maxRefinedSteps = 16

	refineBudget                   = 6e10 // multiply-adds: about a second
	minRefinedRows, maxRefinedRows = 128, 4096
	maxRefinedValues               = 1 << 18
	referenceSteps                 = 64
	iterations                     = 12
)

// refinementRows returns the number of rows to refine the grid on, or 0 if it
// is not to be refined.
func (f *fitter) refinementRows() int {
	if f.method.stochastic || f.Task != Sample || f.Steps > maxRefinedSteps || f.varied ||
		f.Start != nil || f.stop()+f.SigmaMin+f.SigmaMax > 0 {
		return 0
	}
	rows := f.affordable(refineBudget, referenceSteps+iterations*f.Steps*(f.variables()+7))
	rows = min(rows, maxRefinedRows, maxRefinedValues/f.info.Dim)
	if rows < minRefinedRows/4 {
		return 0
	}
	return max(rows, minRefinedRows)
}

// variables returns the number of levels and leans.
func (f *fitter) variables() int {
	if f.lean {
		return 2*f.Steps - 1
	}
	return f.Steps
}

// A refinement minimises the distance between rows solved in few steps and the
// same rows solved in many. Its variables are the logarithms of the levels,
// followed by any leans.
type refinement struct {
	*fitter
	rows         int
	target       []float32
	logHi, logLo float64
}

// A trial is a grid and what it gave.
type trial struct {
	at []float64
	x  []float32
	// The sum of distances to the power 3/2. The few rows that land in another
	// mode would decide a sum of squares alone.
	loss float64
}

// refine moves every level, by the method of Levenberg and Marquardt. With few
// steps their errors are large and partly cancel, which only a solve can show.
func (f *fitter) refine(ctx context.Context, e effort, sigmas []float64, rows int) (fit, error) {
	hi, lo := f.span()
	a, _ := e.axis(uniPC.order)
	r := &refinement{fitter: f, rows: rows, logHi: portable.Log(hi), logLo: portable.Log(lo)}
	var err error
	if r.target, err = f.solve(ctx, uniPC, fit{Sigmas: append(a.space(hi, lo, referenceSteps, 1), 0)}, rows, nil); err != nil {
		return fit{}, err
	}
	best, err := r.searchEnds(ctx, a, sigmas[0], sigmas[f.Steps-1])
	// Rows that change mode make the loss rough. Wide differences see its
	// trend, and narrow ones its floor.
	deltas := []float64{0.2, -0.2, 0.05, -0.05}
	for i := 0; i < iterations && err == nil; i++ {
		best, err = r.improve(ctx, best, deltas[i%len(deltas)])
	}
	return r.fitAt(best.at), err
}

func (r *refinement) fitAt(at []float64) fit {
	sigmas := make([]float64, r.Steps+1)
	for i, l := range at[:r.Steps] {
		sigmas[i] = portable.Exp(l)
	}
	return fit{sigmas, at[r.Steps:]}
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

// feasible makes the levels fall, within the model's range if that has room.
func (r *refinement) feasible(at []float64) []float64 {
	const gap = 0.05
	above := r.logHi + gap
	for i, l := range at[:r.Steps] {
		at[i] = min(max(l, r.logLo+portable.Mul(gap, float64(r.Steps-1-i))), above-gap)
		above = at[i]
	}
	return at
}

func (r *refinement) try(ctx context.Context, at []float64) (t trial, err error) {
	t.at = at
	if t.x, err = r.solve(ctx, r.method, r.fitAt(at), r.rows, nil); err != nil {
		return t, err
	}
	for i := range r.rows {
		d := r.distance(t.x, i)
		t.loss += portable.Mul(d, math.Sqrt(d))
	}
	return t, nil
}

// distance returns how far row i of x is from its target, rounded off near 0.
func (r *refinement) distance(x []float32, i int) float64 {
	sum := 1e-4 // the rows are of about unit size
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
	n := len(g)
	values, vectors := portable.SymEigen(h, n)
	if values[n-1] <= 0 {
		return t, nil // the levels make no difference
	}
	var grids [][]float64
	for _, step := range []struct{ damping, length float64 }{{1e-4, 1}, {1e-3, 2}, {1e-2, 1}, {1e-2, 4}, {0.1, 2}, {1, 2}} {
		at := slices.Clone(t.at)
		for k, value := range values {
			v := vectors[k*n:][:n]
			portable.AddScaled(at, -step.length*portable.Dot(v, g)/(max(value, 0)+portable.Mul(step.damping, values[n-1])), v)
		}
		grids = append(grids, r.feasible(at))
	}
	trials, err := r.tryAll(ctx, grids)
	return least(append(trials, t)), err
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
// derivatives J by differences of up to delta, and the weights W that make the
// loss a sum of squares near t.
func (r *refinement) normalEquations(ctx context.Context, t trial, delta float64) (h, g []float64, err error) {
	n := len(t.at)
	grids := make([][]float64, n)
	for k, l := range t.at {
		grids[k] = slices.Clone(t.at)
		grids[k][k] = l + delta
		if next := k - int(math.Copysign(1, delta)); next >= 0 && max(k, next) < r.Steps && math.Abs(t.at[next]-l) < 2*math.Abs(delta) {
			grids[k][k] = (l + t.at[next]) / 2 // stop short of the neighbour
		}
	}
	moved, err := r.tryAll(ctx, grids)
	if err != nil {
		return nil, nil, err
	}
	weights := make([]float64, r.rows)
	for i := range weights {
		weights[i] = 1 / math.Sqrt(math.Sqrt(r.distance(t.x, i)))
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
		columns[i] = weighted(moved[i].x, t.x, 1/(grids[i][i]-t.at[i]))
		g[i] = portable.Dot(columns[i], residuals)
		for j := range i + 1 {
			h[i*n+j] = portable.Dot(columns[i], columns[j])
			h[j*n+i] = h[i*n+j]
		}
	}
	return h, g, nil
}
