package solver

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A pool is trial rows whose converged solutions are known.
type pool struct {
	*fitter
	normals, target []float32 // where the rows start, and where they should end
	weights         []float64 // the number of the whole pool's rows that each stands for
	sizes           []float64 // of the rows' features; nil if the model has one scale
	gains           []float32 // of the columns; nil if they have one scale
}

// A trial is a grid and what it gave.
type trial struct {
	at     []float64 // the logarithms of the levels, and then any leans
	errors []float64 // of the rows
	// The weighted sum of the errors to the power 3/2. The few rows that land in another
	// mode would decide a sum of squares alone.
	loss float64
}

func (f *fitter) newPool(ctx context.Context, e effort, rows int) (*pool, error) {
	return f.poolOf(ctx, e, f.normals(rows))
}

// poolOf returns the pool of the rows that start from the normals.
func (f *fitter) poolOf(ctx context.Context, e effort, normals []float32) (p *pool, err error) {
	rows := len(normals) / f.info.Dim
	p = &pool{
		fitter: f, normals: normals, target: make([]float32, rows*f.info.Dim),
		weights: slices.Repeat([]float64{1}, rows), gains: columnGains(f.info),
	}
	hi, lo := f.span()
	a, _ := e.axis(uniPC.order)
	reference := f.planOf(uniPC, fit{Sigmas: append(a.space(hi, lo, f.referenceSteps(), 1), 0)})
	err = p.eachShard(func(_ int, s *pool) error {
		x := s.started(reference.Law, s.normals)
		err := reference.Run(ctx, s.denoiser, x, 0, 0, nil)
		copy(s.target, x.Data)
		return err
	})
	if err == nil && f.wide() {
		p.sizes, err = f.featureSizes(ctx, p.target, p.normals)
	}
	return p, err
}

// referenceSteps returns the number of steps whose result a refinement aims at.
func (f *fitter) referenceSteps() int {
	if f.wide() {
		return max(f.convergedSteps()/2, 4*f.Steps)
	}
	return max(64, 4*f.Steps)
}

// shardRows returns how many rows one core takes at a time.
func (p *pool) shardRows() int { return min(max((1<<13)/p.info.Dim, 32), 192) }

// eachShard calls do for each run of rows, with the number of its first, on all cores.
func (p *pool) eachShard(do func(first int, shard *pool) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < len(p.weights); first += p.shardRows() {
		shard := p.slice(first, min(first+p.shardRows(), len(p.weights)))
		group.Go(func() error { return do(first, shard) })
	}
	return group.Wait()
}

// slice returns the rows from i up to j.
func (p pool) slice(i, j int) *pool {
	dim := p.info.Dim
	p.normals, p.target, p.weights = p.normals[i*dim:j*dim], p.target[i*dim:j*dim], p.weights[i:j]
	if p.sizes != nil {
		p.sizes = p.sizes[i:j]
	}
	return &p
}

// draw returns about n of the rows, each with a chance in proportion to its
// odds, and weighted to make up for it. Draws with other phases take other rows.
func (p *pool) draw(odds []float64, n int, phase float64) *pool {
	drawn, dim := &pool{fitter: p.fitter, gains: p.gains}, p.info.Dim
	total, due := sum(odds), phase
	for i, v := range odds {
		chance := min(1, float64(n)*v/total)
		due += chance
		if due < 1 {
			continue
		}
		due--
		drawn.normals = append(drawn.normals, p.normals[i*dim:][:dim]...)
		drawn.target = append(drawn.target, p.target[i*dim:][:dim]...)
		drawn.weights = append(drawn.weights, 1/chance)
		if p.sizes != nil {
			drawn.sizes = append(drawn.sizes, p.sizes[i])
		}
	}
	return drawn
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (f *fitter) fitAt(at []float64) fit {
	sigmas := make([]float64, f.Steps+1)
	for i, l := range at[:f.Steps] {
		sigmas[i] = portable.Exp(l)
	}
	return fit{Sigmas: sigmas, Leans: at[f.Steps:]}
}

// try solves the rows on each of the grids, and returns the trial with the least loss.
func (p *pool) try(ctx context.Context, grids ...[]float64) (best trial, which int, err error) {
	trials, plans := make([]trial, len(grids)), make([]*Plan, len(grids))
	for k, at := range grids {
		trials[k], plans[k] = trial{at: at, errors: make([]float64, len(p.weights))}, p.planOf(p.method, p.fitAt(at))
	}
	err = p.eachShard(func(first int, s *pool) error {
		for k, plan := range plans {
			if err := s.measure(ctx, trials[k].errors[first:][:len(s.weights)], plan); err != nil {
				return err
			}
		}
		return nil
	})
	for k, t := range trials {
		for i, e := range t.errors {
			t.loss += portable.Mul(p.weights[i]*e, math.Sqrt(e+softness))
		}
		if k == 0 || t.loss < best.loss {
			best, which = t, k
		}
	}
	return best, which, err
}

// measure stores the error of each row under a plan. One that overflows is a bad plan, and no failure.
func (p *pool) measure(ctx context.Context, dst []float64, plan *Plan) error {
	const lost = 1e12
	x := p.started(plan.Law, p.normals)
	err := plan.Run(ctx, p.denoiser, x, 0, 0, nil)
	_, overflowed := errors.AsType[*NonFiniteError](err)
	if overflowed {
		vector.Fill(x.Data, lost)
	} else if err != nil {
		return err
	}
	for i, square := range p.offsets(x.Data) {
		dst[i], _ = p.errorAt(i, min(float64(square), lost))
	}
	return nil
}

// softness is the error under which the loss is a square. The rows are of about unit size.
const softness = 1e-3

// offsets replaces finished rows by how far they are from their targets, with the
// columns' gains. It returns the squares of their lengths.
func (p *pool) offsets(x []float32) []float32 {
	vector.AddScaled(x, x, -1, p.target)
	p.amplify(x)
	squares := make([]float32, len(p.weights))
	kernel.SumSquares(squares, kernel.Dense(x, len(squares), p.info.Dim))
	return squares
}

// amplify multiplies rows by the columns' gains.
func (p *pool) amplify(x []float32) {
	if p.gains != nil {
		kernel.Mul(x, x, slices.Repeat(p.gains, len(x)/len(p.gains)))
	}
}

// errorAt returns the error of row i at a squared distance from its target, and its
// derivative by the distance. It is in the size of the row's feature, so that every scale
// weighs alike. Beyond that size it grows by its logarithm, or a row that left a narrow
// feature would outweigh all others.
func (p *pool) errorAt(i int, square float64) (e, slope float64) {
	distance := math.Sqrt(square)
	if p.sizes == nil {
		return distance, 1
	}
	return portable.Log1p(distance / p.sizes[i]), 1 / (p.sizes[i] + distance)
}
