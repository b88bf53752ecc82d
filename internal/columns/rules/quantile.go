package rules

import (
	"math"
	"slices"
)

// sortedValues returns the cells that are not blank, in order.
func sortedValues(cells []float64) []float64 {
	values := slices.DeleteFunc(slices.Clone(cells), isBlank)
	slices.Sort(values)
	return values
}

// quantile returns a quantile of sorted values, or NaN if there are none.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[placeOf(p, len(sorted))]
}

func placeOf(p float64, values int) int { return min(int(p*float64(values)), values-1) }

func median(cells []float64) float64 { return selectQuantile(cells, 0.5) }

// selectQuantile is the quantile of sortedValues, by Hoare's selection.
func selectQuantile(cells []float64, p float64) float64 {
	x := slices.DeleteFunc(slices.Clone(cells), isBlank)
	k := placeOf(p, len(x))
	for lo, hi := 0, len(x)-1; lo < hi; {
		pivot, i, j := x[k], lo, hi
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j], i, j = x[j], x[i], i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
	return quantile(x, p)
}
