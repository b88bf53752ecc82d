package condition

import "math"

// Packed is the number of float32 values that carry one float64. Each is a whole
// number that float32 holds exactly, so a cell comes back to the bit.
const Packed = 3

const pieceBits = 22

// Pack stores v in the first values of dst. It leaves the last of them under 2²⁰.
func Pack(dst []float32, v float64) {
	bits := math.Float64bits(v)
	dst[2], dst[1], dst[0] = float32(int32(bits>>(2*pieceBits))), float32(int32(bits>>pieceBits%(1<<pieceBits))), float32(int32(bits%(1<<pieceBits)))
}

// Unpack is the inverse of Pack. It ignores multiples of 2²⁰ in the last value.
func Unpack(src []float32) float64 {
	return math.Float64frombits(uint64(int32(src[2]))<<(2*pieceBits) | uint64(int32(src[1]))<<pieceBits | uint64(int32(src[0])))
}
