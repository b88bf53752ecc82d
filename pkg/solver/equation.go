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

// stateDependent reverses a process whose noise depends on the state, by the
// method of Euler and Maruyama. Its levels are times, and its updates have no coefficients.
type stateDependent struct{}

func (stateDependent) answer() Answer { return AnswerScore }

func (stateDependent) evaluations(p *Plan) int { return len(p.Updates) }

func (stateDependent) describe(*Plan, *Update, *Snapshot) {}

func (stateDependent) complete(s *setup) error {
	r, info, e := &s.Request, s.info, s.info.Equation
	if (r.Task == Noise || r.Task == Score) && r.Time > 0 && r.Process == "" {
		return nil
	}
	r.Solver, r.Grid = cmp.Or(r.Solver, eulerMaruyama.name), cmp.Or(r.Grid, auto.name)
	r.Steps = cmp.Or(r.Steps, info.Prefer.Steps, eulerMaruyama.steps)
	var reason string
	switch {
	case r.Task == Noise || r.Task == Score:
		reason = "it takes a time, and no noise level σ or other process"
	case r.Task != Sample:
		reason = "it has no denoiser: it can be sampled or run forwards, and gives its score"
	case r.Solver != eulerMaruyama.name:
		reason = fmt.Sprintf("its only solver is %s, not %s", eulerMaruyama, r.Solver)
	case r.Process != "":
		reason = "it cannot be reversed as the process " + r.Process
	case r.Grid != auto.name && r.Grid != uniform.name, len(r.Sigmas) > 0, r.Sigma+r.SigmaMin+r.SigmaMax > 0, r.Start != nil:
		reason = "it has no noise level σ, and its grids are auto and uniform"
	case r.Time >= e.Horizon:
		return fmt.Errorf("time %g is not before the model's horizon, %g", r.Time, e.Horizon)
	default:
		return r.Validate()
	}
	return fmt.Errorf("the noise of %.40s depends on the state, so %s", e.Name, reason)
}

func (stateDependent) plan(s *setup, p *Plan) error {
	e := s.info.Equation
	switch s.Task {
	case Noise:
		p.Equation = new(*e)
		p.Equation.Horizon = s.Time
		return nil
	case Score:
		p.Equation, p.Sigmas, p.Times, p.Updates = e, []float64{s.Time, 0}, []float64{s.Time, 0}, []Update{{Sigma: s.Time}}
		return nil
	}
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
	return nil
}

func (stateDependent) validate(p *Plan, dim int) error {
	_, have, err := sde.Open(p.Equation)
	switch {
	case err != nil:
		return err
	case have != dim:
		return fmt.Errorf("the equation has %d coordinates, and the rows %d", have, dim)
	case p.Task != Sample && p.Task != Noise && p.Task != Score || len(p.Updates) != p.Steps():
		return errors.New("the plan of an equation must sample, add noise or give a score, with one update a step")
	}
	return nil
}

// start draws each row from the law at the horizon, or runs it forwards to there, with a generator of its own.
func (stateDependent) start(p *Plan, x diffusion.Batch) {
	equation, _, err := sde.Open(p.Equation)
	if err != nil || p.Task == Score {
		return // Run reports an error
	}
	bits, row := make([]uint32, 4*x.Rows), make([]float64, x.Dim)
	kernel.Bits(bits, 4, kernel.Key{Seed: x.Seed, Purpose: kernel.Start}, x.FirstRow)
	source := new(rand.PCG)
	r := rand.New(source)
	for i := range x.Rows {
		b := bits[4*i:]
		source.Seed(uint64(b[0])<<32|uint64(b[1]), uint64(b[2])<<32|uint64(b[3]))
		if p.Task == Noise {
			sde.Forward(equation, portable.AppendAs(row[:0], x.Row(i)...), p.Equation.Horizon, r)
		} else {
			equation.Draw(row, p.Sigmas[0], r)
			equation.Confine(row)
		}
		portable.AppendAs(x.Row(i)[:0], row...)
	}
}

// eulerState is a run's equation, and one row of each operand in float64.
type eulerState struct {
	*sde.Reversal
	x, score, z []float64
}

func (stateDependent) take(ctx context.Context, r *run, i int) error {
	if r.euler == nil {
		equation, dim, err := sde.Open(r.Equation)
		if err != nil {
			return err
		}
		r.euler = &eulerState{Reversal: sde.NewReversal(equation, dim)}
	}
	if err := r.ask(ctx, i); err != nil {
		return err
	}
	if r.Task == Score {
		copy(r.x.Data, r.answers[0])
		return nil
	}
	e, x, z, t := r.euler, r.x, r.noise(i), r.Sigmas[i]
	for at := 0; at < len(x.Data); at += x.Dim {
		e.x = portable.AppendAs(e.x[:0], x.Data[at:][:x.Dim]...)
		e.score = portable.AppendAs(e.score[:0], r.answers[0][at:][:x.Dim]...)
		e.z = portable.AppendAs(e.z[:0], z[at:][:x.Dim]...)
		e.Step(e.x, e.score, e.z, t, t-r.Sigmas[i+1])
		portable.AppendAs(x.Data[at:at], e.x...)
	}
	return nil
}
