package scalar

import (
	"math"
	"slices"
)

// BlankInt is a blank among 32-bit cells. As a level's index, it is −1 on the wire.
const BlankInt = math.MinInt32

// NoClass is the class of an identifier's cell that names nobody.
const NoClass = -1

// A Vector holds the cells of one column: as floats or, at half the size, as
// integers to be divided by a power of ten.
type Vector struct {
	Floats  []float64
	Ints    []int32
	Divisor float64 // 0 where floats are in use

	Classes []int64 // of an identifier that was read: equal where its cells were
}

// At returns cell i.
func (v *Vector) At(i int) float64 {
	switch {
	case v.Divisor == 0:
		return v.Floats[i]
	case v.Ints[i] == BlankInt:
		return math.NaN()
	}
	return float64(v.Ints[i]) / v.Divisor
}

// Slice returns cells i to j−1, sharing their memory.
func (v *Vector) Slice(i, j int) Vector {
	if v.Divisor == 0 {
		return Vector{Floats: v.Floats[i:j]}
	}
	part := Vector{Ints: v.Ints[i:j], Divisor: v.Divisor}
	if v.Classes != nil {
		part.Classes = v.Classes[i:j]
	}
	return part
}

// A Growing vector takes cells one by one. It keeps them as integers for as long
// as that loses nothing, and learns how many decimal places they need.
type Growing struct {
	Vector
	Decimals int
}

// NewGrowing returns a vector of no cells yet.
func NewGrowing() Growing { return Growing{Vector: Vector{Divisor: 1}} }

// Reserve makes room for a number of cells in all.
func (g *Growing) Reserve(n int) {
	if g.Divisor == 0 {
		g.Floats = append(make([]float64, 0, n), g.Floats...)
	} else {
		g.Ints = append(make([]int32, 0, n), g.Ints...)
	}
}

// AddBlank appends a blank.
func (g *Growing) AddBlank() {
	if g.Divisor == 0 {
		g.Floats = append(g.Floats, math.NaN())
	} else {
		g.Ints = append(g.Ints, BlankInt)
	}
}

// Add appends a number.
func (g *Growing) Add(v float64) {
	for g.Decimals != AllDecimals {
		scale := PowersOfTen[g.Decimals]
		scaled := math.RoundToEven(v * scale)
		if scaled/scale != v {
			g.addPlace(math.Abs(scaled) >= 1e14)
			continue
		}
		if g.Divisor != 0 && math.Abs(scaled) <= math.MaxInt32 {
			g.Ints = append(g.Ints, int32(scaled))
			return
		}
		break
	}
	g.widen()
	g.Floats = append(g.Floats, v)
}

// addPlace moves to one more decimal place, or gives up on counting them.
func (g *Growing) addPlace(giveUp bool) {
	if g.Decimals++; giveUp || g.Decimals > MaxDecimals {
		g.Decimals = AllDecimals
		return
	}
	tooLarge := func(n int32) bool { return n != BlankInt && max(n, -n) > math.MaxInt32/10 }
	if g.Divisor == 0 || slices.ContainsFunc(g.Ints, tooLarge) {
		g.widen()
		return
	}
	for i, n := range g.Ints {
		if n != BlankInt {
			g.Ints[i] = 10 * n
		}
	}
	g.Divisor *= 10
}

// widen moves from integers to floats.
func (g *Growing) widen() {
	if g.Divisor == 0 {
		return
	}
	floats := make([]float64, len(g.Ints), cap(g.Ints))
	for i := range floats {
		floats[i] = g.At(i)
	}
	g.Vector = Vector{Floats: floats}
}
