package efron

import (
	"math"
	"slices"
)

// placeKnots returns size knots, as positions among the bins, or nil if there is
// no room for them. They are at the quantiles of the root of the counts: quantiles
// of the counts themselves would starve the tails, where selection happens.
func placeKnots(counts []float64, size int) []float64 {
	const leastSpacing = 1.5
	total := 0.0
	for _, c := range counts {
		total += math.Sqrt(c)
	}
	knots, passed, last := make([]float64, 0, size), 0.0, 0
	for i, c := range counts {
		if c == 0 {
			continue
		}
		if len(knots) == 0 {
			knots = append(knots, float64(i))
		}
		for len(knots) < size-1 {
			within := (total*float64(len(knots))/float64(size-1) - passed) / math.Sqrt(c)
			if within > 1 {
				break
			}
			knots = append(knots, float64(i)-0.5+within)
		}
		passed, last = passed+math.Sqrt(c), i
	}
	if size > 1 {
		knots = append(knots, float64(last))
	}
	for k := 1; k < len(knots); k++ {
		if knots[k]-knots[k-1] < leastSpacing {
			return nil
		}
	}
	return knots
}

// splineBasis returns a row for each bin, whose element k is the spline that is 1
// at knot k and 0 at the others.
func splineBasis(knots []float64, bins int) [][]float64 {
	basis := slices.Collect(slices.Chunk(make([]float64, bins*len(knots)), len(knots)))
	for k := range knots {
		y := make([]float64, len(knots))
		y[k] = 1
		at := spline(knots, y)
		for i, row := range basis {
			row[k] = at(float64(i))
		}
	}
	return basis
}

// spline returns the cubic spline through the points (t, y) whose two outer pieces
// are parabolas. A natural spline's straight ends cannot follow a normal tail, and
// their misfit would ring through the second derivative.
func spline(t, y []float64) func(float64) float64 {
	n := len(t)
	if n == 1 {
		return func(float64) float64 { return y[0] }
	}
	// Solve the tridiagonal system for m, a sixth of the second derivative at each knot.
	m, upper := make([]float64, n), make([]float64, n)
	upper[0] = -1
	for j := 1; j < n-1; j++ {
		left, right := t[j]-t[j-1], t[j+1]-t[j]
		pivot := math.FMA(-left, upper[j-1], 2*(left+right))
		upper[j] = right / pivot
		m[j] = math.FMA(-left, m[j-1], (y[j+1]-y[j])/right-(y[j]-y[j-1])/left) / pivot
	}
	if n > 2 {
		m[n-1] = m[n-2] / (1 + upper[n-2])
	}
	for j := n - 2; j >= 0; j-- {
		m[j] = math.FMA(-upper[j], m[j+1], m[j])
	}
	return func(x float64) float64 {
		j, _ := slices.BinarySearch(t[1:n-1], x)
		h := t[j+1] - t[j]
		// side is what one end of the interval adds, at a weight of u.
		side := func(end int, u float64) float64 {
			return math.FMA(u, y[end], h*h*math.FMA(u*u, u, -u)*m[end])
		}
		return side(j, (t[j+1]-x)/h) + side(j+1, (x-t[j])/h)
	}
}
