package solver

import (
	"fmt"
	"slices"
)

// scheduleAxis is the index into a model's training schedule, continued between
// and beyond its entries. Training spent equal effort on each of them.
func scheduleAxis(schedule []float64, unit float64) axis {
	knots := scaled(schedule, unit)
	index := make([]float64, len(knots))
	for i := range index {
		index[i] = float64(i)
	}
	return tabulated(knots, index)
}

// tabulated returns the axis that joins rising levels to rising positions by lines.
func tabulated(sigmas, positions []float64) axis {
	return axis{
		func(sigma float64) float64 { return interpolate(sigmas, positions, sigma) },
		func(u float64) float64 { return interpolate(positions, sigmas, u) },
	}
}

// interpolate evaluates at x the broken line through two or more points.
func interpolate(xs, ys []float64, x float64) float64 {
	i, _ := slices.BinarySearch(xs, x)
	i = min(max(i, 1), len(xs)-1)
	return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
}

// snap moves all levels but the last onto distinct entries of a schedule, each
// as near as the others allow. With keepFirst the first stays too.
func snap(sigmas, schedule []float64, keepFirst bool) error {
	last := len(sigmas) - 1
	free := slices.DeleteFunc(slices.Compact(slices.Clone(schedule)), func(sigma float64) bool {
		return sigma <= sigmas[last] || keepFirst && sigma >= sigmas[0]
	})
	moved := sigmas[:last]
	if keepFirst {
		moved = moved[1:]
	}
	if len(moved) > len(free) {
		return fmt.Errorf("the model's schedule has levels for at most %d steps here, not %d", last-len(moved)+len(free), last)
	}
	for i, sigma := range moved {
		j, _ := slices.BinarySearch(free, sigma)
		if j == len(free) || j > 0 && sigma-free[j-1] < free[j]-sigma {
			j--
		}
		j = max(j, len(moved)-1-i)
		moved[i], free = free[j], free[:j]
	}
	return nil
}
