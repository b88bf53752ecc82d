package spin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

const (
	blockRows  = 96    // rows that go through every iteration together
	stripSize  = 4096  // values that go through the steps between two products together
	leastSigma = 1e-12 // lower levels count as this one
)

// An amp finds the barycentre m of the law tilted by a field y = τx, by iterating
//
//	mᵏ = tanh zᵏ        zᵏ⁺¹ = βAmᵏ + y − β²·r·(1 − qᵏ)·mᵏ⁻¹
//
// The last term is Onsager's. In it rᵢ = Σⱼ Aᵢⱼ², and qᵏ is the mean of (mᵏ)²
// weighted by r. For large n every rᵢ is 1; the matrix's own serve small n better.
type amp struct {
	*Model
	evolution
	strengths  kernel.Matrix  // r, as a row
	shares     *kernel.Packed // r over its sum, as a column
	stripRows  int
	workspaces sync.Pool
}

// A workspace holds z, mᵏ and mᵏ⁻¹ for a block of rows, and scratch.
type workspace struct {
	field, current, previous kernel.Matrix
	strip, sums              kernel.Matrix
	sides                    kernel.Matrix // for a spike, a column: see chooseSides
}

func newAMP(m *Model) *amp {
	n := m.size()
	a := &amp{
		Model: m, evolution: newEvolution(m.beta),
		strengths:  kernel.NewMatrix(1, n),
		stripRows:  6 * max(1, stripSize/(6*n)),
		workspaces: sync.Pool{New: func() any { return new(workspace) }},
	}
	sums, shares := measure(m.matrix), kernel.NewMatrix(n, 1)
	for i, r := range sums.rowSquares {
		a.strengths.Data[i], shares.Data[i] = float32(r), float32(r/max(sums.squares, math.SmallestNonzeroFloat64))
	}
	a.shares = kernel.Pack(shares)
	return a
}

// Denoise implements [diffusion.Denoiser].
func (a *amp) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
	n := a.size()
	switch {
	case x.Dim != n || dst.Dim != n || x.Rows < 0 || len(x.Data) != x.Rows*n || len(dst.Data) != len(x.Data):
		return fmt.Errorf("a model of %d spins cannot denoise %d × %d values into %d × %d", n, x.Rows, x.Dim, dst.Rows, dst.Dim)
	case len(x.Given) > 0:
		return fmt.Errorf("a model of spins takes no given values, and the batch has %d", len(x.Given))
	case !(sigma >= 0):
		return fmt.Errorf("%g is not a noise level", sigma)
	}
	sigma = max(sigma, leastSigma)
	tau := 1 / (sigma * sigma)
	iterations := a.iterations(tau)
	w := a.workspaces.Get().(*workspace)
	defer a.workspaces.Put(w)
	for i := 0; i < x.Rows; i += blockRows {
		rows := min(blockRows, x.Rows-i)
		y := kernel.Term{A: float32(tau), X: x.Data[i*n:][:rows*n]}
		a.start(w, a.rest, y)
		for range iterations {
			if err := ctx.Err(); err != nil {
				return err
			}
			a.step(w, y)
		}
		a.finish(w, dst.Data[i*n:][:rows*n])
	}
	return nil
}

// start resumes AMP from an iterate with the field y switched on, which takes no product.
func (a *amp) start(w *workspace, from iterate, y kernel.Term) {
	n := a.size()
	rows := len(y.X) / n
	for _, m := range [...]*kernel.Matrix{&w.field, &w.current, &w.previous} {
		m.Resize(rows, n)
	}
	if a.kind == skName {
		clear(w.previous.Data)
		kernel.Combine(w.field.Data, y)
	} else {
		a.chooseSides(w, from, y)
	}
	for i, side := range w.sides.Data {
		sign := float32(math.Copysign(1, float64(side)))
		kernel.Combine(w.previous.Row(i), kernel.Term{A: sign, X: from.previous})
		kernel.Combine(w.field.Row(i), kernel.Term{A: y.A, X: y.X[i*n:][:n]}, kernel.Term{A: sign, X: from.field})
	}
	kernel.Tanh(w.current.Data, w.field.Data)
}

// chooseSides weighs the two halves of a spike's posterior, around m and −m. The
// field tilts their odds by exp(2y·m), so each row's mean side is tanh(y·m). AMP
// follows the likelier half.
func (a *amp) chooseSides(w *workspace, from iterate, y kernel.Term) {
	rows, n := w.field.Rows, a.size()
	w.sides.Resize(rows, 1)
	kernel.Multiply(w.sides, kernel.Dense(y.X, rows, n), kernel.Dense(from.previous, n, 1))
	kernel.Combine(w.sides.Data, kernel.Term{A: y.A, X: w.sides.Data})
	kernel.Tanh(w.sides.Data, w.sides.Data)
}

// step takes one iteration.
func (a *amp) step(w *workspace, y kernel.Term) {
	n := a.size()
	kernel.Product(w.field, w.current, a.packed, kernel.Fused{})
	for i := 0; i < w.field.Rows; i += a.stripRows {
		rows := min(a.stripRows, w.field.Rows-i)
		part := func(values []float32) []float32 { return values[i*n:][:rows*n] }
		z, m, previous := part(w.field.Data), part(w.current.Data), part(w.previous.Data)
		w.strip.Resize(rows, n)
		w.sums.Resize(rows, 1)

		kernel.Mul(w.strip.Data, m, m)
		kernel.Product(w.sums, w.strip, a.shares, kernel.Fused{})
		for k, q := range w.sums.Data {
			w.sums.Data[k] = 1 - q
		}
		kernel.Multiply(w.strip, w.sums, a.strengths)
		kernel.Mul(previous, previous, w.strip.Data)
		kernel.Combine(z, kernel.Term{A: float32(a.beta), X: z}, kernel.Term{A: y.A, X: part(y.X)}, kernel.Term{A: float32(-a.betaSquared), X: previous})
		kernel.Tanh(previous, z)
	}
	w.current, w.previous = w.previous, w.current
}

// finish stores the barycentres. Where a spike's side is in doubt, they shrink.
func (a *amp) finish(w *workspace, dst []float32) {
	copy(dst, w.current.Data)
	for i, side := range w.sides.Data {
		if row := dst[i*a.size():][:a.size()]; side != 1 && side != -1 {
			kernel.Combine(row, kernel.Term{A: max(side, -side), X: row})
		}
	}
}

// settle runs AMP with nothing observed, from the unit top eigenvector v of a
// spiked matrix. With z⁰ = √(nβ²(β² − 1))·v and m⁻¹ = z⁰/β², the start is the
// fixed point of AMP with tanh replaced by a straight line.
func (a *amp) settle(v []float64) iterate {
	n := a.size()
	from := iterate{make([]float32, n), make([]float32, n)}
	length := math.Sqrt(float64(n) * a.betaSquared * (a.betaSquared - 1))
	for i := range v {
		from.field[i], from.previous[i] = float32(length*v[i]), float32(length*v[i]/a.betaSquared)
	}
	w, nothing := new(workspace), kernel.Term{X: make([]float32, n)}
	a.start(w, from, nothing)
	for range maxIterations {
		a.step(w, nothing)
	}
	return iterate{slices.Clone(w.field.Data), slices.Clone(w.previous.Data)}
}
