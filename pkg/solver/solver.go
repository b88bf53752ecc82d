// Package solver holds all that happens to a batch between its start and its
// decoding: the starting law, the grid of noise levels and the reverse steps.
//
// A [Request] says what the user wants. [Fit] resolves its defaults and fits
// its grid to the model, and [NewPlan] freezes it into a [Plan], which is plain
// data. Under a plan, a row depends on the model, the seed and its number alone.
//
// Solvers work on x = x₀ + σε, whatever the forward process. In those terms each
// of their steps is a linear [Update], so a solver is a function that returns
// coefficients. One loop runs every reverse process: an Euler step of an equation
// and the rounding of spins are other kinds of step in it.
package solver

import (
	"fmt"
	"strings"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Numerics is the version of everything that decides the bytes of a result.
const Numerics = 4

// MaxSteps is the largest number of steps in a plan.
const MaxSteps = 4096

// A method is one solver.
type method struct {
	name       string
	order      int  // of the error in a path or, if stochastic, in the law
	stochastic bool // whether it follows the reverse SDE and not the ODE
	steps      int  // its default

	// step returns the updates that lead from level i to level i+1, which is positive.
	step func(p path, i int) []Update
	// finish, if not nil, returns the weights of the estimates in a step from level i to 0.
	finish func(p path, i int) [3]float64
}

var methods = []method{eulerMaruyama, exponential, ddpm, ddim, heun, dpmpp2M, dpmpp2MSDE, uniPC, uniPCX}

func (m method) String() string { return m.name }

// Names returns the names of the solvers.
func Names() []string { return names(methods) }

// A path is the falling levels of a solve, in the model's coordinates.
type path struct {
	sigmas  []float64
	process diffusion.Process
	unit    float64 // a level times this is in the user's units
}

// ratio returns the factor by which step i shrinks the noise.
func (p path) ratio(i int) float64 { return p.sigmas[i+1] / p.sigmas[i] }

// time returns the time at which a process reaches level i.
func (p path) time(process diffusion.Process, i int) float64 {
	return process.Time(p.sigmas[i] * p.unit)
}

// times returns the time of each level in the path's own process.
func (p path) times() (times []float64) {
	for i := range p.sigmas {
		times = append(times, p.time(p.process, i))
	}
	return times
}

// updates returns a whole solve. A step to level 0 returns the denoiser's
// estimate, unless the method has a finish of its own.
func (m method) updates(p path, leans []float64) []Update {
	all := make([]Update, 0, len(p.sigmas))
	for i, next := range p.sigmas[1:] {
		step := []Update{{Sigma: p.sigmas[i], D: [3]float64{1}}}
		if next > 0 {
			step = m.step(p, i)
		} else if m.finish != nil {
			step[0].D = m.finish(p, i)
		}
		if len(leans) > 0 {
			leans = step[0].lean(leans, i, i == len(p.sigmas)-2)
		}
		for _, u := range step {
			u.Step = i
			all = append(all, u)
		}
	}
	return all
}

// lean moves the coefficients of step i by the first leans, and returns the
// rest. The last step's weights keep their sum and give x no more, so a point
// mass is still returned exactly.
func (u *Update) lean(leans []float64, i int, last bool) []float64 {
	x, rest := u.X, 1-u.X
	next := func(size float64) float64 {
		c := portable.Mul(leans[0], size)
		leans = leans[1:]
		return c
	}
	for k := range min(i, 2) { // along d₀ − d₁, then d₁ − d₂
		c := next(rest)
		u.D[k], u.D[k+1] = u.D[k]+c, u.D[k+1]-c
	}
	if !last { // along d₀, then x − d₀, to which a solve is more sensitive
		u.D[0] += next(0.3 * rest)
		c := next(0.3 * x)
		u.X, u.D[0] = u.X+c, u.D[0]-c
	}
	return leans
}

// leansOf returns the number of leans that step i takes.
func leansOf(i int, last bool) int {
	if last {
		return min(i, 2)
	}
	return min(i, 2) + 2
}

// leansIn returns the number of leans that a solve takes.
func leansIn(steps int) int { return max(4*steps-5, 0) }

func names[T fmt.Stringer](list []T) []string {
	all := make([]string, len(list))
	for i, item := range list {
		all[i] = item.String()
	}
	return all
}

func find[T fmt.Stringer](list []T, what, name string) (found T, err error) {
	for _, item := range list {
		if item.String() == name {
			return item, nil
		}
	}
	return found, fmt.Errorf("unknown %s %q: choose from %s", what, name, strings.Join(names(list), ", "))
}
