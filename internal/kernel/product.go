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

// Product stores x·W in dst, which must not overlap x. Each element is summed in
// an order that W's shape fixes, so a row's result does not depend on the others.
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
		b := block{rows: end - i, dst: dst.Data[i*dst.Stride:], dstStride: dst.Stride, start: zeros[:], a: x.Data[min(i*x.Stride, len(x.Data)):], aStride: x.Stride}
		if f.Start.Data != nil {
			b.start, b.startStride = f.Start.Data[i*f.Start.Stride:], f.Start.Stride
		}
		switch {
		case w.int16 != nil:
			w.int16.times(&b, w.rows)
		case w.narrow():
			w.timesNarrow(&b)
		default:
			w.times(&b)
		}
		f.finish(&dst, i, end)
	}
}

// zeros is as wide as the widest tile.
var zeros [64]float32

// times completes b with p as the right-hand side, a panel at a time.
func (p *Packed) times(b *block) {
	dst, start, a, width := b.dst, b.start, b.a, p.panels.Cols
	for k := 0; k == 0 || k < p.rows; k += blockDepth {
		b.a, b.depth, b.bStride = a[k:], min(blockDepth, p.rows-k), width
		for j := 0; j < p.cols; j += width {
			b.dst, b.start, b.cols, b.b = dst[j:], from(start, j), min(width, p.cols-j), p.panels.Data[j*p.rows+k*width:]
			multiply(b)
		}
		start, b.startStride = dst, b.dstStride
	}
}

// from returns start from column j on. Every column of zeros is the same.
func from(start []float32, j int) []float32 {
	if &start[0] == &zeros[0] {
		return start
	}
	return start[j:]
}

// timesNarrow is times a column at a time, so that vectors run along the sums.
func (p *Packed) timesNarrow(b *block) {
	dst, start := b.dst, b.start
	for j := range p.cols {
		b.dst, b.start, b.depth, b.b = dst[j:], start[j:], p.rows, p.panels.Data[j*p.rows:]
		dots(b)
	}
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

// AddGradient adds xᵀ·dy to dw.
func AddGradient(dw, x, dy Matrix) { addGradient(dw, x, dy, (*Packed).Set) }

// AddGradientInt16 is [AddGradient] with the product of [PackInt16].
func AddGradientInt16(dw, x, dy Matrix) { addGradient(dw, x, dy, (*Packed).SetInt16) }

func addGradient(dw, x, dy Matrix, set func(*Packed, Matrix)) {
	require(dw.is(x.Cols, dy.Cols) && x.is(dy.Rows, dw.Rows))
	s := gradientScratches.Get().(*gradientScratch)
	defer gradientScratches.Put(s)
	for k := 0; k < x.Rows; k += blockDepth {
		end := min(k+blockDepth, x.Rows)
		set(&s.dy, dy.Slice(k, end))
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

// SumSquares stores the sum of squares of each row of m in dst.
func SumSquares(dst []float32, m Matrix) { RowDots(dst, m, m) }

// RowDots stores the inner product of each row of a with that row of b in dst.
func RowDots(dst []float32, a, b Matrix) {
	require(a.is(len(dst), a.Cols) && b.is(a.Rows, a.Cols))
	if a.Rows > 0 {
		dots(&block{rows: a.Rows, depth: a.Cols, dst: dst, dstStride: 1, start: zeros[:], a: a.Data, aStride: a.Stride, b: b.Data, bStride: b.Stride})
	}
}

// Multiply stores a·b in dst, summing in the order of b's rows. It packs nothing,
// and suits a b that is small and used once.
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

// dotsGo stores in each row of dst, of which there is at least one, its start plus
// the inner product of those rows of a and b. It keeps dotLanes sums, and folds them in halves.
func dotsGo(b *block) {
	for i := range b.rows {
		var sums [dotLanes]float32
		for k := range b.depth {
			sums[k%dotLanes] = fma(b.a[i*b.aStride+k], b.b[i*b.bStride+k], sums[k%dotLanes])
		}
		for half := dotLanes / 2; half > 0; half /= 2 {
			addGo(sums[:half], sums[:], sums[half:])
		}
		b.dst[i*b.dstStride] = sums[0] + b.start[i*b.startStride]
	}
}
