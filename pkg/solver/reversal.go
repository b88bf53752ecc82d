package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
)

// This file plans and runs the reversal of a process whose noise depends on the
// state. Its levels are times, and its updates have no coefficients.

// forEquation fills in the defaults of a request, or says why e cannot serve it.
func forEquation(r Request, info diffusion.Info) (Request, error) {
	e := info.Equation
	r.Solver, r.Grid = cmp.Or(r.Solver, eulerMaruyama.name), cmp.Or(r.Grid, auto.name)
	r.Steps = cmp.Or(r.Steps, info.Prefer.Steps, eulerMaruyama.steps)
	var reason string
	switch {
	case r.Task != Sample:
		reason = "it has no denoiser, and can only be sampled"
	case r.Solver != eulerMaruyama.name:
		reason = fmt.Sprintf("its only solver is %s, not %s", eulerMaruyama, r.Solver)
	case r.Process != "":
		reason = "it cannot be reversed as the process " + r.Process
	case r.Grid != auto.name && r.Grid != uniform.name, len(r.Sigmas) > 0, r.Sigma+r.SigmaMin+r.SigmaMax > 0, r.Start != nil:
		reason = "it has no noise level σ, and its grids are auto and uniform"
	case r.Time >= e.Horizon:
		return r, fmt.Errorf("time %g is not before the model's horizon, %g", r.Time, e.Horizon)
	default:
		return r, nil
	}
	return r, fmt.Errorf("the noise of %.40s depends on the state, so %s", e.Name, reason)
}

func (s *setup) planReversal(p *Plan) {
	e := s.info.Equation
	onset, same := cmp.Or(e.Onset, e.Horizon), func(t float64) float64 { return t }
	a := axis{same, same}
	if s.Grid == auto.name {
		a = axis{
			func(t float64) float64 { return portable.Log1p(t / onset) },
			func(u float64) float64 { return onset * portable.Expm1(u) },
		}
	}
	p.Equation, p.Sigmas = e, a.space(e.Horizon, s.Time, s.Steps+1, 1)
	p.Times = p.Sigmas
	for i, t := range p.Times[:s.Steps] {
		p.Updates = append(p.Updates, Update{Step: i, Sigma: t})
	}
}

func (p *Plan) validateEquation(dim int) error {
	_, have, err := sde.Open(p.Equation)
	switch {
	case err != nil:
		return err
	case have != dim:
		return fmt.Errorf("the equation has %d coordinates, and the rows %d", have, dim)
	case p.Task != Sample || len(p.Updates) != p.Steps():
		return errors.New("the plan of an equation must sample, with one update a step")
	}
	return nil
}

// startReversal draws each row from the law at the horizon, with a generator of its own.
func (p *Plan) startReversal(x diffusion.Batch, seed, firstRow uint64) {
	equation, _, err := sde.Open(p.Equation)
	if err != nil {
		return // Run reports it
	}
	bits, row := make([]uint32, 4*x.Rows), make([]float64, x.Dim)
	kernel.Bits(bits, 4, kernel.Key{Seed: seed, Purpose: kernel.Start}, firstRow)
	source := new(rand.PCG)
	r := rand.New(source)
	for i := range x.Rows {
		b := bits[4*i:]
		source.Seed(uint64(b[0])<<32|uint64(b[1]), uint64(b[2])<<32|uint64(b[3]))
		equation.Draw(row, p.Sigmas[0], r)
		equation.Confine(row)
		portable.AppendAs(x.Row(i)[:0], row...)
	}
}

func (p *Plan) reverse(ctx context.Context, d diffusion.Denoiser, x diffusion.Batch, seed, firstRow uint64, noise Increments, trace func(Snapshot)) error {
	equation, dim, err := sde.Open(p.Equation)
	if err != nil {
		return err
	}
	w := newWorkspace(len(x.Data), 2)
	defer w.release()
	score, z := diffusion.Batch{Rows: x.Rows, Dim: dim, Data: w.block(0)}, diffusion.Batch{Rows: x.Rows, Dim: dim, Data: w.block(1)}
	reversal := sde.NewReversal(equation, dim)
	xRow, scoreRow, zRow := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for step, t := range p.Sigmas[:p.Steps()] {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := d.Denoise(ctx, score, x, t); err != nil {
			return err
		}
		if trace != nil {
			trace(Snapshot{Step: step, Time: t, Alpha: 1, State: x, Barycentre: score})
		}
		increments(z, noise, seed, firstRow, step)
		for at := 0; at < len(x.Data); at += dim {
			xRow = portable.AppendAs(xRow[:0], x.Data[at:][:dim]...)
			scoreRow = portable.AppendAs(scoreRow[:0], score.Data[at:][:dim]...)
			zRow = portable.AppendAs(zRow[:0], z.Data[at:][:dim]...)
			reversal.Step(xRow, scoreRow, zRow, t, t-p.Sigmas[step+1])
			portable.AppendAs(x.Data[at:at], xRow...)
		}
		if err := p.check(x, firstRow, step+1); err != nil {
			return err
		}
	}
	return nil
}
