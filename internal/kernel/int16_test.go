package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

// expectInt16 holds each element to what half a step in every factor can add up to.
func expectInt16(t rapid.TB, x, w Matrix) {
	y, wideX, wideW := NewMatrix(x.Rows, w.Cols), wide(x), wide(w)
	Product(y, x, PackInt16(w), Fused{})
	var want mat.Dense
	want.Mul(wideX, wideW)
	for i := range y.Rows {
		for j, got := range y.Row(i) {
			limit := mat.Norm(wideX.RowView(i), 2) * mat.Norm(wideW.ColView(j), 2) * (math.Sqrt(float64(w.Rows))/rowNorm + 1e-6)
			if !(math.Abs(float64(got)-want.At(i, j)) <= limit) {
				t.Fatalf("element (%d, %d) is %g, want %g ± %g", i, j, got, want.At(i, j), limit)
			}
		}
	}
}

func TestInt16MatchesGonum(t *testing.T) {
	onEveryPath(t, property.Test(func(t *rapid.T) {
		a, rows, depth, cols := shape(t)
		x, w := a.matrix(rows, depth), a.matrix(depth, cols)
		for _, m := range []Matrix{x, w} {
			for i := range m.Rows {
				Combine(m.Row(i), Term{float32(math.Pow10(a.IntN(17) - 8)), m.Row(i)})
			}
		}
		expectInt16(t, x, w)
	}))
}

// A sum is largest where a row and a column are parallel, and every entry rounds up.
func TestInt16SumsCannotOverflow(t *testing.T) {
	if slack := math.Sqrt(maxInt16Depth)/2 + 2; (rowNorm+slack)*(rowNorm+slack) > math.MaxInt32 || rowNorm+slack > math.MaxInt16 {
		t.Error("the norms leave no room for rounding")
	}
	onEveryPath(t, func(t *testing.T) {
		for _, depth := range []int{1, 2, 3, 4, 5, 255, 16300, 16365, maxInt16Depth} {
			x := Dense(slices.Concat(slices.Repeat([]float32{3}, depth), slices.Repeat([]float32{-1e18 / 128}, depth)), 2, depth)
			expectInt16(t, x, Dense(slices.Repeat([]float32{1, -1, 7, -1e-9, 0}, depth), depth, 5))
		}
	})
}

func TestInt16KeepsRowsApart(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		x, y, alone, w := normalMatrix(5, 33), NewMatrix(5, 9), NewMatrix(1, 9), PackInt16(normalMatrix(33, 9))
		x.Row(0)[32], x.Row(1)[16], x.Row(2)[0] = float32(math.NaN()), float32(math.Inf(-1)), 1e20
		clear(x.Row(3))
		Product(y, x, w, Fused{})
		Product(alone, x.Slice(4, 5), w, Fused{})
		if slices.ContainsFunc(y.Data[:3*9], func(v float32) bool { return !math.IsNaN(float64(v)) }) ||
			!slices.Equal(y.Row(3), make([]float32, 9)) || !slices.Equal(y.Row(4), alone.Data) {
			t.Errorf("want three rows of NaN, one of zeros and %v, not %v", alone.Data, y.Data)
		}
	})
}
