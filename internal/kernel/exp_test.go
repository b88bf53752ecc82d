package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func TestFunctionsAreAccurate(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for name, f := range map[string]struct {
			got                       func(dst, x []float32)
			want                      func(float64) float64
			reach, relative, absolute float64
			ends                      [2]float32 // at −Inf and +Inf
		}{
			"Exp":  {Exp, math.Exp, 87, 5e-7, 0, [2]float32{0, inf}},
			"SiLU": {silu, func(x float64) float64 { return x / (1 + math.Exp(-x)) }, 50, 5e-7, 3e-12, [2]float32{-2.8072872e-12, inf}},
			"Tanh": {Tanh, math.Tanh, 12, 0, 2e-7, [2]float32{-1, 1}},
		} {
			x := make([]float32, 50001)
			for i := range x {
				x[i] = float32(f.reach * (float64(i)/25000 - 1))
			}
			y := append(slices.Clone(x), -inf, inf, nan)
			f.got(y, y)
			for i, v := range x {
				if want := f.want(float64(v)); !(math.Abs(float64(y[i])-want) <= f.absolute+f.relative*math.Abs(want)) {
					t.Errorf("%s(%v) = %v, want %v", name, v, y[i], want)
					break
				}
			}
			if ends := y[len(x):]; [2]float32(ends) != f.ends || !math.IsNaN(float64(ends[2])) {
				t.Errorf("%s of −Inf, +Inf and NaN is %v", name, ends)
			}
		}
	})
}

func TestLogAndInverseRoot(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		x, logs, roots := make([]float32, 5001), make([]float32, 5001), make([]float32, 5001)
		for i := range x {
			x[i] = float32(math.Exp(80 * math.Pow(float64(i)/2500-1, 3)))
		}
		Log(logs, x)
		InverseRoot(roots, x)
		for i, v := range x {
			want := math.Log(float64(v))
			if !(math.Abs(float64(logs[i])-want) <= 5e-7*math.Abs(want) && math.Abs(float64(roots[i])*math.Sqrt(float64(v))-1) < 2e-7) {
				t.Fatalf("at %v: Log is %v and InverseRoot %v", v, logs[i], roots[i])
			}
		}
	})
}

func TestSoftmax(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		m := newArena(1).matrix(70, 37)
		logits := wide(m)
		Softmax(m)
		for i := range m.Rows {
			row := logits.RawRowView(i)
			for j, v := range row {
				if want := math.Exp(v - floats.LogSumExp(row)); !(math.Abs(float64(m.Row(i)[j])/want-1) < 2e-6) {
					t.Fatalf("element %d, %d is %v, want %v", i, j, m.Row(i)[j], want)
				}
			}
		}
		edges := []float32{1e30, -1e30, -inf, 5, -36, 5, nan, 1, 2, 1, nan, 2, 1, 2, inf}
		Softmax(Dense(edges, 5, 3))
		if !slices.Equal(edges[:6], []float32{1, 0, 0, 0.5, 0, 0.5}) || slices.ContainsFunc(edges[6:], func(v float32) bool { return v >= 0 }) {
			t.Errorf("extreme logits give %v", edges)
		}
	})
}
