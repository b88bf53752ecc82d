package portable

import (
	"math"
	"slices"
	"strconv"
)

// Mul returns a rounded product, which no compiler may fuse with a later sum.
func Mul(a, b float64) float64 { return float64(a * b) }

// Square returns x², rounded as by [Mul].
func Square(x float64) float64 { return float64(x * x) }

// AppendAs appends values to dst, each converted to its type.
func AppendAs[T, U float32 | float64](dst []T, values ...U) []T {
	dst = slices.Grow(dst, len(values))
	for _, v := range values {
		dst = append(dst, T(v))
	}
	return dst
}

// Widen returns values as float64.
func Widen(values []float32) []float64 { return AppendAs[float64](nil, values...) }

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Significant rounds x to some decimal digits.
func Significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return rounded
}

// Shortest returns the number with the fewest decimal digits that rounds to x, so that 0.1 stays 0.1.
func Shortest(x float32) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'e', -1, 32), 64)
	return short
}

// Uniform turns random bits into a number strictly between 0 and 1.
func Uniform(bits uint64) float64 { return (float64(int64(bits>>12)) + 0.5) / (1 << 52) }
