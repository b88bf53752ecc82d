package transport

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/property"
)

// Clusters that are tight and far from the origin leave float32 no digit to tell their points apart.
func TestSearchFindsTheCheapestPointsAtAnyScale(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		dim, random := rapid.IntRange(1, 70).Draw(t, "dim"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		scale := rapid.SampledFrom([]float64{1e-40, 1e-21, 1, 1, 1e13, 1e15, 1e40}).Draw(t, "scale")
		width := scale * rapid.SampledFrom([]float64{1, 1e-2, 1e-3, 1e-6}).Draw(t, "width")
		draw := func(n int) *cloud {
			rows := make([]float64, n*dim)
			for k := range rows {
				rows[k] = scale*float64(k/dim%3) + width*random.NormFloat64()
			}
			c, _ := newCloud(rows, dim, 1, Squared)
			return c
		}
		from, to := draw(20), draw(90)
		toll := make([]float64, to.len())
		for j := range toll {
			toll[j] = width * width * random.NormFloat64()
		}
		for i, found := range search(from, to, toll, 4) {
			prices := slices.Clone(toll)
			for j := range prices {
				for k, y := range to.at(j) {
					prices[j] += portable.Square(y - from.at(i)[k])
				}
			}
			for place, want := range slices.Sorted(slices.Values(prices))[:4] {
				if m := found[place]; math.Abs(m.price-want) > 1e-12*math.Abs(want) || m.price != prices[m.point] {
					t.Fatalf("point %d: match %d is %v, not at %v", i, place, m, want)
				}
			}
		}
	})
}
