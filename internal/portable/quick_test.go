package portable

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestQuickFunctionsKeepTheirBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		x := (2*random.Float64() - 1) * []float64{1e-6, 1, 30, 707}[i%4]
		power := math.Exp(x)
		if got := QuickExp(x); math.Abs(got/power-1) > 1e-15*(1+math.Abs(x)) {
			t.Fatalf("QuickExp(%v) = %v, want %v", x, got, power)
		}
		if got, want := QuickLog(power), math.Log(power); math.Abs(got-want) > 1e-14*(1+math.Abs(want)) {
			t.Fatalf("QuickLog(%v) = %v, want %v", power, got, want)
		}
	}
}

func TestQuickFunctionsAtTheirEdges(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for k, c := range [][2]float64{
		{QuickExp(0), 1}, {QuickExp(-709), 0}, {QuickExp(-inf), 0}, {QuickExp(710), inf}, {QuickExp(inf), inf}, {QuickExp(nan), nan},
		{QuickLog(0), -inf}, {QuickLog(-1), nan}, {QuickLog(inf), inf}, {QuickLog(nan), nan}, {QuickLog(5e-324), Log(5e-324)},
	} {
		if c[0] != c[1] && (!math.IsNaN(c[0]) || !math.IsNaN(c[1])) {
			t.Errorf("case %d: got %v, want %v", k, c[0], c[1])
		}
	}
}
