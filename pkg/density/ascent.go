package density

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	ascentSteps = 200 // evaluations of one ascent, at most
	memory      = 6   // of L-BFGS
	leastGain   = 1e-3
)

// A climber is one ascent by L-BFGS with backtracking (Nocedal and Wright, algorithm 7.5).
// It asks for one point at a time, so that many ascents share each call of the density.
type climber struct {
	z, gradient []float64
	logp        float64

	// way is where the ascent was after some of its steps. A peak can be far from the mass, as in a funnel.
	way     []float64
	wayLogp float64

	direction    []float64
	length       float64
	moves, bends [][]float64 // the latest changes of z, and of minus the gradient
	idle         int         // steps in a row that gained little
}

// climb takes the starts that have a density up to their peaks.
func (f *field) climb(ctx context.Context, starts []float64) ([]*climber, error) {
	d := f.Dim
	logp, gradient, err := f.slopes(ctx, starts)
	if err != nil {
		return nil, err
	}
	var all []*climber
	for i, v := range logp {
		if finite(v) {
			c := &climber{z: slices.Clone(starts[i*d:][:d]), gradient: slices.Clone(gradient[i*d:][:d]), logp: v, direction: make([]float64, d)}
			c.aim()
			all = append(all, c)
		}
	}
	active := slices.Clone(all)
	for step := 0; step < ascentSteps && len(active) > 0; step++ {
		trials := make([]float64, 0, len(active)*d)
		for i, c := range active {
			trials = append(trials, c.z...)
			portable.AddScaled(trials[i*d:], c.length, c.direction)
		}
		if logp, gradient, err = f.slopes(ctx, trials); err != nil {
			return nil, err
		}
		for i, c := range active {
			c.try(trials[i*d:][:d], logp[i], gradient[i*d:][:d])
			if step <= 6+i%24 {
				c.way, c.wayLogp = append(c.way[:0], c.z...), c.logp
			}
		}
		active = slices.DeleteFunc(active, func(c *climber) bool { return c.idle >= 3 || c.length < 1e-12 })
	}
	return all, nil
}

// try takes the trial point if it is higher by enough, and else shortens the step.
func (c *climber) try(z []float64, logp float64, gradient []float64) {
	expected := float64(c.length * portable.Dot(c.gradient, c.direction))
	if !(logp-c.logp >= 1e-4*expected) {
		if c.length /= 4; expected < leastGain {
			c.idle++
		}
		return
	}
	if c.idle++; logp-c.logp > leastGain {
		c.idle = 0
	}
	move, bend := c.z, c.gradient
	for j := range move {
		move[j], bend[j] = z[j]-move[j], bend[j]-gradient[j]
	}
	curved := portable.Dot(move, bend) > 1e-3*expected
	if curved {
		c.moves, c.bends, c.z, c.gradient = append(c.moves, move), append(c.bends, bend), nil, nil
	}
	if len(c.moves) > memory { // the oldest pair makes room
		c.z, c.gradient = c.moves[0], c.bends[0]
		c.moves, c.bends = slices.Delete(c.moves, 0, 1), slices.Delete(c.bends, 0, 1)
	}
	c.z, c.gradient, c.logp = append(c.z[:0], z...), append(c.gradient[:0], gradient...), logp
	if curved {
		c.aim()
	} else { // the slope is as steep as before, so the step was too short
		c.length *= 3
	}
}

// aim sets the next direction. The first step is short, so that it stays on its hill.
func (c *climber) aim() {
	q := c.direction
	copy(q, c.gradient)
	var alphas [memory]float64
	for k, move := range slices.Backward(c.moves) {
		alphas[k] = portable.Dot(move, q) / portable.Dot(move, c.bends[k])
		portable.AddScaled(q, -alphas[k], c.bends[k])
	}
	scale := 0.1 / max(math.Sqrt(portable.Dot(q, q)), 1e-100)
	if last := len(c.moves) - 1; last >= 0 {
		scale = portable.Dot(c.moves[last], c.bends[last]) / portable.Dot(c.bends[last], c.bends[last])
	}
	for j := range q {
		q[j] *= scale
	}
	for k, move := range c.moves {
		portable.AddScaled(q, alphas[k]-portable.Dot(c.bends[k], q)/portable.Dot(move, c.bends[k]), move)
	}
	c.length = 1
}
