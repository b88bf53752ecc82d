package sde

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Transition is an equation with a better way forwards than Euler's steps.
type Transition interface {
	// Forward replaces x, at time 0, by a draw of where the process is at time t.
	Forward(x []float64, t float64, r *rand.Rand)
}

// Forward runs an equation from x at time 0 to time t: by its [Transition], or else in 1,000 steps of Euler and Maruyama.
func Forward(e Equation, x []float64, t float64, r *rand.Rand) {
	const steps = 1000
	e.Confine(x)
	if own, ok := e.(Transition); ok {
		own.Forward(x, t, r)
		return
	}
	n, dt := len(x), t/steps
	drift, s, z := make([]float64, n), make([]float64, n*n), make([]float64, n)
	for step := range steps {
		e.Drift(drift, x, float64(step)*dt)
		e.Dispersion(s, x, float64(step)*dt)
		for j := range z {
			z[j] = math.Sqrt(dt) * normal(r)
		}
		for i := range x {
			x[i] += portable.Mul(drift[i], dt) + portable.Dot(s[i*n:][:n], z)
		}
		e.Confine(x)
	}
}

// Admits reports whether x is in an equation's domain, or at its edge.
func Admits(e Equation, x []float64) bool {
	confined := slices.Clone(x)
	e.Confine(confined)
	return slices.EqualFunc(x, confined, func(v, w float64) bool { return math.Abs(v-w) <= max(0x1p-23*v, 1e-30) })
}

// Forward implements [Transition] exactly: log X moves by a normal step.
func (g *GBM) Forward(x []float64, t float64, r *rand.Rand) {
	n, z := len(x), make([]float64, len(x))
	for i := range x {
		z[i] = math.Sqrt(t) * normal(r)
		drift := g.Growth[i] - portable.Mul(g.Covariance[i][i], 0.5)
		x[i] *= portable.Exp(portable.Mul(drift, t) + portable.Dot(g.noise.root[i*n:][:i+1], z[:i+1]))
	}
}

// Forward implements [Transition] exactly: X_t is a multiple of a noncentral χ² value with 2ν degrees of freedom.
func (c *CIR) Forward(x []float64, t float64, r *rand.Rand) {
	scale := -portable.Expm1(-c.Speed*t) * c.Mean / (2 * c.shape)
	moved := math.Sqrt(x[0]*portable.Exp(-c.Speed*t)) + portable.Mul(math.Sqrt(scale), normal(r))
	x[0] = portable.Square(moved) + portable.Mul(2*scale, gamma(r, c.shape-0.5))
}

// Forward implements [Transition]. The exact one is an infinite series. So each of several steps draws from the beta
// law with its mean and variance, which stays within the bounds and leaves an error of the second order.
func (j *Jacobi) Forward(x []float64, t float64, r *rand.Rand) {
	const leastSteps, longestStep, memory = 8, 0.1, 16 // the last two in units of 1/decay
	decay, mean := j.decay(), j.mean()
	if t*decay > memory {
		x[0] = beta(r, j.A, j.B)
		return
	}
	steps := max(leastSteps, math.Ceil(t*decay/longestStep))
	dt, rate := t/steps, portable.Mul(2, decay)+j.Speed

	// The variance v obeys v′ = s·m(1 − m) − rate·v, where the mean m decays from x.
	// These are the integrals of e^(−rate·(dt − u)) times 1, e^(−decay·u) and its square.
	var integrals [3]float64
	for k := range integrals {
		own := portable.Mul(float64(k), decay)
		integrals[k] = -portable.Exp(-own*dt) * portable.Expm1((own-rate)*dt) / (rate - own)
	}
	kept := portable.Exp(-decay * dt)
	for range int(steps) {
		gap := x[0] - mean
		m := mean + portable.Mul(gap, kept)
		v := j.Speed * portable.Dot(integrals[:], []float64{mean * (1 - mean), gap * (1 - portable.Mul(2, mean)), -gap * gap})
		size := m*(1-m)/max(v, 1e-300) - 1
		x[0] = beta(r, m*size, (1-m)*size)
	}
}
