package density

import (
	"context"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// farthest is the size beyond which a coordinate counts as infinite. Rows travel as float32.
const farthest = 1e37

// A field is the density in coordinates z that have no bounds: the logarithm of the distance
// from a single bound, or the logit of the place between two.
type field struct {
	*Target
	f     Func
	calls int64 // rows that f was asked about

	// shift, if it is not nil, has each point rounded to shift + a float32, as a finished row is.
	shift []float64
}

// bound returns the user's coordinate j for z, its derivative, and the derivative of that one's logarithm.
func (t *Target) bound(j int, z float64) (x, slope, bend float64) {
	lower, upper := t.bounds(j)
	switch hasLower, hasUpper := !math.IsInf(lower, 0), !math.IsInf(upper, 0); {
	case hasLower && hasUpper:
		e := portable.QuickExp(-math.Abs(z))
		near := e / (1 + e)
		gap := float64((upper - lower) * near)
		if z < 0 {
			return lower + gap, gap * (1 - near), 1 - 2*near
		}
		return upper - gap, gap * (1 - near), 2*near - 1
	case hasLower:
		slope = portable.QuickExp(z)
		return lower + slope, slope, 1
	case hasUpper:
		slope = -portable.QuickExp(z)
		return upper + slope, slope, 1
	}
	return z, 1, 0
}

// unbound is the inverse of bound.
func (t *Target) unbound(j int, x float64) (z float64) {
	lower, upper := t.bounds(j)
	switch hasLower, hasUpper := !math.IsInf(lower, 0), !math.IsInf(upper, 0); {
	case hasLower && hasUpper:
		return portable.Log((x - lower) / (upper - x))
	case hasLower:
		return portable.Log(x - lower)
	case hasUpper:
		return portable.Log(upper - x)
	}
	return x
}

// point returns the user's point for z.
func (t *Target) point(z []float64) []float64 {
	x := make([]float64, len(z))
	for j, v := range z {
		x[j], _, _ = t.bound(j, v)
	}
	return x
}

// place stores the user's point for z in x, and returns the logarithm of the map's Jacobian.
// That is −∞ if the point is not strictly within the bounds.
func (f *field) place(x, z []float64) (logJacobian float64) {
	bounded := len(f.Lower)+len(f.Upper) > 0
	for j, v := range z {
		lower, upper, slope := -farthest, farthest, 1.0
		if bounded {
			v, slope, _ = f.bound(j, v)
			lower, upper = f.bounds(j)
		}
		if f.shift != nil {
			v = f.shift[j] + float64(float32(v-f.shift[j]))
		}
		if !(v > lower && v < upper && math.Abs(v) < farthest) {
			return math.Inf(-1)
		}
		if x[j] = v; slope != 1 {
			logJacobian += portable.QuickLog(math.Abs(slope))
		}
	}
	return logJacobian
}

// evaluate returns the log density at each row of z, and the gradients if they are asked for. Where the
// function gives +∞ the result is NaN. A gradient is 0 wherever it or its density is not finite.
func (f *field) evaluate(ctx context.Context, z []float64, withGradient bool) (logp, gradient []float64, err error) {
	d := f.Dim
	logp = make([]float64, len(z)/d)
	x, inside := make([]float64, len(z)), make([]int, 0, len(logp))
	for i := range logp {
		if logp[i] = f.place(x[len(inside)*d:][:d], z[i*d:][:d]); finite(logp[i]) {
			inside = append(inside, i)
		}
	}
	values, slopes := make([]float64, len(inside)), []float64(nil)
	if withGradient {
		gradient, slopes = make([]float64, len(z)), make([]float64, len(inside)*d)
	}
	if err := ctx.Err(); err != nil || len(inside) == 0 {
		return logp, gradient, err
	}
	f.calls += int64(len(inside))
	if err := f.f(ctx, values, slopes, x[:len(inside)*d]); err != nil {
		return nil, nil, err
	}
	for at, i := range inside {
		if logp[i] += values[at]; logp[i] > math.MaxFloat64 {
			logp[i] = math.NaN()
		}
		if withGradient && finite(logp[i]) {
			f.chain(gradient[i*d:][:d], slopes[at*d:][:d], z[i*d:][:d])
		}
	}
	return logp, gradient, nil
}

// chain turns the gradient at a user's point into that at z.
func (f *field) chain(dst, gradient, z []float64) {
	bounded := len(f.Lower)+len(f.Upper) > 0
	for j, g := range gradient {
		if bounded {
			_, slope, bend := f.bound(j, z[j])
			g = float64(g*slope) + bend
		}
		if finite(g) {
			dst[j] = g
		}
	}
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// undefined is the error for a point where the density is NaN or +∞.
func (f *field) undefined(z []float64) error {
	return fmt.Errorf("%w, or is +∞, at %s: return −∞ outside the support, or give bounds", ErrUndefined, f.spell(f.point(z)))
}

// improper is the error for a point that shows mass without end.
func (f *field) improper(z []float64, how string) error {
	return fmt.Errorf("%w: %s %s; give it bounds or a proper prior", ErrImproper, how, f.spell(f.point(z)))
}
