package kernel

import (
	"runtime"
	"sync"
)

// Fused is what [Product] does around x·W while the rows are in cache, in the
// order of the fields. Each may be left out. Matrices have the shape of dst, and
// only Start may share memory with it.
type Fused struct {
	Bias  []float32 // the sums of every row start from Bias,
	Start Matrix    // or else from Start, or else from zero

	SiLU  bool   // applies [SiLU]
	Slope Matrix // with SiLU, receives its derivative, for the backward pass

	Residual Matrix // is added
	Times    Matrix // multiplies, element by element
}

const (
	blockRows  = 96   // rows that pass over all of W together
	blockDepth = 1024 // terms of a sum taken in one pass, so that a panel stays in cache
)

// Product stores x·W in dst, which must not overlap x. Each element is summed
// in the order of W's rows, so a row's result does not depend on the others.
//
// A layer is Product(y, x, w, Fused{Bias: b, SiLU: true, Slope: s}). With wT
// from [Packed.SetTransposed], and dz the gradient at the next layer's sums, the
// gradient at its own sums is Product(dst, dz, wT, Fused{Times: s}).
func Product(dst, x Matrix, w *Packed, f Fused) {
	require(dst.is(x.Rows, w.cols) && x.is(dst.Rows, w.rows))
	if f.Bias != nil {
		require(f.Start.Data == nil)
		f.Start = Matrix{Rows: dst.Rows, Cols: len(f.Bias), Data: f.Bias}
	}
	for _, m := range [...]*Matrix{&f.Start, &f.Slope, &f.Residual, &f.Times} {
		require(m.Data == nil || m.is(dst.Rows, dst.Cols))
	}
	for i := 0; i < dst.Rows && dst.Cols > 0; i += blockRows {
		end := min(i+blockRows, dst.Rows)
		var start Matrix
		if f.Start.Data != nil {
			start = f.Start.Slice(i, end)
		}
		switch {
		case w.int16 != nil:
			w.int16.times(dst.Slice(i, end), start, x.Slice(i, end))
		case w.narrow():
			w.timesNarrow(dst.Slice(i, end), start, x.Slice(i, end))
		default:
			w.times(dst.Slice(i, end), start, x.Slice(i, end))
		}
		f.finish(&dst, i, end)
	}
}

// zeros is as wide as the widest tile.
var zeros [64]float32

// times stores start + x·p in dst, a panel at a time. An empty start stands for zero.
func (p *Packed) times(dst, start, x Matrix) {
	b := block{rows: dst.Rows, dstStride: dst.Stride, start: zeros[:], aStride: x.Stride, bStride: p.panels.Stride}
	for k := 0; k == 0 || k < p.rows; k += blockDepth {
		b.a, b.depth = x.Data[k:], min(blockDepth, p.rows-k)
		for j := 0; j < p.cols; j += p.panels.Cols {
			panel := p.panel(j)
			b.dst, b.cols, b.b = dst.Data[j:], panel.Cols, panel.Data[k*panel.Stride:]
			if start.Data != nil {
				b.start, b.startStride = start.Data[j:], start.Stride
			}
			multiply(&b)
		}
		start = dst
	}
}

// timesNarrow is times on the transposes, so that vectors run across the rows of x.
func (p *Packed) timesNarrow(dst, start, x Matrix) {
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	t.Resize(p.cols+p.rows, x.Rows)
	sums, xT := t.Slice(0, p.cols), t.Slice(p.cols, t.Rows)
	if start.Data == nil {
		start = Matrix{Rows: dst.Rows, Cols: dst.Cols, Data: zeros[:]}
	}
	Transpose(sums, start)
	Transpose(xT, x)
	multiply(&block{
		rows: sums.Rows, cols: sums.Cols, depth: p.rows,
		dst: sums.Data, dstStride: t.Stride, start: sums.Data, startStride: t.Stride,
		a: p.panels.Data, aStride: p.rows, b: xT.Data, bStride: t.Stride,
	})
	Transpose(dst, sums)
}

