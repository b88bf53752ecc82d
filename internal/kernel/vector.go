package kernel

import "math"

// A Term is A·X.
type Term struct {
	A float32
	X []float32
}

// Combine stores the sum of one to five terms in dst, which may be one of them.
// The first term is rounded, and the others are fused into it in order.
func Combine(dst []float32, terms ...Term) {
	require(len(terms) >= 1 && len(terms) <= maxTerms)
	for i := range terms {
		require(len(terms[i].X) == len(dst))
	}
	combine(dst, terms)
}

func combineGo(dst []float32, terms []Term) {
	for i := range dst {
		sum := float32(terms[0].A * terms[0].X[i])
		for _, t := range terms[1:] {
			sum = fma(t.A, t.X[i], sum)
		}
		dst[i] = sum
	}
}

// Add stores x + y in dst, which may be either.
func Add(dst, x, y []float32) {
	require(len(x) == len(dst) && len(y) == len(dst))
	add(dst, x, y)
}

func addGo(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Mul stores x·y, element by element, in dst, which may be either.
func Mul(dst, x, y []float32) {
	require(len(x) == len(dst) && len(y) == len(dst))
	mul(dst, x, y)
}

func mulGo(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// FirstNonFinite returns the index of the first NaN or infinity in x, or −1.
func FirstNonFinite(x []float32) int {
	if !allFinite(x) {
		for i := range x {
			if !allFiniteGo(x[i : i+1]) {
				return i
			}
		}
	}
	return -1
}

func allFiniteGo(x []float32) (finite bool) {
	const exponent = 0x7F800000
	for _, v := range x {
		if math.Float32bits(v)&exponent == exponent {
			return false
		}
	}
	return true
}
