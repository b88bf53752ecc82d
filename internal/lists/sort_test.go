package lists

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortByIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, draw := range []func() float64{random.NormFloat64, func() float64 { return math.Round(random.NormFloat64()) }, func() float64 { return 7 }} {
		for _, n := range []int{0, 100, 5000} {
			values := make([]float64, n)
			for i := range values {
				values[i] = draw()
			}
			got, want := UpTo[int](n), UpTo[int](n)
			SortBy(got, func(i int) float64 { return values[i] })
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
			if !slices.Equal(got, want) {
				t.Errorf("%d values are out of order", n)
			}
		}
	}
}
