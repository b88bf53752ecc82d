//go:build full

package density

import (
	"flag"
	"fmt"
	"testing"
)

var firstSeed, seeds = flag.Uint64("seed", 1, "the first seed"), flag.Uint64("seeds", 1, "how many to try")

func TestFullLaws(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		for _, l := range []law{
			forty(seed), twoModes("two modes", 64, 0.9), rings(), funnel(10, 0), wells(), manyWell(), phiFour(), schools(),
			banana(), ridge("ridge", []float64{-60, 0.0175}, []float64{30, 0.0075}, -0.99999), student("Cauchy", 3, 1), student("Student", 20, 4),
			counties(20, 0.3), simplex(3), unequal(10), turned(funnel(5, 2)), turned(wells()), funnel(10, 9).blind(), twoModes("two modes", 16, 0.9).blind(),
		} {
			t.Run(fmt.Sprint(l.name, " ", seed), func(t *testing.T) { holds(t, l, seed, 20000) })
		}
	}
}
