package portable

import "slices"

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
