package kernel

import (
	"math"
	"runtime"
)

// quantized is a matrix in 16-bit integers. A word holds two rows' entries: row
// k in its low half, and row k + ⌊rows/2⌋ in its high half. Of an odd number of
// rows the middle one would be there twice, so its second copy is zero.
type quantized struct {
	words Packed    // their bits, as float32
	steps []float32 // what 1 stands for, in each column
}

// PackInt16 is [Pack] for products of 16-bit integers, which x86 does at up to
// twice the rate. Each column of w, and each row of x in [Product], is scaled to
// a fixed 2-norm and rounded. By Cauchy–Schwarz no sum can leave 32 bits, so sums
// are exact in any order. An element's typical error is 1e-5 of the product of
// the two norms. A row of x that is not finite, or whose norm is over 1e19, gives NaN.
//
// A matrix that is very narrow, or too deep for the bound, stays in float32.
func PackInt16(w Matrix) *Packed {
	require(w.is(w.Rows, w.Cols))
	p := &Packed{rows: w.Rows, cols: w.Cols}
	if p.narrow() || w.Rows == 0 || w.Rows > maxInt16Depth {
		return Pack(w)
	}
	squares, largest := make([]float64, w.Cols), make([]float64, w.Cols)
	for k := range w.Rows {
		for j, v := range w.Row(k) {
			squares[j] += float64(v) * float64(v) // an exact product, fused or not
			largest[j] = max(largest[j], math.Abs(float64(v)))
		}
	}
	q, scales := &quantized{steps: make([]float32, w.Cols)}, make([]float32, w.Cols)
	for j := range scales {
		step := max(math.Sqrt(squares[j])/columnNorm, largest[j]/rowNorm, 1e-30)
		q.steps[j], scales[j] = float32(step+(step-step)), float32(1/step)
	}
	words := NewMatrix((w.Rows+1)/2, w.Cols)
	for k := range words.Rows {
		low, high, row := w.Row(k), w.Row(k+w.Rows/2), words.Row(k)
		highScales := scales
		if k == 0 && w.Rows%2 == 1 {
			highScales = make([]float32, w.Cols)
		}
		for j := range row {
			row[j] = pair(low[j]*scales[j], high[j]*highScales[j])
		}
	}
	q.words.Set(words)
	p.int16 = q
	return p
}

// pair rounds two numbers to the nearest int16, and returns them as one word.
func pair(low, high float32) float32 {
	return math.Float32frombits(math.Float32bits(float32(low)+wholeRounder)&0xFFFF | math.Float32bits(float32(high)+wholeRounder)<<16)
}

// times completes b with q as the right-hand side, which has so many rows.
func (q *quantized) times(b *block, rows int) {
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	depth, width := q.words.rows, q.words.panels.Cols
	stride := depth | 16 // rows a power of two apart would evict each other
	t.Resize(1, b.rows*(stride+2))
	words, steps, scales := t.Data[:b.rows*stride], t.Data[b.rows*stride:][:b.rows], t.Data[b.rows*(stride+1):]
	SumSquares(steps, Matrix{Rows: b.rows, Cols: rows, Stride: b.aStride, Data: b.a})
	rowScales(steps, scales)
	roundPairs(words, b.a, b.a[rows/2:], scales, depth, stride, b.aStride)

	dst, start := b.dst, b.start
	b.a, b.aStride, b.aSteps, b.depth, b.bStride = words, stride, steps, depth, width
	for j := 0; j < len(q.steps); j += width {
		b.dst, b.start, b.cols = dst[j:], from(start, j), min(width, len(q.steps)-j)
		b.b, b.bSteps = q.words.panels.Data[j*depth:], q.steps[j:]
		multiplyInt16(b)
	}
}

// rowScalesGo replaces sums of squares by steps, and stores their inverses.
func rowScalesGo(steps, scales []float32) {
	for i, sum := range steps {
		step := sqrt(sum+squareFloor) / rowNorm
		steps[i], scales[i] = step+(step-step), 1/step // an infinite step becomes NaN
	}
}

// roundPairsGo stores cols words for each of the scales, of which there is at least one.
func roundPairsGo(dst, low, high, scales []float32, cols, dstStride, stride int) {
	for i, scale := range scales {
		for k := range cols {
			dst[i*dstStride+k] = pair(low[i*stride+k]*scale, high[i*stride+k]*scale)
		}
	}
}

// multiplyInt16Go stores start + a·b in dst, where a and b hold words, and the
// depth is at least 1.
func multiplyInt16Go(b *block) {
	for i := range b.rows {
		var sums [len(zeros)]int32
		for k, word := range b.a[i*b.aStride:][:b.depth] {
			a := int32(math.Float32bits(word))
			for j, word := range b.b[k*b.bStride:][:b.cols] {
				w := int32(math.Float32bits(word))
				sums[j] += int32(int16(a))*int32(int16(w)) + (a>>16)*(w>>16)
			}
		}
		for j, sum := range sums[:b.cols] {
			b.dst[i*b.dstStride+j] = fma(float32(sum)*b.aSteps[i], b.bSteps[j], b.start[i*b.startStride+j])
		}
	}
}

// SpinInt16 is [Spin] for 16-bit integers.
func SpinInt16(n int) int { return spinInt16(n) }

func spinInt16Go(n int) (done int) {
	var a, b int32
	for ; done < n; done += 2 {
		a, b = a+int32(done)*int32(n), b+int32(done)*int32(done)
	}
	runtime.KeepAlive(a + b)
	return done
}
