package solver

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A pullback stores in dst the rows of v times the denoiser's Jacobian at update i.
type pullback func(ctx context.Context, dst, v kernel.Matrix, i int) error

// takesColumns reports whether the gradient is worth an evaluation for each coordinate.
// The curvature need not be exact, and always goes by symmetry.
func (f *fitter) takesColumns() bool {
	const mostColumns = 32
	return !f.info.Exact && f.info.Dim <= mostColumns
}

// bySymmetry is a pullback in one evaluation. An exact denoiser's Jacobian is a posterior
// covariance over σ², so it is the same from either side. A network's is only nearly so.
func (t *tape) bySymmetry(ctx context.Context, dst, v kernel.Matrix, i int) error {
	defer t.giveBack(t.blocks)
	direction, length := t.block(), t.block()
	t.inverseLengths(length, v)
	kernel.Mul(direction.Data, v.Data, length.Data)
	kernel.RowDots(t.lengths, v, direction)
	t.spreadOver(length, t.lengths)
	err := t.change(ctx, dst, direction, i)
	kernel.Mul(dst.Data, dst.Data, length.Data)
	return err
}

// byColumns is a pullback for any denoiser, in an evaluation for each coordinate.
func (t *tape) byColumns(ctx context.Context, dst, v kernel.Matrix, i int) error {
	defer t.giveBack(t.blocks)
	direction, column, products := t.block(), t.block(), kernel.Dense(t.block().Data, v.Cols, v.Rows)
	for j := range v.Cols {
		clear(direction.Data)
		for k := j; k < len(direction.Data); k += v.Cols {
			direction.Data[k] = 1
		}
		if err := t.change(ctx, column, direction, i); err != nil {
			return err
		}
		kernel.RowDots(products.Row(j), v, column)
	}
	kernel.Transpose(dst, products)
	return nil
}

// change stores the derivative of the estimates of update i along a direction, which it overwrites.
func (t *tape) change(ctx context.Context, dst, direction kernel.Matrix, i int) error {
	sigma := t.updates[i].Sigma
	step := float32(t.side * nudge * sigma)
	vector.AddScaled(direction.Data, t.x[i].Data, step, direction.Data)
	err := t.denoiser.Denoise(ctx, diffusion.Batch{Rows: dst.Rows, Dim: dst.Cols, Data: dst.Data}, t.batch(direction.Data), sigma)
	vector.AddScaled(dst.Data, dst.Data, -1, t.d[i].Data)
	vector.Scale(dst.Data, 1/step)
	return err
}
