package kernel

import (
	"sync"
	"unsafe"
)

// A Matrix is a row-major view of float32 values. Row i starts at Data[i·Stride].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix returns a matrix of zeros that starts on a cache line.
func NewMatrix(rows, cols int) Matrix { return Dense(aligned(rows*cols), rows, cols) }

// Dense views the start of data as a matrix with no gap between rows.
func Dense(data []float32, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Resize makes m a dense matrix of the given shape and arbitrary content. It
// allocates only when m has to grow.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = aligned(rows * cols)
	}
	*m = Dense(m.Data, rows, cols)
}

// Row returns row i, sharing m's memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns the rows from i up to j, sharing m's memory.
func (m Matrix) Slice(i, j int) Matrix {
	require(0 <= i && i <= j && j <= m.Rows)
	m.Rows, m.Data = j-i, m.Data[min(i*m.Stride, len(m.Data)):]
	return m
}

// Columns returns the columns from i up to j, sharing m's memory.
func (m Matrix) Columns(i, j int) Matrix {
	require(0 <= i && i <= j && j <= m.Cols)
	m.Cols, m.Data = j-i, m.Data[min(i, len(m.Data)):]
	return m
}

// is reports whether m has the given shape, and the memory for it.
func (m *Matrix) is(rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && rows >= 0 && cols >= 0 && m.Stride >= 0 &&
		(rows == 0 || cols == 0 || (rows-1)*m.Stride+cols <= len(m.Data))
}

// transposes is scratch space for kernels that work on a transpose.
var transposes = sync.Pool{New: func() any { return new(Matrix) }}

// Transpose stores mᵀ in dst. They must not overlap.
func Transpose(dst, m Matrix) {
	require(m.is(dst.Cols, dst.Rows) && dst.is(m.Cols, m.Rows))
	if m.Rows == 0 || m.Cols == 0 {
		return
	}
	rows, cols := m.Rows&^7, m.Cols&^7
	if rows == 0 || cols == 0 {
		transposeNarrow(dst.Data, m.Data, m.Rows, m.Cols, dst.Stride, m.Stride)
		return
	}
	transpose(dst.Data, m.Data, rows, cols, dst.Stride, m.Stride)
	transposeNarrow(dst.Data[rows:], m.Slice(rows, m.Rows).Data, m.Rows-rows, cols, dst.Stride, m.Stride)
	transposeNarrow(dst.Slice(cols, dst.Rows).Data, m.Data[cols:], m.Rows, m.Cols-cols, dst.Stride, m.Stride)
}

// transposeGo takes positive multiples of 8 for the rows and columns of src.
func transposeGo(dst, src []float32, rows, cols, dstStride, srcStride int) {
	transposeNarrow(dst, src, rows, cols, dstStride, srcStride)
}

// transposeNarrow runs along the longer side of src.
func transposeNarrow(dst, src []float32, rows, cols, dstStride, srcStride int) {
	// Points in the plane are common enough for kernels of their own.
	switch n := max(rows, cols) &^ (pairRun - 1); {
	case n > 0 && cols == 2 && srcStride == 2:
		unzip(dst[:n], dst[dstStride:], src)
		dst, src, rows = dst[n:], src[2*n:], rows-n
	case n > 0 && rows == 2 && dstStride == 2:
		zip(dst, src[:n], src[srcStride:])
		dst, src, cols = dst[2*n:], src[n:], cols-n
	}
	if rows == 0 || cols == 0 {
		return
	}
	if rows < cols {
		for i := range rows {
			copyStrided(dst[i:], src[i*srcStride:], cols, dstStride, 1)
		}
		return
	}
	for j := range cols {
		copyStrided(dst[j*dstStride:], src[j:], rows, 1, srcStride)
	}
}

// unzipGo splits pairs, of which there is a multiple of pairRun.
func unzipGo(first, second, pairs []float32) {
	for i := range first {
		first[i], second[i] = pairs[2*i], pairs[2*i+1]
	}
}

// zipGo undoes unzipGo.
func zipGo(pairs, first, second []float32) {
	for i := range first {
		pairs[2*i], pairs[2*i+1] = first[i], second[i]
	}
}

func copyStridedGo(dst, src []float32, n, dstStep, srcStep int) {
	for i := range n {
		dst[i*dstStep] = src[i*srcStep]
	}
}

// aligned returns n zeros that start on a cache line.
func aligned(n int) []float32 {
	const line = 64
	s := make([]float32, n+line/4)
	skip := -uintptr(unsafe.Pointer(&s[0])) % line / 4
	return s[skip:][:n:n]
}
