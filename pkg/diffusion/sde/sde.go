// Package sde reverses diffusions whose noise depends on the state.
//
// For dX = b dt + S dB with a = SSᵀ and density p_t, the reversed process has the
// same a and the drift −b + div a + a∇log p (Haussmann and Pardoux 1986). A
// [Reversal] steps it for any [Equation], and [Forward] runs one forwards. [GBM], [CIR] and [Jacobi] are equations
// whose score is known in closed form.
package sde

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// An Equation is a forward process and its starting law. Its methods store their
// result in dst, and may be called concurrently.
type Equation interface {
	// Init checks the parameters, and returns the number of coordinates. It is
	// called once, before any other method.
	Init() (dim int, err error)
	// Drift stores b(x, t).
	Drift(dst, x []float64, t float64)
	// Dispersion stores the row-major square matrix S(x, t).
	Dispersion(dst, x []float64, t float64)
	// Divergence stores div a, whose element i is Σⱼ ∂aᵢⱼ/∂xⱼ.
	Divergence(dst, x []float64, t float64)
	// Confine moves x back into the domain, if a step has taken it out.
	Confine(x []float64)
	// Draw stores a draw from p_t.
	Draw(dst []float64, t float64, r *rand.Rand)
}

var registry sync.Map

// Register lets plans name an equation of your own. Its parameters travel as
// JSON, and are decoded into what blank returns. Every process that plans or
// integrates its jobs must register it.
func Register(name string, blank func() Equation) { registry.Store(name, blank) }

// maxDim is the largest number of coordinates of an equation.
const maxDim = 64

// Open returns the equation that e names, ready for use, and its dimension.
func Open(e *diffusion.Equation) (Equation, int, error) {
	blank, ok := registry.Load(e.Name)
	if !ok {
		return nil, 0, fmt.Errorf("no equation is registered as %.40q", e.Name)
	}
	if !positive(e.Horizon) || e.Onset != 0 && !positive(e.Onset) {
		return nil, 0, fmt.Errorf("the horizon (%g) and the onset (%g) must be positive", e.Horizon, e.Onset)
	}
	equation := blank.(func() Equation)()
	if err := json.Unmarshal([]byte(e.Parameters), equation); err != nil {
		return nil, 0, fmt.Errorf("the parameters of %s: %w", e.Name, err)
	}
	dim, err := equation.Init()
	if err == nil && (dim < 1 || dim > maxDim) {
		err = fmt.Errorf("an equation has from 1 to %d coordinates, not %d", maxDim, dim)
	}
	return equation, dim, err
}

// A Reversal is an equation run backwards. It is not safe for concurrent use.
type Reversal struct {
	equation                    Equation
	drift, divergence, s, along []float64
}

// NewReversal returns the reversal of an initialised equation.
func NewReversal(e Equation, dim int) *Reversal {
	vector := func() []float64 { return make([]float64, dim) }
	return &Reversal{e, vector(), vector(), make([]float64, dim*dim), vector()}
}

// Step takes x from time t to t − dt by the method of Euler and Maruyama, given
// the score at (x, t) and a standard normal vector z:
//
//	x ← x + (−b + div a)·dt + S·(Sᵀ·score·dt + z·√dt)
func (r *Reversal) Step(x, score, z []float64, t, dt float64) {
	r.equation.Drift(r.drift, x, t)
	r.equation.Divergence(r.divergence, x, t)
	r.equation.Dispersion(r.s, x, t)
	n, root := len(x), math.Sqrt(dt)
	for j := range r.along {
		sum := 0.0
		for i, s := range score {
			sum += portable.Mul(r.s[i*n+j], s)
		}
		r.along[j] = portable.Mul(sum, dt) + portable.Mul(z[j], root)
	}
	for i := range x {
		x[i] += portable.Mul(r.divergence[i]-r.drift[i], dt)
		for j, v := range r.along {
			x[i] += portable.Mul(r.s[i*n+j], v)
		}
	}
	r.equation.Confine(x)
}

// least and most bound the positive parameters, well inside float32.
const least, most = 1e-12, 1e12

func positive(values ...float64) bool {
	for _, v := range values {
		if !(v >= least && v <= most) {
			return false
		}
	}
	return true
}

// reflect keeps values positive, also once they are rounded to float32.
func reflect(x []float64) {
	for i, v := range x {
		x[i] = max(math.Abs(v), 1e-30)
	}
}
