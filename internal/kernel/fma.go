package kernel

import (
	"math"
	"runtime"
)

// fma returns a·b + c, rounded once.
func fma(a, b, c float32) float32 {
	if runtime.GOARCH == "arm64" {
		// This compiles to FMADDS. The conversion stops a product in c from being fused instead.
		return a*b + float32(c)
	}
	return softFMA(a, b, c)
}

// softFMA is fma in float64. The product is exact there, but the sum is rounded
// twice. That is harmless if the first rounding goes to an odd last bit (Boldo
// and Melquiond 2008), which matters only where it lands on a float32 tie.
func softFMA(a, b, c float32) float32 {
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits<<36 != 0 { // a tie, normal or denormal, ends in at least 28 zeros
		return float32(sum)
	}
	part := sum - product
	switch lost := ((product - (sum - part)) + (addend - part)) * sum; {
	case lost > 0:
		bits++
	case lost < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}

// horner returns c[0] + c[1]·x + c[2]·x² + ...
func horner(x float32, c []float32) float32 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = fma(sum, x, c[i])
	}
	return sum
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