// finish applies what follows the product to the rows from i up to end.
func (f *Fused) finish(dst *Matrix, i, end int) {
	rows := end - i // that are taken as one run of memory
	for _, m := range [...]*Matrix{dst, &f.Slope, &f.Residual, &f.Times} {
		if m.Data != nil && m.Stride != m.Cols {
			rows = 1
		}
	}
	for ; i < end; i += rows {
		run := func(m *Matrix) []float32 { return m.Data[i*m.Stride:][:rows*m.Cols] }
		y := run(dst)
		if f.SiLU && f.Slope.Data != nil {
			siluSlope(y, run(&f.Slope), y)
		} else if f.SiLU {
			silu(y, y)
		}
		if f.Residual.Data != nil {
			add(y, y, run(&f.Residual))
		}
		if f.Times.Data != nil {
			mul(y, y, run(&f.Times))
		}
	}
}

// gradientScratch holds the two factors of a weight gradient, laid out for [Product].
type gradientScratch struct {
	xT Matrix
	dy Packed
}

var gradientScratches = sync.Pool{New: func() any { return new(gradientScratch) }}

// AddGradient adds xᵀ·dy to dw, summing in the order of the rows.
func AddGradient(dw, x, dy Matrix) {
	require(dw.is(x.Cols, dy.Cols) && x.is(dy.Rows, dw.Rows))
	s := gradientScratches.Get().(*gradientScratch)
	defer gradientScratches.Put(s)
	for k := 0; k < x.Rows; k += blockDepth {
		end := min(k+blockDepth, x.Rows)
		s.dy.Set(dy.Slice(k, end))
		for i := 0; i < dw.Rows; i += blockRows {
			part := dw.Slice(i, min(i+blockRows, dw.Rows))
			s.xT.Resize(part.Rows, end-k)
			Transpose(s.xT, x.Slice(k, end).Columns(i, i+part.Rows))
			Product(part, s.xT, &s.dy, Fused{Start: part})
		}
	}
}

// AddRows adds every row of m to dst, in order: the gradient of a bias.
func AddRows(dst []float32, m Matrix) {
	require(m.is(m.Rows, len(dst)))
	for i := 0; i < m.Rows && m.Cols > 0; i++ {
		add(dst, dst, m.Row(i))
	}
}

// Multiply stores a·b in dst, summing like [Product]. It packs nothing, and suits
// a b that is small and used once.
func Multiply(dst, a, b Matrix) {
	require(dst.is(a.Rows, b.Cols) && a.is(dst.Rows, b.Rows) && b.is(a.Cols, dst.Cols))
	for j := 0; j < dst.Cols && dst.Rows > 0; j += len(zeros) {
		multiply(&block{
			rows: dst.Rows, cols: min(len(zeros), dst.Cols-j), depth: a.Cols,
			dst: dst.Data[j:], dstStride: dst.Stride, start: zeros[:],
			a: a.Data, aStride: a.Stride, b: b.Data[min(j, len(b.Data)):], bStride: b.Stride,
		})
	}
}

// Spin does at least n multiply-adds that wait for nothing, and returns their
// number. Timing it gives a core's peak on the active path.
func Spin(n int) int { return spin(n) }

func spinGo(n int) (done int) {
	var a, b, c, d float32
	for x := float32(n); done < n; done += 4 {
		a, b, c, d = fma(x, 0.1, a), fma(x, 0.2, b), fma(x, 0.3, c), fma(x, 0.4, d)
	}
	runtime.KeepAlive(a + b + c + d)
	return done
}

// A block is the work of one call of multiply. Strides count elements, and may be 0.
type block struct {
	rows, cols, depth int

	dst, start, a, b                         []float32
	dstStride, startStride, aStride, bStride int

	aSteps, bSteps []float32 // for multiplyInt16: of a's rows and b's columns
}

// multiplyGo stores start + a·b in dst.
func multiplyGo(b *block) {
	if b.cols == 0 {
		return
	}
	for i := range b.rows {
		sums := b.dst[i*b.dstStride:][:b.cols]
		copy(sums, b.start[i*b.startStride:])
		for k := range b.depth {
			a := b.a[i*b.aStride+k]
			for j, v := range b.b[k*b.bStride:][:len(sums)] {
				sums[j] = fma(a, v, sums[j])
			}
		}
	}
}
