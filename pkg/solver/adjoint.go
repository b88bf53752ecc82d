package solver

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// nudge is the size of a finite difference of the denoiser, as a share of the level.
const nudge = 0.01

// perUpdate is the number of an update's parameters: X, the three of D, and log σ.
const perUpdate = 5

// A tape is a solve of some rows, kept so that derivatives can be taken backwards
// through it. They cost a few solves, however many parameters there are.
type tape struct {
	*pool
	updates []Update
	side    float64 // ±1: where the differences are taken

	x, d, drift []kernel.Matrix // for each update: its rows, their estimates, and ∂d/∂log σ
	startDrift  kernel.Matrix   // ∂x/∂log σ of the start
	end         []float32

	memory  *workspace
	blocks  int // that are in use
	ones    kernel.Matrix
	lengths []float32
}

// record solves the rows of p. The law of nudged is that of the plan at a nudged level.
func (p *pool) record(ctx context.Context, plan *Plan, nudged *Normal, side float64) (*tape, error) {
	t := &tape{
		pool: p, updates: plan.Updates, side: side, memory: newWorkspace(len(p.normals), 3*len(plan.Updates)+9),
		ones: kernel.Dense(slices.Repeat([]float32{1}, p.info.Dim), 1, p.info.Dim), lengths: make([]float32, len(p.weights)),
	}
	x := p.started(plan.Law, p.normals)
	t.startDrift, t.end = t.block(), x.Data
	t.difference(t.startDrift.Data, p.started(nudged, p.normals).Data, x.Data)
	recorder := func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		rows, d, drift := t.block(), t.block(), t.block()
		t.x, t.d, t.drift = append(t.x, rows), append(t.d, d), append(t.drift, drift)
		if err := p.denoiser.Denoise(ctx, dst, x, nudgedLevel(sigma, side)); err != nil {
			return err
		}
		copy(drift.Data, dst.Data)
		err := p.denoiser.Denoise(ctx, dst, x, sigma)
		copy(rows.Data, x.Data)
		copy(d.Data, dst.Data)
		t.difference(drift.Data, drift.Data, d.Data)
		return err
	}
	return t, plan.Run(ctx, diffusion.DenoiserFunc(recorder), x, 0, 0, nil)
}

func nudgedLevel(sigma, side float64) float64 { return sigma * (1 + portable.Mul(side, nudge)) }

// difference stores the derivative that a nudge shows.
func (t *tape) difference(dst, nudged, from []float32) {
	vector.AddScaled(dst, nudged, -1, from)
	vector.Scale(dst, float32(t.side/nudge))
}

// block returns new room for as many rows as the tape has.
func (t *tape) block() kernel.Matrix {
	t.blocks++
	return kernel.Dense(t.memory.block(t.blocks-1), len(t.weights), t.info.Dim)
}

// giveBack frees all blocks but so many.
func (t *tape) giveBack(kept int) { t.blocks = kept }

// spreadOver stores each row's factor in all of its columns of dst.
func (t *tape) spreadOver(dst kernel.Matrix, factors []float32) {
	kernel.Multiply(dst, kernel.Dense(factors, len(factors), 1), t.ones)
}

// inverseLengths stores 1/|m| of each row in all of its columns of dst. It is finite for a row of zeros.
func (t *tape) inverseLengths(dst, m kernel.Matrix) {
	kernel.SumSquares(t.lengths, m)
	for i := range t.lengths {
		t.lengths[i] += 1e-30
	}
	kernel.InverseRoot(t.lengths, t.lengths)
	t.spreadOver(dst, t.lengths)
}

// backwards stores the derivatives of each finished row's inner product with its row
// of along, which it overwrites. Dst has a row for each parameter and a column for each trial row.
func (t *tape) backwards(ctx context.Context, dst, along kernel.Matrix, pull pullback) error {
	defer t.giveBack(t.blocks)
	// The derivatives by the estimates that the update reads, the latest first.
	by, pulled := [3]kernel.Matrix{t.block(), t.block(), t.block()}, t.block()
	for _, m := range by {
		clear(m.Data)
	}
	for i, u := range slices.Backward(t.updates) {
		kernel.RowDots(dst.Row(perUpdate*i), along, t.x[i])
		for k := range min(i+1, len(by)) {
			kernel.RowDots(dst.Row(perUpdate*i+1+k), along, t.d[i-k])
			vector.AddScaled(by[k].Data, by[k].Data, float32(u.D[k]), along.Data)
		}
		kernel.RowDots(dst.Row(perUpdate*i+4), by[0], t.drift[i])
		if err := pull(ctx, pulled, by[0], i); err != nil {
			return err
		}
		vector.AddScaled(along.Data, pulled.Data, float32(u.X), along.Data)
		clear(by[0].Data)
		by = [3]kernel.Matrix{by[1], by[2], by[0]}
	}
	kernel.RowDots(t.lengths, along, t.startDrift)
	kernel.Add(dst.Row(4), dst.Row(4), t.lengths)
	return nil
}

// derivatives returns the weighted errors of the rows, and their derivatives with a row
// for each parameter. In two dimensions or more, further columns follow for a random
// direction across each error. They stand for all such directions, in which the error is 0.
func (t *tape) derivatives(ctx context.Context) (errors []float32, by kernel.Matrix, err error) {
	rows, dim := len(t.weights), t.info.Dim
	errors, by = t.offsets(t.end), kernel.NewMatrix(perUpdate*len(t.updates), min(dim, 2)*rows)
	gains := make([]float32, rows)
	for i, square := range errors {
		e, slope := t.errorAt(i, float64(square))
		weight := math.Sqrt(t.weights[i] / math.Sqrt(e+softness)) // makes the loss a sum of squares here
		errors[i], gains[i] = float32(weight*e), float32(weight*slope)
	}
	along, across := kernel.Dense(t.end, rows, dim), kernel.Dense(slices.Clone(t.normals), rows, dim)
	scratch := t.block()
	scale := func(m kernel.Matrix) { kernel.Mul(m.Data, m.Data, scratch.Data) }
	t.inverseLengths(scratch, along)
	scale(along)

	slices.Reverse(across.Data)
	kernel.RowDots(t.lengths, across, along)
	t.spreadOver(scratch, t.lengths)
	kernel.Mul(scratch.Data, scratch.Data, along.Data)
	vector.AddScaled(across.Data, across.Data, -1, scratch.Data)
	t.inverseLengths(scratch, across)
	scale(across)
	vector.Scale(across.Data, float32(math.Sqrt(float64(dim-1))))

	t.spreadOver(scratch, gains)
	for k, direction := range []kernel.Matrix{along, across}[:min(dim, 2)] {
		scale(direction)
		t.amplify(direction.Data)
		pull := t.bySymmetry
		if k == 0 && t.takesColumns() {
			pull = t.byColumns
		}
		if err := t.backwards(ctx, by.Columns(k*rows, (k+1)*rows), direction, pull); err != nil {
			return nil, by, err
		}
	}
	return errors, by, nil
}
