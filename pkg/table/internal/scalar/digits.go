package scalar

import (
	"math"
	"strconv"
)

// AppendShortest appends the fewest digits that read back as v.
func AppendShortest(b []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-5 || size >= 1e16) {
		return strconv.AppendFloat(b, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(b, v, 'f', -1, bits)
}

// AppendFloat32 is [AppendShortest] for a float32, at twice the speed for common sizes.
func AppendFloat32(b []byte, v float32) []byte {
	size := math.Abs(float64(v))
	if !(size >= 1e-3 && size < 1e6) {
		return AppendShortest(b, float64(v), 32)
	}
	// What lies between the midpoints to v's neighbours reads back as v. A midpoint
	// has 25 bits and 5¹² has 28, so that these products are exact.
	bits := math.Float32bits(float32(size))
	below := uint64(int64((size + float64(math.Float32frombits(bits-1))) * 5e11))
	above := uint64(int64((size + float64(math.Float32frombits(bits+1))) * 5e11))
	decimals := 12
	for decimals > 0 && below/10 < above/10 {
		below, above, decimals = below/10, above/10, decimals-1
	}
	nearest := uint64(int64(math.RoundToEven(size * PowersOfTen[decimals])))
	return appendScaled(b, v < 0, min(max(nearest, below+1), above), decimals)
}

// AppendFixed appends v to a number of decimal places, without trailing zeros
// unless it is padded. It is several times as fast as strconv with a precision.
func AppendFixed(b []byte, v float64, decimals int, padded bool) []byte {
	scaled := math.RoundToEven(math.Abs(v) * PowersOfTen[decimals])
	if scaled >= 1e15 {
		if padded {
			return strconv.AppendFloat(b, v, 'f', decimals, 64)
		}
		return AppendShortest(b, v, 64)
	}
	n := uint64(int64(scaled))
	for !padded && decimals > 0 && n%10 == 0 {
		n, decimals = n/10, decimals-1
	}
	return appendScaled(b, v < 0 && n > 0, n, decimals)
}

// appendScaled appends n / 10^decimals.
func appendScaled(b []byte, negative bool, n uint64, decimals int) []byte {
	if negative {
		b = append(b, '-')
	}
	var text [20]byte
	i := len(text)
	if decimals > 0 {
		for range decimals {
			i--
			text[i], n = '0'+byte(n%10), n/10
		}
		i--
		text[i] = '.'
	}
	for {
		i--
		text[i], n = '0'+byte(n%10), n/10
		if n == 0 {
			return append(b, text[i:]...)
		}
	}
}
