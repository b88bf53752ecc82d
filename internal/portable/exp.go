// Package portable has float64 mathematics that returns the same bits on every
// processor.
//
// The standard library and gonum choose assembly by processor, and some
// compilers fuse a product into the sum that follows it. Here each product that
// feeds a sum is either an explicit [math.FMA] or rounded by a conversion.
// Results are within a few units in the last place, unless noted.
package portable

import (
	"math"
	"slices"
)

// ln2Low is what rounding ln 2 to a float64 leaves out.
const ln2Low = math.Ln2 - 0x1.62e42fefa39efp-1

// inverseFactorials holds 1/k!.
var inverseFactorials = func() (c [20]float64) {
	factorial := 1.0
	for k := range c {
		factorial *= float64(max(k, 1))
		c[k] = 1 / factorial
	}
	return c
}()

// horner returns c[0] + c[1]·x + c[2]·x² + ...
func horner(x float64, c []float64) float64 {
	sum := 0.0
	for i := len(c) - 1; i >= 0; i-- {
		sum = math.FMA(sum, x, c[i])
	}
	return sum
}

// splitExp returns k and p such that eˣ = 2ᵏ(1 + p).
func splitExp(x float64) (k int, p float64) {
	n := math.RoundToEven(x * math.Log2E)
	r := math.FMA(-n, ln2Low, math.FMA(-n, math.Ln2, x))
	return int(n), math.FMA(r*r, horner(r, inverseFactorials[2:15]), r)
}

// Exp returns eˣ.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	k, p := splitExp(min(max(x, -750), 750))
	return math.Ldexp(1+p, k)
}

// Expm1 returns eˣ − 1, accurately also near zero.
func Expm1(x float64) float64 {
	if !(math.Abs(x) < 40) {
		return Exp(x) - 1
	}
	k, p := splitExp(x)
	power := math.Ldexp(1, k)
	return math.FMA(power, p, power-1)
}

// atanhSeries holds the coefficients of (2·atanh(s) − 2s)/s³ in s².
var atanhSeries = []float64{2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case !(x > 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return x
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	// log(1 + f) = 2·atanh(s) with s = f/(2 + f), and 2s = f − sf.
	f := m - 1
	s := f / (2 + f)
	logM := math.FMA(s, math.FMA(s*s, horner(s*s, atanhSeries), -f), f)
	return math.FMA(float64(e), math.Ln2, math.FMA(float64(e), ln2Low, logM))
}

// Log1p returns log(1 + x), accurately also near zero.
func Log1p(x float64) float64 {
	x = float64(x) // a caller's product must not be fused into the sum below
	u := 1 + x
	if u <= 0 || math.IsInf(u, 1) {
		return Log(u)
	}
	return Log(u) + (x-(u-1))/u
}

// Pow returns xʸ. Its error grows with |y| and |log x|, to about that many units
// in the last place. It is NaN for a negative x unless y is whole.
func Pow(x, y float64) float64 {
	whole, fraction := math.Modf(math.Abs(y))
	switch {
	case y == 0 || x == 1:
		return 1
	case y == 0.5:
		return math.Sqrt(x)
	case !(whole < 1<<53):
		return Exp(y * Log(math.Abs(x)))
	}
	power := 1.0
	if fraction != 0 {
		power = Exp(fraction * Log(x))
	}
	for n := uint64(whole); n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			power *= x
		}
	}
	if y < 0 {
		return 1 / power
	}
	return float64(power)
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	e := Expm1(-2 * math.Abs(x))
	return math.Copysign(e/(e+2), x)
}

// Softmax turns logarithms of weights into probabilities. One that is more than reach under
// the largest becomes 0. The logarithm of the weights' sum is top + Log(total).
func Softmax(logs []float64, reach float64) (top, total float64) {
	top = slices.Max(logs)
	for k, log := range logs {
		switch {
		case log == top:
			logs[k] = 1
		case log < top-reach:
			logs[k] = 0
		default:
			logs[k] = Exp(log - top)
		}
		total += logs[k]
	}
	for k := range logs {
		logs[k] /= total
	}
	return top, total
}
