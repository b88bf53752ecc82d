package portable

import "math"

// halfPiLow is what rounding π/2 to a float64 leaves out.
const halfPiLow = math.Pi/2 - 0x1.921fb54442d18p0

// Sincos returns the sine and cosine of x, to about 2e-16 absolutely. Both are
// NaN where |x| exceeds 2⁴⁰.
func Sincos(x float64) (sin, cos float64) {
	if !(math.Abs(x) <= 1<<40) {
		return math.NaN(), math.NaN()
	}
	quarters := math.RoundToEven(x * (2 / math.Pi))
	r := math.FMA(-quarters, halfPiLow, math.FMA(-quarters, math.Pi/2, x))
	for k := len(inverseFactorials) - 2; k >= 0; k -= 2 {
		cos = math.FMA(cos, -r*r, inverseFactorials[k])
		sin = math.FMA(sin, -r*r, inverseFactorials[k+1])
	}
	sin = float64(sin * r)
	for range int64(quarters) & 3 {
		sin, cos = cos, -sin
	}
	return sin, cos
}
