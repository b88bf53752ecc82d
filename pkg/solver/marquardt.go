package solver

import (
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A descent is what the rounds of Levenberg and Marquardt's method pass on.
type descent struct {
	damping float64
	side    float64 // of the finite differences, which alternates
}

// improve returns the best of at and of steps from it with several dampings.
func (d *descent) improve(ctx context.Context, p *pool, at []float64) ([]float64, error) {
	d.side = -d.side
	h, g, err := p.normalEquations(ctx, at, d.side)
	if err != nil {
		return at, err
	}
	// If no step is better than none, the next round is damped far more.
	grids, dampings := [][]float64{at}, []float64{30 * d.damping}
	for _, damping := range []float64{d.damping / 8, d.damping, 8 * d.damping} {
		step, ok := solveDamped(h, g, damping)
		if ok {
			next := slices.Clone(at)
			portable.AddScaled(next, -1, step)
			grids, dampings = append(grids, p.feasible(next)), append(dampings, damping)
		}
	}
	best, which, err := p.try(ctx, grids...)
	d.damping = min(max(dampings[which], 1e-7), 1e-2)
	return best.at, err
}

// maxLean is too small to overflow a solve.
const maxLean = 2

// feasible makes the levels fall, within the model's range if that has room, and
// bounds the leans.
func (f *fitter) feasible(at []float64) []float64 {
	const gap = 0.05
	hi, lo := f.span()
	above, floor := portable.Log(hi)+gap, portable.Log(lo)
	for i, l := range at[:f.Steps] {
		at[i] = min(max(l, floor+portable.Mul(gap, float64(f.Steps-1-i))), above-gap)
		above = at[i]
	}
	for i := f.Steps; i < len(at); i++ {
		at[i] = min(max(at[i], -maxLean), maxLean)
	}
	return at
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
	return x, finite(x...)
}

// normalEquations returns JᵀWJ and JᵀWe, for the rows' errors e, their derivatives J
// by the variables, and the weights W that make the loss a sum of squares near at.
func (p *pool) normalEquations(ctx context.Context, at []float64, side float64) (h, g []float64, err error) {
	n, grid := len(at), p.fitAt(at)
	plan, nudged := p.planOf(p.method, grid), p.startAt(nudgedLevel(grid.Sigmas[0], side))
	chain := p.chain(grid, plan.Updates)
	// Each shard gives its part of h, and a last column for g.
	parts := make([]kernel.Matrix, (len(p.weights)+p.shardRows()-1)/p.shardRows())
	err = p.eachShard(func(first int, s *pool) error {
		t, err := s.record(ctx, plan, nudged, side)
		defer t.memory.release()
		if err != nil {
			return err
		}
		errors, by, err := t.derivatives(ctx)
		if err != nil {
			return err
		}
		j, part := kernel.NewMatrix(n+1, by.Cols), kernel.NewMatrix(n, n+1)
		kernel.Multiply(j.Slice(0, n), chain, by)
		copy(j.Row(n), errors)
		t.memory.root.SetTransposed(j)
		kernel.Product(part, j.Slice(0, n), &t.memory.root, kernel.Fused{})
		parts[first/p.shardRows()] = part
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	h, g = make([]float64, n*n), make([]float64, n)
	for _, part := range parts {
		for i := range n {
			row := part.Row(i)
			for k, v := range row[:n] {
				h[i*n+k] += float64(v)
			}
			g[i] += float64(row[n])
		}
	}
	return h, g, nil
}

// chain returns the derivatives of the updates' parameters, with a row for each variable.
func (f *fitter) chain(g fit, updates []Update) kernel.Matrix {
	const delta = 1e-5
	m := kernel.NewMatrix(f.variables(), perUpdate*len(updates))
	store := func(variable, i int, moved, from Update) {
		row := m.Row(variable)[perUpdate*i:]
		row[0], row[4] = float32((moved.X-from.X)/delta), float32((moved.Sigma/from.Sigma-1)/delta)
		for k, c := range moved.D {
			row[1+k] = float32((c - from.D[k]) / delta)
		}
	}
	for level := range f.Steps {
		sigmas := slices.Clone(g.Sigmas)
		sigmas[level] *= 1 + delta
		for i, moved := range f.method.updates(f.path(sigmas), g.Leans) {
			store(level, i, moved, updates[i])
		}
	}
	if !f.lean {
		return m
	}
	variable := f.Steps
	for i, from := range f.method.updates(f.path(g.Sigmas), nil) {
		for k := range leansOf(i, i == f.Steps-1) {
			var leans [4]float64
			moved := from
			leans[k] = delta
			moved.lean(leans[:], i, i == f.Steps-1)
			store(variable, i, moved, from)
			variable++
		}
	}
	return m
}
