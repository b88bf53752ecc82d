package density

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// usualResidual is the size up to which a residual belongs to the bulk of a proposal.
const usualResidual = 4

// paths are draws of a proposal q on their way to the density p, by annealed importance sampling (Neal 2001).
// Each keeps its component, and a component's paths lie side by side.
type paths struct {
	*Sampler
	field  *field
	strict bool // a draw from the bulk at which p is not a number is an error
	moving bool // states have what moves need
	tune   bool // the components' steps follow the acceptances, which biases the weights a little

	streams []proposal.Stream
	ends    []int // of each component's paths

	state
	logWeights []float64 // whose exponential has the mean Z
}

// A state is where the paths are.
type state struct {
	e, y     kernel.Matrix // residuals, and points less the centre
	logRatio []float64     // of p to q, or −∞

	// The rest is only for moves. Gradients are by the residuals.
	logResidual      []float32
	towardQ, towardP kernel.Matrix
}

// each calls f on each component that has paths, and their range.
func (p *paths) each(f func(c *proposal.Component, first, end int)) {
	first := 0
	for k, end := range p.ends {
		if end > first {
			f(&p.Proposal[k], first, end)
		}
		first = end
	}
}

// run draws a path for each stream, from the component of the same place in labels. It returns the place that each path came from.
func (p *paths) run(ctx context.Context, streams []proposal.Stream, labels []int) (origins []int, err error) {
	for _, group := range proposal.Groups(labels, len(p.Proposal)) {
		for _, i := range group {
			p.streams, origins = append(p.streams, streams[i].Sub(0)), append(origins, i)
		}
		p.ends = append(p.ends, len(origins))
	}
	p.e, p.moving = kernel.NewMatrix(p.Target.Dim, len(streams)), p.Steps > 0
	p.each(func(c *proposal.Component, first, end int) {
		c.Residuals(p.e.Columns(first, end), p.streams[first:end])
	})
	if err := p.evaluate(ctx, &p.state, true, p.strict); err != nil {
		return nil, err
	}
	p.logWeights = make([]float64, len(streams))
	for step := 1; ; step++ {
		for i, v := range p.logRatio {
			p.logWeights[i] += v / float64(p.Steps+1)
		}
		if step > p.Steps {
			return origins, nil
		}
		if err := p.move(ctx, step, float64(step)/float64(p.Steps+1)); err != nil {
			return nil, err
		}
	}
}

// evaluate completes a state from its residuals. Within a move, it needs no ratio.
func (p *paths) evaluate(ctx context.Context, s *state, withRatio, strict bool) error {
	d, n := s.e.Rows, s.e.Cols
	s.y.Resize(d, n)
	p.each(func(c *proposal.Component, first, end int) {
		c.Reveal(s.y.Columns(first, end), s.e.Columns(first, end))
	})
	rows := kernel.NewMatrix(n, d)
	kernel.Transpose(rows, s.y)
	z := make([]float64, n*d)
	for i := range n {
		for j, v := range rows.Row(i) {
			z[i*d+j] = p.Centre[j] + float64(v)
		}
	}
	logp, gradient, err := p.field.evaluate(ctx, z, p.moving && p.Target.Gradient)
	if err != nil {
		return err
	}
	if p.moving {
		p.slopes(s, rows, gradient)
	}
	if !withRatio {
		return nil
	}
	s.logRatio = logp
	for i, logq := range p.Proposal.LogDensity(s.y) {
		if strict && math.IsNaN(logp[i]) && isUsual(s.e, i) {
			return p.field.undefined(z[i*d:][:d])
		}
		if logp[i] -= logq; !finite(logp[i]) {
			logp[i] = math.Inf(-1)
		}
	}
	return nil
}

// slopes fills in the part of a state that moves need. It uses the rows as room.
func (p *paths) slopes(s *state, rows kernel.Matrix, gradient []float64) {
	s.logResidual = make([]float32, s.e.Cols)
	s.towardQ.Resize(s.e.Rows, s.e.Cols)
	p.each(func(c *proposal.Component, first, end int) {
		c.ResidualDensity(s.logResidual[first:end], s.towardQ.Columns(first, end), s.e.Columns(first, end))
	})
	if gradient == nil {
		return
	}
	for i, g := range gradient {
		rows.Data[i] = float32(g)
	}
	s.towardP.Resize(s.e.Rows, s.e.Cols)
	kernel.Transpose(s.towardP, rows)
	p.each(func(c *proposal.Component, first, end int) {
		c.PullBack(s.towardP.Columns(first, end), s.y.Columns(first, end), s.e.Columns(first, end))
	})
}

func isUsual(e kernel.Matrix, point int) bool {
	for j := range e.Rows {
		if math.Abs(float64(e.Row(j)[point])) > usualResidual {
			return false
		}
	}
	return true
}

// column returns a point in the coordinates of the field.
func (s *Sampler) column(y kernel.Matrix, point int) []float64 {
	z := make([]float64, y.Rows)
	for j := range z {
		z[j] = s.Centre[j] + float64(y.Row(j)[point])
	}
	return z
}
