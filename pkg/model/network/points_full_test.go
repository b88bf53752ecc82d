//go:build full

package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFullPointsWithTheDefaults(t *testing.T) {
	measure := func(what string, got, want, tolerance float64) {
		t.Logf("%s: %.4f", what, got)
		near(t, what, got, want, tolerance)
	}
	measure("off the circle by 0.02", offCircle(sample(train(circleWith(1000), Options{}), 20000), 0.02), 0, 0.01)

	rows := sample(train(makePoints(10000, func(_ int, r *rand.Rand) []float64 {
		column := r.IntN(4)
		return []float64{float64(column) + r.Float64(), float64(2*r.IntN(2)+column%2) + r.Float64()}
	}), Options{}), 20000)
	measure("off the black squares", share(rows, func(i int) bool {
		x, y := math.Floor(rows.At(i, 0)), math.Floor(rows.At(i, 1))
		return min(x, y) < 0 || max(x, y) > 3 || int(x+y)%2 == 1
	}), 0, 0.01)

	sizes := sample(train(cauchy(10000), Options{}), 20000).AppendRows(nil)
	for k, v := range sizes {
		sizes[k] = math.Abs(v)
	}
	slices.Sort(sizes)
	measure("the median size of Cauchy's law", sizes[len(sizes)/2], 1, 0.06)
}
