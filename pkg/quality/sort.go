package quality

import (
	"math"
	"slices"
)

// sortNumbers sorts numbers that are not NaN. Long columns take a radix sort,
// as a comparison sort of them would be most of the work.
func sortNumbers(x []float64) {
	const bits, passes = 11, 6
	if len(x) < 1<<bits {
		slices.Sort(x)
		return
	}
	// Flipping the sign bit, and all the bits of a negative number, puts the
	// bits in the order of the values.
	digit := func(v float64, pass int) uint64 {
		b := math.Float64bits(v)
		return (b ^ (uint64(int64(b)>>63) | 1<<63)) >> (bits * pass) % (1 << bits)
	}
	from, to := x, make([]float64, len(x))
	for pass := range passes { // an even number, so the last ends in x
		var places [1 << bits]int
		for _, v := range from {
			places[digit(v, pass)]++
		}
		for d, at := 0, 0; d < len(places); d++ {
			places[d], at = at, at+places[d]
		}
		for _, v := range from {
			d := digit(v, pass)
			to[places[d]] = v
			places[d]++
		}
		from, to = to, from
	}
}
