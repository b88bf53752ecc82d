//go:build !race

// The race detector empties pools at random.

package kernel

import "testing"

func TestNothingAllocates(t *testing.T) {
	x, y := NewMatrix(20, 20), NewMatrix(20, 20)
	w, integers := Pack(x), PackInt16(x)
	// The count is rounded down, which forgives a pool that the race detector empties now and then.
	for i, call := range []func(){
		func() {
			Product(y, x, w, Fused{Bias: x.Row(0), SiLU: true, Residual: x})
			w.SetTransposed(x)
			AddRows(y.Row(0), x)
			Normal(x.Data, 20, Key{}, 1)
			Combine(y.Data, Term{1, x.Data}, Term{2, y.Data})
			Adam{Step: 1}.Update(y.Data, y.Data, y.Data, y.Data, x.Data)
		},
		func() { AddGradient(y, x, x) },
		func() { Softmax(y) },
		func() { Product(y, x, integers, Fused{}) },
	} {
		if n := testing.AllocsPerRun(100, call); n > 0 {
			t.Errorf("call %d allocates %v times", i, n)
		}
	}
}
