package table

import "math"

// blankInt is a blank among 32-bit cells. As a level's index, it is −1 on the wire.
const blankInt = math.MinInt32

// A vector holds the cells of one column: as floats or, at half the size, as
// integers to be divided by a power of ten.
type vector struct {
	floats  []float64
	ints    []int32
	divisor float64 // 0 where floats are in use
}

func (v *vector) at(i int) float64 {
	switch {
	case v.divisor == 0:
		return v.floats[i]
	case v.ints[i] == blankInt:
		return math.NaN()
	}
	return float64(v.ints[i]) / v.divisor
}

func (v *vector) slice(i, j int) vector {
	if v.divisor == 0 {
		return vector{floats: v.floats[i:j]}
	}
	return vector{ints: v.ints[i:j], divisor: v.divisor}
}
