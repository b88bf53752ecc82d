package sde

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// Jacobi is the process dX = (s/2)(a(1 − X) − bX)dt + √(sX(1 − X)) dB on (0, 1),
// whose stationary law π is Beta(a, b). It starts from π·(1 + ε(x − a/(a + b))),
// and ε decays at the rate s(a + b)/2.
type Jacobi struct {
	A, B  float64
	Speed float64 // s
	Tilt  float64 // ε
}

func init() { Register("jacobi", func() Equation { return new(Jacobi) }) }

// Init implements [Equation].
func (j *Jacobi) Init() (dim int, err error) {
	if !positive(j.A, j.B, j.Speed) || min(j.A, j.B) < 1 || j.A+j.B > 1e6 {
		return 0, errors.New("speed must be positive, and a and b at least 1 (or the process reaches its bounds) and at most 1e6 together")
	}
	if lo, hi := -(j.A+j.B)/j.B, (j.A+j.B)/j.A; !(lo < j.Tilt && j.Tilt < hi) {
		return 0, fmt.Errorf("a tilt of %g makes the density negative: it must lie between %.4g and %.4g", j.Tilt, lo, hi)
	}
	return 1, nil
}

// Drift implements [Equation].
func (j *Jacobi) Drift(dst, x []float64, _ float64) {
	dst[0] = j.Speed / 2 * (j.A - portable.Mul(j.A+j.B, x[0]))
}

// Dispersion implements [Equation].
func (j *Jacobi) Dispersion(dst, x []float64, _ float64) {
	dst[0] = math.Sqrt(j.Speed * x[0] * (1 - x[0]))
}

// Divergence implements [Equation].
func (j *Jacobi) Divergence(dst, x []float64, _ float64) {
	dst[0] = j.Speed * (1 - portable.Mul(2, x[0]))
}

// Confine implements [Equation]. It reflects at both ends.
func (*Jacobi) Confine(x []float64) {
	const belowOne = 1 - 0x1p-24 // in float32
	if x[0] < 0 || x[0] > 1 {
		x[0] = math.Abs(x[0] - portable.Mul(2, math.Round(x[0]/2)))
	}
	x[0] = min(x[0], belowOne)
	reflect(x)
}

func (j *Jacobi) decay() float64 { return j.Speed * (j.A + j.B) / 2 }

func (j *Jacobi) mean() float64 { return j.A / (j.A + j.B) }

func (j *Jacobi) tilt(t float64) float64 { return j.Tilt * portable.Exp(-j.decay()*t) }

// Draw implements [Equation]. The law is a mixture of Beta(a + 1, b) and Beta(a, b + 1).
func (j *Jacobi) Draw(dst []float64, t float64, r *rand.Rand) {
	a, b := j.A, j.B+1
	if m := j.mean(); uniform(r) < m*(1+portable.Mul(j.tilt(t), 1-m)) {
		a, b = j.A+1, j.B
	}
	dst[0] = beta(r, a, b)
}

// Score returns ∇log p_t, as a function.
func (j *Jacobi) Score(t float64) func(dst, x []float64) {
	tilt, mean := j.tilt(t), j.mean()
	return func(dst, x []float64) {
		dst[0] = (j.A-1)/x[0] - (j.B-1)/(1-x[0]) + tilt/(1+portable.Mul(tilt, x[0]-mean))
	}
}

// Times returns how soon the starting law changes, and the longest useful horizon.
func (j *Jacobi) Times() (onset, limit float64) { return 0.3 / j.decay(), 20 / j.decay() }
