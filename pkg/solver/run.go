package solver

import (
	"context"
	"fmt"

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

// Start gives the rows numbered from firstRow their starting points. On entry x
// holds zeros, or the user's rows for a task that has them.
func (p *Plan) Start(x diffusion.Batch, seed, firstRow uint64) {
	x.Seed, x.FirstRow = seed, firstRow
	p.reversal().start(p, x)
}

// Run takes the started rows of x, numbered from firstRow, through every step,
// in place. If trace is not nil it sees each step. A plan may run many batches
// at once.
func (p *Plan) Run(ctx context.Context, d diffusion.Denoiser, x diffusion.Batch, seed, firstRow uint64, trace func(Snapshot)) error {
	return p.Drive(ctx, d, x, seed, firstRow, nil, trace)
}

// Drive is Run with the caller's noise in each step, unless that is nil.
func (p *Plan) Drive(ctx context.Context, d diffusion.Denoiser, x diffusion.Batch, seed, firstRow uint64, noise Increments, trace func(Snapshot)) error {
	w := newWorkspace(len(x.Data), 4)
	defer w.release()
	x.Seed, x.FirstRow = seed, firstRow
	r := &w.run
	*r = run{
		Plan: p, workspace: w, denoiser: d, x: x, increments: noise, trace: trace,
		answers: [3][]float32{w.block(0), w.block(1), w.block(2)},
	}
	if err := r.checkFinite(0); err != nil {
		return err
	}
	for i := 0; ; i++ {
		s, number := p.step(i)
		if s == nil {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.take(ctx, r, i); err != nil {
			return err
		}
		if err := r.checkFinite(number); err != nil {
			return err
		}
	}
}

// A step is one kind of move that a batch can make.
type step interface {
	// take makes move i of the run's plan.
	take(ctx context.Context, r *run, i int) error
}

// step returns move i and the grid's step that it belongs to, from 1. The plan's
// updates come first, and then its last moves. After those it returns nil.
func (p *Plan) step(i int) (s step, number int) {
	if i < len(p.Updates) {
		return p.reversal(), p.Updates[i].Step + 1
	}
	return p.lastMove(i - len(p.Updates)), p.Steps()
}

// A run is one batch on its way through a plan.
type run struct {
	*Plan
	*workspace
	denoiser   diffusion.Denoiser
	x          diffusion.Batch
	increments Increments
	trace      func(Snapshot)

	answers [3][]float32 // the model's, the latest first
	euler   *eulerState
}

// ask evaluates the model for update i, into answers[0], and shows that to the trace.
func (r *run) ask(ctx context.Context, i int) error {
	if err := r.denoiser.Denoise(ctx, r.answer(), r.x, r.Updates[i].Sigma); err != nil {
		return err
	}
	r.show(i)
	return nil
}

func (r *run) answer() diffusion.Batch {
	answer := r.x
	answer.Data, answer.Given = r.answers[0], nil
	if len(r.Extra) == 0 { // any such columns are not the denoiser's to fill
		answer.Extra = nil
	}
	return answer
}

// show gives the trace the state before update i, if that is the first of its step.
func (r *run) show(i int) {
	if u := &r.Updates[i]; r.trace != nil && (i == 0 || r.Updates[i-1].Step != u.Step) {
		s := Snapshot{Step: u.Step, Time: r.Times[u.Step], Alpha: 1, State: r.x, Barycentre: r.answer()}
		r.reversal().describe(r.Plan, u, &s)
		r.trace(s)
	}
}

// scratch returns room for as many values as the batch has.
func (r *run) scratch() []float32 { return r.block(3) }

// noise returns the standard normals of update i. Each update has a key of its
// own, so a corrector never gets the noise of the step that it corrects.
func (r *run) noise(i int) []float32 {
	z := diffusion.Batch{Rows: r.x.Rows, Dim: r.x.Dim, Data: r.scratch()}
	if r.increments != nil {
		r.increments(z, r.Updates[i].Step)
	} else {
		kernel.Normal(z.Data, z.Dim, kernel.Key{Seed: r.x.Seed, Purpose: kernel.Step, Step: uint32(i)}, r.x.FirstRow)
	}
	return z.Data
}

func (r *run) checkFinite(step int) error {
	if i := kernel.FirstNonFinite(r.x.Data); i >= 0 {
		return &NonFiniteError{Row: r.x.FirstRow + uint64(i/r.x.Dim), Step: step, Steps: r.Steps()}
	}
	return nil
}
