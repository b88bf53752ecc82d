package marginal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnIndexFindsWhatABinarySearchDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	laws := []func() float64{
		random.NormFloat64,
		func() float64 { return math.Exp(30 * random.NormFloat64()) },
		func() float64 { return -math.Exp(3 * random.NormFloat64()) },
		func() float64 { return float64(random.IntN(3)) },
		func() float64 { return 1e15 + float64(random.IntN(50))/8 },
		func() float64 { return (2*random.Float64() - 1) * math.MaxFloat64 },
		func() float64 { return []float64{0, math.Copysign(0, -1), 5e-324, -5e-324}[random.IntN(4)] },
	}
	for trial := range 700 {
		law, values := laws[trial%len(laws)], make([]float64, 1+random.IntN(1+trial/3))
		for k := range values {
			values[k] = law()
		}
		slices.Sort(values)
		x := newIndex(values)
		for _, near := range append([]float64{law(), math.Inf(1), math.Inf(-1), math.NaN()}, values...) {
			for _, v := range []float64{near, math.Nextafter(near, math.Inf(1)), math.Nextafter(near, math.Inf(-1))} {
				if want, _ := slices.BinarySearch(values, v); x.search(v) != want {
					t.Fatalf("%v is at %d of %v, not at %d", v, want, values, x.search(v))
				}
			}
		}
	}
}
