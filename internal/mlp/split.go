package mlp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Split holds about heldOut rows out, at random. Rows with one key stay together, unless
// there are many of them.
func Split(keys []uint64, heldOut, many int, random *rand.Rand) (training, validation []int32) {
	n := len(keys)
	type keyed struct {
		key uint64
		row int32
	}
	byKey := func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.row, b.row)) }
	rows := make([]keyed, n)
	for i := range rows {
		rows[i] = keyed{keys[i], int32(i)}
	}
	slices.SortFunc(rows, byKey)
	for rest := rows; len(rest) > 0; {
		copies := 1
		for copies < len(rest) && rest[copies].key == rest[0].key {
			copies++
		}
		key := random.Uint64()
		for i := range copies {
			rest[i].key = key
			if copies >= many {
				key = random.Uint64()
			}
		}
		rest = rest[copies:]
	}
	slices.SortFunc(rows, byKey)
	order := make([]int32, n)
	for i, r := range rows {
		order[i] = r.row
	}
	for heldOut < n-1 && rows[heldOut].key == rows[heldOut-1].key {
		heldOut++
	}
	return order[heldOut:], order[:heldOut]
}

// Hash returns a key that is equal for equal rows. It is Fowler, Noll and Vo's, a value at a time.
func Hash[T float32 | float64](values []T) uint64 {
	h := uint64(14695981039346656037)
	for _, v := range values {
		bits := uint64(math.Float32bits(float32(v)))
		if rest := float32(float64(v) - float64(float32(v))); math.Abs(float64(rest)) > 0 {
			bits |= uint64(math.Float32bits(rest)) << 32
		}
		if math.IsNaN(float64(v)) { // whose bits differ between processors
			bits = 1
		}
		h = (h ^ bits) * 1099511628211
	}
	return h
}
