package kernel

import (
	"math"
	"testing"
)

func TestCombineInPlace(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		a := newArena(1)
		for count := 1; count <= maxTerms; count++ {
			terms, want := make([]Term, count), make([]float64, 101)
			for k := range terms {
				terms[k] = Term{a.slice(1)[0], a.slice(len(want))}
				for i, v := range terms[k].X {
					want[i] += float64(terms[k].A) * float64(v)
				}
			}
			dst := terms[count-1].X
			Combine(dst, terms...)
			for i, v := range dst {
				if !(math.Abs(float64(v)-want[i]) < 1e-5) {
					t.Fatalf("element %d of %d terms is %v, want %v", i, count, v, want[i])
				}
			}
		}
	})
}

func TestFirstNonFinite(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		x := make([]float32, 101)
		for i := range x {
			x[i] = []float32{nan, inf, -inf}[i%3]
			if FirstNonFinite(x) != i || FirstNonFinite(x[:i]) != -1 {
				t.Fatalf("%v at %d is found at %d, and at %d when cut off", x[i], i, FirstNonFinite(x), FirstNonFinite(x[:i]))
			}
			x[i] = -math.MaxFloat32
		}
	})
}

func TestAdamFollowsThePaper(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		const n = 21
		a, state := newArena(1), NewMatrix(4, n)
		var w, average, m, v [n]float64
		update := Adam{Rate: 0.01, Beta1: 0.9, Beta2: 0.99, Epsilon: 0.1, Decay: 0.5, GradientScale: 0.25, Averaging: 0.1}
		step := func(g []float32) {
			update.Step++
			update.Update(state.Row(0), state.Row(1), state.Row(2), state.Row(3), g)
		}
		for range 50 {
			gradient := a.slice(n)
			step(gradient)
			for i := range n {
				g, k := 0.25*float64(gradient[i]), float64(update.Step)
				m[i], v[i] = 0.9*m[i]+0.1*g, 0.99*v[i]+0.01*g*g
				w[i] -= 0.01 * (0.5*w[i] + m[i]/(1-math.Pow(0.9, k))/(math.Sqrt(v[i]/(1-math.Pow(0.99, k)))+0.1))
				average[i] = 0.9*average[i] + 0.1*w[i]
				if !(math.Abs(float64(state.Row(0)[i])-w[i])+math.Abs(float64(state.Row(1)[i])-average[i]) < 1e-6) {
					t.Fatalf("step %v gives %v and %v, want %v and %v", k, state.Row(0)[i], state.Row(1)[i], w[i], average[i])
				}
			}
		}
		update.Beta1, update.Beta2 = 0.1, 0.1
		for range 50 {
			step(make([]float32, n))
		}
		if m, v := state.Row(2)[0], state.Row(3)[0]; m != 0 || v != momentFloor {
			t.Errorf("without a gradient the moments decay to %v and %v", m, v)
		}
	})
}
