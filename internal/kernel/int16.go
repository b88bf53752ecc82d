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
// the two norms. A row of x or a column of w that is not finite, or whose norm
// is over 1e19, gives NaN.
//
// A matrix that is very narrow, or too deep for the bound, stays in float32.
func PackInt16(w Matrix) *Packed {
	p := new(Packed)
	p.SetInt16(w)
	return p
}

// SetInt16 is [Packed.Set] in the form of [PackInt16].
func (p *Packed) SetInt16(w Matrix) {
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	stride := w.Rows | 16
	t.Resize(w.Cols, stride)
	columns := t.Columns(0, w.Rows)
	Transpose(columns, w)
	p.SetTransposedInt16(columns)
}

// SetTransposedInt16 is [Packed.SetTransposed] in the form of [PackInt16].
func (p *Packed) SetTransposedInt16(w Matrix) {
	p.rows, p.cols = w.Cols, w.Rows
	if p.narrow() || p.rows == 0 || p.rows > maxInt16Depth {
		p.SetTransposed(w)
		return
	}
	if p.int16 == nil {
		p.int16 = new(quantized)
	}
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	words, steps := quantize(t, w)
	for j := 0; j < words.Rows && p.rows%2 == 1; j++ {
		first := &words.Row(j)[0]
		*first = math.Float32frombits(math.Float32bits(*first) & 0xFFFF)
	}
	p.int16.words.SetTransposed(words)
	p.int16.steps = append(p.int16.steps[:0], steps...)
}

// quantize returns the rows of m as words, and their steps, in the memory of scratch.
func quantize(scratch *Matrix, m Matrix) (words Matrix, steps []float32) {
	depth := (m.Cols + 1) / 2
	stride := depth | 16 // rows a power of two apart would evict each other
	scratch.Resize(1, m.Rows*(stride+2))
	words = Matrix{Rows: m.Rows, Cols: depth, Stride: stride, Data: scratch.Data[:m.Rows*stride]}
	steps, scales := scratch.Data[m.Rows*stride:][:m.Rows], scratch.Data[m.Rows*(stride+1):]
	SumSquares(steps, m)
	rowScales(steps, scales)
	roundPairs(words.Data, m.Data, m.Data[m.Cols/2:], scales, depth, stride, m.Stride)
	return words, steps
}

// pair rounds two numbers to the nearest int16, and returns them as one word.
func pair(low, high float32) float32 {
	return math.Float32frombits(math.Float32bits(float32(low)+wholeRounder)&0xFFFF | math.Float32bits(float32(high)+wholeRounder)<<16)
}

// times completes b with q as the right-hand side, which has so many rows.
func (q *quantized) times(b *block, rows int) {
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	words, steps := quantize(t, Matrix{Rows: b.rows, Cols: rows, Stride: b.aStride, Data: b.a})
	dst, start, depth, width := b.dst, b.start, words.Cols, q.words.panels.Cols
	b.a, b.aStride, b.aSteps, b.depth, b.bStride = words.Data, words.Stride, steps, depth, width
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
