package marginal

import (
	"math"
	"math/bits"
)

// An index finds a place among sorted values in a step or two. It cuts their range into
// buckets that widen with the distance from the least, as the gaps of a skewed column do.
type index struct {
	values []float64
	origin float64 // a little under the least value
	least  uint64  // the bits of its distance from there
	shift  uint
	starts []int32 // the values before each bucket, and then all of them
}

// newIndex takes values that never fall, and at least one.
func newIndex(values []float64) index {
	first, last := values[0], values[len(values)-1]
	x := index{values: values, origin: first - float64((values[len(values)/2]-first)/2)}
	x.least = math.Float64bits(math.Abs(first - x.origin))
	span := math.Float64bits(math.Abs(last-x.origin)) - x.least
	x.shift = uint(min(bits.Len64(span/uint64(4*len(values))), 63))
	x.starts = make([]int32, span>>x.shift+2)
	for _, v := range values {
		x.starts[x.bucket(v)+1]++
	}
	for k := range x.starts[1:] {
		x.starts[k+1] += x.starts[k]
	}
	return x
}

// bucket never falls as v rises, because the bits of a positive number do not.
func (x *index) bucket(v float64) uint64 {
	return (math.Float64bits(v-x.origin)&math.MaxInt64 - x.least) >> (x.shift & 63)
}

// search returns the number of values that are below v.
func (x *index) search(v float64) int {
	switch {
	case !(v > x.values[0]):
		return 0
	case v > x.values[len(x.values)-1]:
		return len(x.values)
	}
	bucket := x.bucket(v)
	first, end := int(x.starts[bucket]), int(x.starts[bucket+1])
	if end-first > 1 {
		return first + search(x.values[first:end], v)
	}
	return first + oneIf(x.values[first] < v)
}

// search returns the number of sorted values that are below v. It has no branch that hangs on them.
func search(values []float64, v float64) int {
	first, n := 0, len(values)
	if n == 0 {
		return 0
	}
	for ; n > 1; n -= n / 2 {
		first += n / 2 & -oneIf(values[first+n/2-1] < v)
	}
	return first + oneIf(values[first] < v)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
