package portable

import "math"

// The quick functions look up the nearest of 256 points, and take a short series from there.
const (
	tableBits = 8
	tableSize = 1 << tableBits
)

// logTable holds, for the middle of each part of [1, 2), its inverse and its logarithm.
var logTable = func() (t [tableSize]struct{ inverse, log float64 }) {
	for k := range t {
		t[k].inverse = tableSize / (tableSize + 0.5 + float64(k))
		t[k].log = -Log(t[k].inverse)
	}
	return t
}()

// expTable holds the bits of 2^(k/256).
var expTable = func() (t [tableSize]uint64) {
	for k := range t {
		t[k] = math.Float64bits(Exp(float64(k) * (math.Ln2 / tableSize)))
	}
	return t
}()

// QuickLog is [Log] in a quarter of the time. Its error is under 1e-14·(1 + |log x|), so
// the logarithm of 1 is not exactly 0.
func QuickLog(x float64) float64 {
	const fraction = 1<<52 - 1
	bits := math.Float64bits(x)
	if bits>>52-1 >= 2046 { // not a positive normal number
		return Log(x)
	}
	near := &logTable[uint8(bits>>(52-tableBits))]
	r := float64(math.Float64frombits(bits&fraction|1023<<52)*near.inverse) - 1
	square := float64(r * r)
	series := float64(square * (float64(r*(1./3)) - 0.5 - float64(square*0.25)))
	return float64(float64(int(bits>>52)-1023)*math.Ln2) + near.log + r + series
}

// QuickExp is [Exp] in a quarter of the time. Its relative error is under 1e-15·(1 + |x|).
// It is 0 below −708, where denormals would be slow, and infinite above 709.
func QuickExp(x float64) float64 {
	const rounder = 3 << 51 // leaves the nearest whole number in the low bits of a sum
	switch {
	case x < -708:
		return 0
	case !(x <= 709):
		return x + math.Inf(1)
	}
	sum := float64(x*(tableSize/math.Ln2)) + rounder
	k, r := math.Float64bits(sum), x-float64((sum-rounder)*(math.Ln2/tableSize))
	power, square := math.Float64frombits(expTable[uint8(k)]+k>>tableBits<<52), float64(r*r)
	series := r + float64(square*(float64(r*(1./6))+0.5+float64(square*(1./24))))
	return power + float64(power*series)
}
