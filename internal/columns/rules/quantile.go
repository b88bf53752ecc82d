package rules

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/lists"
)

// quantile returns a quantile of sorted values, or NaN if there are none.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[placeOf(p, len(sorted))]
}

func placeOf(p float64, values int) int { return min(int(p*float64(values)), values-1) }

func median(cells []float64) float64 { return selectQuantile(cells, 0.5) }

// selectQuantile returns a quantile of the cells that are not blank, without sorting them.
func selectQuantile(cells []float64, p float64) float64 {
	filled := lists.Filled(cells)
	if len(filled) == 0 {
		return math.NaN()
	}
	return lists.Nth(filled, placeOf(p, len(filled)))
}
