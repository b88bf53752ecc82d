package kernel

import (
	"fmt"
	"testing"
)

// rate reports how many billion units of work a second call does.
func rate(b *testing.B, name, unit string, work int, call func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			call()
		}
		b.ReportMetric(float64(work)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "G"+unit+"/s")
	})
}

func normalMatrix(rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	Normal(m.Data, cols, Key{}, 0)
	return m
}

func BenchmarkProduct(b *testing.B) {
	rate(b, "peak", "FLOP", 2*Spin(1e6), func() { Spin(1e6) })
	rate(b, "int16-peak", "FLOP", 2*SpinInt16(1e6), func() { SpinInt16(1e6) })
	for _, width := range []int{64, 100, 256, 1024} {
		const rows = 96
		x, y, w := normalMatrix(rows, width), normalMatrix(rows, width), normalMatrix(width, width)
		packed, work := Pack(w), 2*rows*width*width
		rate(b, fmt.Sprint("plain/", width), "FLOP", work, func() { Product(y, x, packed, Fused{}) })
		rate(b, fmt.Sprint("layer/", width), "FLOP", work, func() { Product(y, x, packed, Fused{Bias: w.Row(0), SiLU: true}) })
		integers := PackInt16(w)
		rate(b, fmt.Sprint("int16/", width), "FLOP", work, func() { Product(y, x, integers, Fused{}) })
		rate(b, fmt.Sprint("int16-layer/", width), "FLOP", work, func() { Product(y, x, integers, Fused{Bias: w.Row(0), SiLU: true}) })
		rate(b, fmt.Sprint("gradient/", width), "FLOP", work, func() { AddGradient(w, x, x) })
	}
}

func BenchmarkNarrow(b *testing.B) {
	for _, dim := range []int{2, 3, 8, 11} {
		const rows, width = 96, 64
		points, hidden, y := normalMatrix(rows, dim), normalMatrix(rows, width), normalMatrix(rows, width)
		in, out := Pack(normalMatrix(dim, width)), Pack(normalMatrix(width, dim))
		rate(b, fmt.Sprint("from/", dim), "FLOP", 2*rows*width*dim, func() { Product(y, points, in, Fused{}) })
		rate(b, fmt.Sprint("to/", dim), "FLOP", 2*rows*width*dim, func() { Product(points, hidden, out, Fused{}) })
	}
}

func BenchmarkSpherical(b *testing.B) {
	const count, dim, cols = 64, 32, 64
	dst, x := NewMatrix(count, cols), normalMatrix(dim, cols)
	c := Components{Means: normalMatrix(count, dim).Data, Offsets: x.Row(0), Factors: x.Row(1)}
	rate(b, "32", "FLOP", 2*count*dim*cols, func() { c.Spherical(dst, x) })
}

func BenchmarkElements(b *testing.B) {
	x, y := normalMatrix(64, 64), normalMatrix(64, 64)
	for name, call := range map[string]func(){
		"Normal":         func() { Normal(y.Data, 2, Key{}, 0) },
		"Uniform":        func() { Uniform(y.Data, 2, Key{}, 0) },
		"Exp":            func() { Exp(y.Data, x.Data) },
		"SiLU":           func() { silu(y.Data, x.Data) },
		"Tanh":           func() { Tanh(y.Data, x.Data) },
		"SoftmaxColumns": func() { SoftmaxColumns(y) },
		"Transpose":      func() { Transpose(y, x) },
		"Combine":        func() { Combine(y.Data, Term{1, x.Data}, Term{2, x.Data}, Term{3, x.Data}) },
	} {
		rate(b, name, "value", len(x.Data), call)
	}
}
