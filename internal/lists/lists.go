// Package lists has what package slices lacks: lists of places, selection, and the order of cells that may be blank.
package lists

import (
	"cmp"
	"math"
	"slices"
)

// UpTo returns the numbers from 0 to n−1.
func UpTo[T int | int32](n int) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = T(i)
	}
	return all
}

// Order returns the numbers from 0 to n−1, sorted by compare. Those that tie stay in their order.
func Order(n int, compare func(i, k int) int) []int {
	order := UpTo[int](n)
	slices.SortStableFunc(order, compare)
	return order
}

// Nth returns the value that sorting would put at k, by Hoare's selection. It reorders the values.
func Nth[T cmp.Ordered](values []T, k int) T {
	for len(values) > 1 {
		pivot, i, j := values[len(values)/2], 0, len(values)-1
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j], i, j = values[j], values[i], i+1, j-1
			}
		}
		switch {
		case k <= j:
			values = values[:j+1]
		case k >= i:
			values, k = values[i:], k-i
		default:
			return values[k]
		}
	}
	return values[0]
}

// Filled returns a copy of the cells that are not NaN.
func Filled(cells []float64) []float64 { return slices.DeleteFunc(slices.Clone(cells), math.IsNaN) }

// SortedFilled returns the cells that are not NaN, rising.
func SortedFilled(cells []float64) []float64 {
	filled := Filled(cells)
	slices.Sort(filled)
	return filled
}

// Increasing reports whether each value is above the one before.
func Increasing(values []float64) bool {
	for k := 1; k < len(values); k++ {
		if values[k-1] >= values[k] {
			return false
		}
	}
	return true
}

// Evenly returns a function of at most so many values, taken at even steps.
func Evenly[T, U any](values []T, most int, f func(T) U) []U {
	some := make([]U, min(most, len(values)))
	for k := range some {
		some[k] = f(values[k*len(values)/len(some)])
	}
	return some
}
