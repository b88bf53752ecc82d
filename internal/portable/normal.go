package portable

import "math"

// The normal tail is the density times Mills' ratio R, which solves R′ = xR − 1.
// Below millsEnd, R comes from its Taylor series at the nearest knot (Marsaglia
// 2004); above, from Laplace's continued fraction.
const (
	millsEnd     = 8
	knotsPerUnit = 8
	sqrt2Pi      = math.Sqrt2 * math.SqrtPi
)

// millsSeries is filled from the last knot down, the direction in which errors shrink.
var millsSeries = func() (series [millsEnd*knotsPerUnit + 1][20]float64) {
	r := millsRatioFar(millsEnd)
	for i := len(series) - 1; i >= 0; i-- {
		x, c := float64(i)/knotsPerUnit, series[i][:]
		c[0], c[1] = r, math.FMA(x, r, -1)
		for k := 2; k < len(c); k++ {
			c[k] = math.FMA(x, c[k-1], c[k-2]) / float64(k)
		}
		r = horner(-1.0/knotsPerUnit, c)
	}
	return series
}()

func millsRatioFar(x float64) float64 {
	fraction := x
	for k := 20.0; k > 0; k-- {
		fraction = x + k/fraction
	}
	return 1 / fraction
}

// millsRatio returns R(x) for x > −1/16.
func millsRatio(x float64) float64 {
	if !(x < millsEnd) {
		return millsRatioFar(x)
	}
	knot := math.RoundToEven(x * knotsPerUnit)
	return horner(math.FMA(knot, -1.0/knotsPerUnit, x), millsSeries[int(knot)][:12])
}

// NormalCDF returns the probability that a standard normal is below x. The lower
// tail keeps its relative accuracy, to about x² units in the last place.
func NormalCDF(x float64) float64 {
	if x == 0 {
		return 0.5
	}
	tail := Exp(-0.5*x*x) * millsRatio(math.Abs(x)) / sqrt2Pi
	if x > 0 {
		return 1 - tail
	}
	return tail
}

// NormalQuantile is the inverse of [NormalCDF]. It is infinite at 0 and 1, and
// NaN outside them.
func NormalQuantile(p float64) float64 {
	switch p = float64(p); {
	case p > 0.5:
		return -NormalQuantile(1 - p)
	case p == 0.5:
		return 0
	case !(p > 0):
		return Log(p)
	}
	// Abramowitz and Stegun's 26.2.23 is within 4.5e-4. Two of Halley's steps
	// on log(tail(x)/p), whose derivative is −1/R, make it exact.
	logP := Log(p)
	t := math.Sqrt(-2 * logP)
	x := t - horner(t, []float64{2.515517, 0.802853, 0.010328})/horner(t, []float64{1, 1.432788, 0.189269, 0.001308})
	for range 2 {
		r := millsRatio(x)
		excess := math.FMA(-0.5*x, x, Log(r/sqrt2Pi)-logP)
		x += excess * r / math.FMA(0.5*excess, math.FMA(-x, r, 1), 1)
	}
	return -x
}
