package solver

import (
	"context"
	"fmt"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Snapshot shows a batch at the start of a step. Its two batches are in the
// model's coordinates, and are valid only during the call that receives them.
type Snapshot struct {
	Step        int             // from 0
	Sigma, Time float64         // in the user's units
	Alpha       float64         // the process's own state is this times State
	State       diffusion.Batch // x = x₀ + σε
	Barycentre  diffusion.Batch // E[x₀ | x]; the score, for a plan with an Equation
}

// A NonFiniteError says where a solve left the finite numbers.
type NonFiniteError struct {
	Row         uint64
	Step, Steps int // Step counts from 1; it is 0 for the starting point
}

func (e *NonFiniteError) Error() string {
	if e.Step == 0 {
		return fmt.Sprintf("row %d is not finite at its start", e.Row)
	}
	return fmt.Sprintf("row %d is not finite after step %d of %d", e.Row, e.Step, e.Steps)
}

// Increments fills z with the standard normal values that drive a step. Grids
// share a Brownian path if theirs are its scaled increments in τ = 1/σ².
type Increments func(z diffusion.Batch, step int)

// Run takes the started rows of x, numbered from firstRow, through every step,
// in place. If trace is not nil it sees each step. A plan may run many batches
// at once.
func (p *Plan) Run(ctx context.Context, d diffusion.Denoiser, x diffusion.Batch, seed, firstRow uint64, trace func(Snapshot)) error {
	return p.Drive(ctx, d, x, seed, firstRow, nil, trace)
}

// Drive is Run with the caller's noise in each step, unless that is nil.
func (p *Plan) Drive(ctx context.Context, d diffusion.Denoiser, x diffusion.Batch, seed, firstRow uint64, noise Increments, trace func(Snapshot)) error {
	if p.Equation != nil {
		return p.reverse(ctx, d, x, seed, firstRow, noise, trace)
	}
	w := newWorkspace(len(x.Data), 4)
	defer w.release()
	estimates := [3][]float32{w.block(0), w.block(1), w.block(2)}
	z := diffusion.Batch{Rows: x.Rows, Dim: x.Dim, Data: w.block(3)}
	if err := p.check(x, firstRow, 0); err != nil {
		return err
	}
	for i := range p.Updates {
		u := &p.Updates[i]
		if err := ctx.Err(); err != nil {
			return err
		}
		// Keep only the estimates that will be read again, so that a
		// one-step solver stays in one block of the cache.
		switch {
		case u.D[2] != 0 || i+1 < len(p.Updates) && p.Updates[i+1].D[2] != 0:
			estimates = [3][]float32{estimates[2], estimates[0], estimates[1]}
		case u.D[1] != 0:
			estimates[0], estimates[1] = estimates[1], estimates[0]
		}
		estimate := diffusion.Batch{Rows: x.Rows, Dim: x.Dim, Data: estimates[0]}
		if err := d.Denoise(ctx, estimate, x, u.Sigma); err != nil {
			return err
		}
		if trace != nil && (i == 0 || p.Updates[i-1].Step != u.Step) {
			trace(p.snapshot(u, x, estimate))
		}
		if u.Z != 0 {
			increments(z, noise, seed, firstRow, u.Step)
		}
		w.combine(x.Data, u, &estimates, z.Data)
		if err := p.check(x, firstRow, u.Step+1); err != nil {
			return err
		}
	}
	p.finish(x, z.Data, seed, firstRow)
	return nil
}

func (p *Plan) snapshot(u *Update, x, estimate diffusion.Batch) Snapshot {
	s := Snapshot{Step: u.Step, Sigma: u.Sigma * p.Unit, Time: p.Times[u.Step], Alpha: 1, State: x, Barycentre: estimate}
	if process, err := diffusion.NewProcess(p.Process, p.Unit); err == nil {
		s.Alpha = process.Alpha(s.Time)
	}
	return s
}

func increments(z diffusion.Batch, noise Increments, seed, firstRow uint64, step int) {
	if noise != nil {
		noise(z, step)
		return
	}
	kernel.Normal(z.Data, z.Dim, kernel.Key{Seed: seed, Purpose: kernel.Step, Step: uint32(step)}, firstRow)
}

func (p *Plan) check(x diffusion.Batch, firstRow uint64, step int) error {
	if i := kernel.FirstNonFinite(x.Data); i >= 0 {
		return &NonFiniteError{Row: firstRow + uint64(i/x.Dim), Step: step, Steps: p.Steps()}
	}
	return nil
}

// finish rounds spins and tosses the coin of a mirrored law, with u as scratch.
func (p *Plan) finish(x diffusion.Batch, u []float32, seed, firstRow uint64) {
	if p.Spins {
		kernel.Uniform(u, x.Dim, kernel.Key{Seed: seed, Purpose: kernel.Round}, firstRow)
		for i, m := range x.Data {
			x.Data[i] = -1
			if 2*u[i] < 1+m {
				x.Data[i] = 1
			}
		}
	}
	if p.Mirror {
		coins := u[:x.Rows]
		kernel.Uniform(coins, 1, kernel.Key{Seed: seed, Purpose: kernel.Flip}, firstRow)
		for i, coin := range coins {
			if coin < 0.5 {
				kernel.Combine(x.Row(i), kernel.Term{A: -1, X: x.Row(i)})
			}
		}
	}
}

// A workspace is the scratch memory of one call.
type workspace struct {
	memory       []float32
	size, stride int
	terms        [5]kernel.Term
	root         kernel.Packed
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace returns room for a number of blocks of size values each.
func newWorkspace(size, blocks int) *workspace {
	w := workspaces.Get().(*workspace)
	// Blocks start on cache lines, and not at the same place in a page.
	w.size, w.stride = size, (size+15)&^15+80
	if len(w.memory) < blocks*w.stride {
		w.memory = make([]float32, blocks*w.stride)
	}
	return w
}

func (w *workspace) block(i int) []float32 { return w.memory[i*w.stride:][:w.size:w.size] }

func (w *workspace) release() {
	clear(w.terms[:])
	workspaces.Put(w)
}

// combine applies an update to x, reading only the terms that it has.
func (w *workspace) combine(x []float32, u *Update, estimates *[3][]float32, z []float32) {
	terms := append(w.terms[:0], kernel.Term{A: float32(u.D[0]), X: estimates[0]})
	add := func(a float64, values []float32) {
		if a != 0 {
			terms = append(terms, kernel.Term{A: float32(a), X: values})
		}
	}
	add(u.D[1], estimates[1])
	add(u.D[2], estimates[2])
	add(u.Z, z)
	add(u.X, x)
	kernel.Combine(x, terms...)
}
