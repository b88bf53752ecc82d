package kernel

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

func wide(m Matrix) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(m.Row(i)[j]) }, d)
	return d
}

func expect(t *rapid.T, name string, got Matrix, want mat.Matrix) {
	if !mat.EqualApprox(wide(got), want, 2e-3) {
		t.Fatalf("%s is\n%.4f\nwant\n%.4f", name, mat.Formatted(wide(got), mat.Excerpt(3)), mat.Formatted(want, mat.Excerpt(3)))
	}
}

// shape draws three sizes, one of which may pass the limits of a block.
func shape(t *rapid.T) (a *arena, rows, depth, cols int) {
	sizes := rapid.SliceOfN(rapid.IntRange(1, 20), 3, 3).Draw(t, "sizes")
	sizes[rapid.IntRange(0, 2).Draw(t, "long side")] += rapid.SampledFrom([]int{0, 50, 90, 250, 1020}).Draw(t, "extra")
	return newArena(rapid.Uint64().Draw(t, "seed")), sizes[0], sizes[1], sizes[2]
}

func TestProductsMatchGonum(t *testing.T) {
	onEveryPath(t, property.Test(func(t *rapid.T) {
		a, rows, depth, cols := shape(t)
		x, w, y := a.matrix(rows, depth), a.matrix(depth, cols), a.matrix(rows, cols)
		var z, want mat.Dense
		z.Mul(wide(x), wide(w))
		Multiply(y, x, w)
		expect(t, "Multiply", y, &z)

		f := Fused{Bias: a.slice(cols), SiLU: true, Slope: a.matrix(rows, cols), Residual: a.matrix(rows, cols), Times: a.matrix(rows, cols)}
		Product(y, x, Pack(w), f)
		silu := func(v float64) float64 { return v / (1 + math.Exp(-v)) }
		z.Apply(func(_, j int, v float64) float64 { return v + float64(f.Bias[j]) }, &z)
		want.Apply(func(_, _ int, v float64) float64 { return (silu(v+1e-6) - silu(v-1e-6)) / 2e-6 }, &z)
		expect(t, "the slope", f.Slope, &want)
		want.Apply(func(_, _ int, v float64) float64 { return silu(v) }, &z)
		want.Add(&want, wide(f.Residual))
		want.MulElem(&want, wide(f.Times))
		expect(t, "the layer", y, &want)
	}))
}

func TestGradientsMatchGonum(t *testing.T) {
	onEveryPath(t, property.Test(func(t *rapid.T) {
		a, rows, depth, cols := shape(t)
		x, w, dy := a.matrix(rows, depth), a.matrix(depth, cols), a.matrix(rows, cols)

		var wantX, wantW mat.Dense
		var wT Packed
		dx := a.matrix(rows, depth)
		wantX.Mul(wide(dy), wide(w).T())
		wantX.Add(&wantX, wide(dx))
		wT.SetTransposed(w)
		Product(dx, dy, &wT, Fused{Start: dx})
		expect(t, "dx", dx, &wantX)

		wantW.Mul(wide(x).T(), wide(dy))
		wantW.Add(&wantW, wide(w))
		AddGradient(w, x, dy)
		expect(t, "dw", w, &wantW)

		db := a.dense(1, cols)
		wantB := wide(db)
		wantB.Apply(func(_, j int, v float64) float64 { return v + mat.Sum(wide(dy.Columns(j, j+1))) }, wantB)
		AddRows(db.Data, dy)
		expect(t, "db", db, wantB)
	}))
}
