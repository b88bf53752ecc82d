package solver

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// erasure reverses the process that hides a row's cells (Uria et al. 2014; Montanari 2023).
// A row starts hidden, as zeros, and each step reveals some of its cells.
//
// Drawing each cell from its law given those before has no step error, so every solver
// and grid give the same rows. A round trip to a scorer costs more than all of a row's
// cells do, so the model draws them in one call, and the steps reveal its answer.
type erasure struct{}

func (erasure) answer() Answer { return AnswerDraw }

func (erasure) evaluations(*Plan) int { return 1 }

func (erasure) start(*Plan, diffusion.Batch) {}

func (erasure) describe(_ *Plan, u *Update, s *Snapshot) { s.Sigma = u.Sigma }

func (erasure) complete(s *setup) error {
	const usualSteps = 64
	if s.Task != Sample || s.Sigma+s.Time > 0 || s.Start != nil {
		return errors.New("the cells of a table are revealed, and have no noisy form")
	}
	s.Request = Request{Steps: min(cmp.Or(s.Steps, usualSteps), s.info.Cells)}
	return nil
}

func (erasure) plan(s *setup, p *Plan) error {
	p.Solver, p.Process, p.Cells = "reveal", "erasure", s.info.Cells
	for i := range s.Steps + 1 {
		p.Sigmas = append(p.Sigmas, 1-float64(p.Cells*i/s.Steps)/float64(p.Cells))
	}
	p.Times = p.Sigmas
	for i, hidden := range p.Sigmas[:s.Steps] {
		p.Updates = append(p.Updates, Update{Step: i, Sigma: hidden})
	}
	return nil
}

func (erasure) validate(p *Plan, dim int) error {
	if p.Task != Sample || dim%p.Cells != 0 || len(p.Updates) != p.Steps() {
		return errors.New("the plan of a table must sample whole cells, with one update a step")
	}
	return nil
}

func (erasure) take(ctx context.Context, r *run, i int) error {
	if i > 0 {
		r.show(i)
	} else if err := r.ask(ctx, i); err != nil {
		return err
	}
	if r.trace == nil && i < r.Steps()-1 {
		return nil // nobody sees the rows before the last step
	}
	shown := r.Cells * (i + 1) / r.Steps() * (r.x.Dim / r.Cells)
	for at := 0; at < len(r.x.Data); at += r.x.Dim {
		copy(r.x.Data[at:][:shown], r.answers[0][at:])
	}
	return nil
}
