package table

import (
	"math"
	"strconv"
)

// appendShortest appends the fewest digits that read back as v.
func appendShortest(b []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-5 || size >= 1e16) {
		return strconv.AppendFloat(b, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(b, v, 'f', -1, bits)
}

// appendFixed appends v to a number of decimal places, without trailing zeros
// unless it is padded. It is several times as fast as strconv with a precision.
func appendFixed(b []byte, v float64, decimals int, padded bool) []byte {
	scaled := math.RoundToEven(math.Abs(v) * powersOfTen[decimals])
	if scaled >= 1e15 {
		if padded {
			return strconv.AppendFloat(b, v, 'f', decimals, 64)
		}
		return appendShortest(b, v, 64)
	}
	n := uint64(int64(scaled))
	if v < 0 && n > 0 {
		b = append(b, '-')
	}
	for !padded && decimals > 0 && n%10 == 0 {
		n, decimals = n/10, decimals-1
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
