package lists

import (
	"cmp"
	"math"
	"slices"
)

// SortBy sorts items by a number that is not NaN, and keeps the order of equal ones. Long lists take a
// radix sort, as a comparison sort of a table's columns would be most of the work on it.
func SortBy[T any](items []T, number func(T) float64) {
	const bits, passes = 11, 6
	if len(items) < 1<<bits {
		slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(number(a), number(b)) })
		return
	}
	type keyed struct {
		key  uint64
		item T
	}
	from, to := make([]keyed, len(items)), make([]keyed, len(items))
	var varying uint64
	for i, item := range items {
		// Flipping the sign bit, and all the bits of a negative number, puts the bits in the order of the values.
		b := math.Float64bits(number(item) + 0) // adding 0 turns −0 into 0
		from[i] = keyed{b ^ (uint64(int64(b)>>63) | 1<<63), item}
		varying |= from[i].key ^ from[0].key
	}
	for pass := range passes {
		digit := func(key uint64) uint64 { return key >> (bits * pass) % (1 << bits) }
		if digit(varying) == 0 {
			continue
		}
		var places [1 << bits]int
		for i := range from {
			places[digit(from[i].key)]++
		}
		for d, at := 0, 0; d < len(places); d++ {
			places[d], at = at, at+places[d]
		}
		for _, v := range from {
			to[places[digit(v.key)]] = v
			places[digit(v.key)]++
		}
		from, to = to, from
	}
	for i := range items {
		items[i] = from[i].item
	}
}
