package table

import (
	"math"
	"slices"
)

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

// A growing vector takes cells one by one. It keeps them as integers for as long
// as that loses nothing, and learns how many decimal places they need.
type growing struct {
	vector
	decimals int
}

func newGrowing() growing { return growing{vector: vector{divisor: 1}} }

// reserve makes room for a number of cells in all.
func (g *growing) reserve(n int) {
	if g.divisor == 0 {
		g.floats = append(make([]float64, 0, n), g.floats...)
	} else {
		g.ints = append(make([]int32, 0, n), g.ints...)
	}
}

func (g *growing) addBlank() {
	if g.divisor == 0 {
		g.floats = append(g.floats, math.NaN())
	} else {
		g.ints = append(g.ints, blankInt)
	}
}

func (g *growing) add(v float64) {
	for g.decimals != AllDecimals {
		scale := powersOfTen[g.decimals]
		scaled := math.RoundToEven(v * scale)
		if scaled/scale != v {
			g.addPlace(math.Abs(scaled) >= 1e14)
			continue
		}
		if g.divisor != 0 && math.Abs(scaled) <= math.MaxInt32 {
			g.ints = append(g.ints, int32(scaled))
			return
		}
		break
	}
	g.widen()
	g.floats = append(g.floats, v)
}

// addPlace moves to one more decimal place, or gives up on counting them.
func (g *growing) addPlace(giveUp bool) {
	if g.decimals++; giveUp || g.decimals > maxDecimals {
		g.decimals = AllDecimals
		return
	}
	tooLarge := func(n int32) bool { return n != blankInt && max(n, -n) > math.MaxInt32/10 }
	if g.divisor == 0 || slices.ContainsFunc(g.ints, tooLarge) {
		g.widen()
		return
	}
	for i, n := range g.ints {
		if n != blankInt {
			g.ints[i] = 10 * n
		}
	}
	g.divisor *= 10
}

// widen moves from integers to floats.
func (g *growing) widen() {
	if g.divisor == 0 {
		return
	}
	floats := make([]float64, len(g.ints), cap(g.ints))
	for i := range floats {
		floats[i] = g.at(i)
	}
	g.vector = vector{floats: floats}
}
