package typed

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// MaxScale bounds the decimal places of a stored decimal. Writers stop at 76.
const MaxScale = 100

// AppendDecimal appends n over 10 to the power of scale. It changes n.
func AppendDecimal(b []byte, n *big.Int, scale int) []byte {
	if scale <= 0 {
		return n.Mul(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-scale)), nil)).Append(b, 10)
	}
	if n.Sign() < 0 {
		b = append(b, '-')
	}
	digits := fmt.Sprintf("%0*d", scale+1, n.Abs(n))
	return append(b, digits[:len(digits)-scale]+"."+digits[len(digits)-scale:]...)
}

// Unscaled returns v times 10 to the power of scale, rounded. The scale is not negative.
func Unscaled(v float64, scale int) *big.Int {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(v, 'f', -1, 64))
	n, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(scale), ".", "", 1), 10)
	return n
}

// AppendBytes appends text, and in hexadecimal what is not text, such as a UUID.
func AppendBytes(b, value []byte) []byte {
	if !utf8.Valid(value) {
		return hex.AppendEncode(b, value)
	}
	return append(b, value...)
}

// HalfBits returns the 16-bit float nearest to v that is finite.
func HalfBits(v float64) uint16 {
	const largest, leastNormal = 65504, 0x1p-14
	size := min(math.Abs(v), largest)
	_, exponent := math.Frexp(max(size, leastNormal))
	steps := math.RoundToEven(math.Ldexp(size, 11-exponent)) // from 1024 up, they carry into the exponent
	return uint16(math.Float64bits(v)>>63<<15) | uint16((exponent+13)<<10+int(steps))
}

// halfValue returns the 16-bit float with some bits.
func halfValue(bits uint16) float64 {
	exponent, fraction, sign := int(bits>>10&31), float64(bits&1023), 1-2*float64(bits>>15)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// AppendHalf appends the fewest decimal places that give a 16-bit float back: 0.1, not 0.0999755859375.
func AppendHalf(b []byte, bits uint16) []byte {
	v := halfValue(bits)
	for scale := 1.0; scale <= 1e8 && portable.Finite(v); scale *= 10 {
		if short := math.RoundToEven(v*scale) / scale; HalfBits(short) == bits {
			v = short
			break
		}
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}
