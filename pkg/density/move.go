package density

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// A step is the tangent of half the angle by which residuals and momenta turn into each other.
const firstStep = 0.1

// A dynamics is a kind of Metropolis move.
type dynamics struct {
	leaps      int // evaluations in a move
	mostStep   float64
	acceptance float64 // that tuning aims for
}

// dynamics returns Hamiltonian moves that are exact for a normal law (Shahbaba et al. 2014). With no
// gradient, one leap of them is the preconditioned Crank–Nicolson move (Cotter et al. 2013).
func (t *Target) dynamics() dynamics {
	if t.Gradient {
		return dynamics{3, 0.45, 0.7}
	}
	return dynamics{1, 1, 0.3}
}

// move makes a Metropolis move of each path. It keeps the law q·(p/q)^β.
func (p *paths) move(ctx context.Context, step int, beta float64) error {
	d, n, how := p.e.Rows, p.e.Cols, p.Target.dynamics()
	key := MaxDim + 3*step // the keys under MaxDim made the residuals
	momenta := kernel.NewMatrix(d, n)
	proposal.Normals(momenta, p.streams, key)
	steps := make([]float32, n)
	p.each(func(c *proposal.Component, first, end int) {
		for i := first; i < end; i++ {
			u := p.streams[i].Sub(key + 1).Uniform() // a few steps are far shorter, for places that the proposal fits badly
			steps[i] = float32(c.Step * min(0.3+float64(0.7*u), 20*u*u))
		}
	})
	before := kinetic(momenta)
	next := state{e: kernel.NewMatrix(d, n)}
	kernel.Copy(next.e, p.e)
	p.kick(momenta, &p.state, steps, beta)
	for leap := 1; leap <= how.leaps; leap++ {
		turn(next.e, momenta, steps)
		if err := p.evaluate(ctx, &next, leap == how.leaps, false); err != nil {
			return err
		}
		p.kick(momenta, &next, steps, beta)
		if leap < how.leaps {
			p.kick(momenta, &next, steps, beta)
		}
	}
	after := kinetic(momenta)
	var taken []int
	p.each(func(c *proposal.Component, first, end int) {
		had, alive := len(taken), 0
		for i := first; i < end; i++ {
			if !finite(p.logRatio[i]) {
				continue
			}
			alive++
			gain := float64(beta*(next.logRatio[i]-p.logRatio[i])) + float64(next.logResidual[i]-p.logResidual[i]) + float64((before[i]-after[i])/2)
			if portable.QuickLog(p.streams[i].Sub(key+2).Uniform()) < gain {
				taken = append(taken, i)
			}
		}
		if p.tune && alive > 0 {
			c.Step = min(c.Step*portable.QuickExp(2*(float64(len(taken)-had)/float64(alive)-how.acceptance)), how.mostStep)
		}
	})
	p.take(&next, taken)
	return nil
}

// kinetic returns the sum of squares of each column.
func kinetic(momenta kernel.Matrix) []float32 {
	sums, squares := make([]float32, momenta.Cols), make([]float32, momenta.Cols)
	for j := range momenta.Rows {
		kernel.Mul(squares, momenta.Row(j), momenta.Row(j))
		kernel.Add(sums, sums, squares)
	}
	return sums
}

// kick adds the force that turning leaves out. It takes a component for the whole proposal, which
// is near enough: any force that depends on the place alone keeps the law.
func (p *paths) kick(momenta kernel.Matrix, s *state, steps []float32, beta float64) {
	force := make([]float32, len(steps))
	for j := range s.towardP.Rows {
		kernel.Combine(force, vector.Term(1, s.e.Row(j)), vector.Term(float32(1-beta), s.towardQ.Row(j)), vector.Term(float32(beta), s.towardP.Row(j)))
		kernel.Mul(force, force, steps)
		kernel.Add(momenta.Row(j), momenta.Row(j), force)
	}
}

// turn rotates each pair of a residual and its momentum, by three shears.
func turn(e, momenta kernel.Matrix, steps []float32) {
	sines, change := make([]float32, len(steps)), make([]float32, len(steps))
	for i, t := range steps {
		sines[i] = 2 * t / (1 + float32(t*t))
	}
	shear := func(dst []float32, sign float32, by, x []float32) {
		kernel.Mul(change, by, x)
		vector.AddScaled(dst, dst, sign, change)
	}
	for j := range e.Rows {
		shear(momenta.Row(j), -1, steps, e.Row(j))
		shear(e.Row(j), 1, sines, momenta.Row(j))
		shear(momenta.Row(j), -1, steps, e.Row(j))
	}
}

// take moves some points to where they are in another state.
func (s *state) take(from *state, points []int) {
	for _, pair := range [][2]kernel.Matrix{{s.e, from.e}, {s.y, from.y}, {s.towardQ, from.towardQ}, {s.towardP, from.towardP}} {
		for j := range pair[0].Rows {
			to, row := pair[0].Row(j), pair[1].Row(j)
			for _, i := range points {
				to[i] = row[i]
			}
		}
	}
	for _, i := range points {
		s.logRatio[i], s.logResidual[i] = from.logRatio[i], from.logResidual[i]
	}
}
