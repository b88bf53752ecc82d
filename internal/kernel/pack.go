package kernel

// Packed holds the right-hand side of products in the order that they read it:
// in panels as wide as the active path's tile. The zero value is empty.
type Packed struct {
	rows, cols int
	panels     Matrix // one under the other; or the transpose, if the matrix is narrow

	int16 *quantized // in place of the panels, after [PackInt16]
}

// narrow reports whether the columns are too few to be worth a vector.
func (p *Packed) narrow() bool { return p.cols <= 4 }

// Pack returns a copy of w, laid out for [Product].
func Pack(w Matrix) *Packed {
	p := new(Packed)
	p.Set(w)
	return p
}

// Set makes p hold w, reusing its memory.
func (p *Packed) Set(w Matrix) {
	require(w.is(w.Rows, w.Cols))
	if p.resize(w.Rows, w.Cols); p.narrow() {
		Transpose(p.panels, w)
		return
	}
	for j := 0; j < p.cols; j += p.panels.Cols {
		dst := p.panel(j)
		Copy(dst, w.Columns(j, j+dst.Cols))
	}
}

// Copy stores m in dst, which must not overlap it. It is a product of no depth, which leaves what it starts from.
func Copy(dst, m Matrix) {
	require(m.is(dst.Rows, dst.Cols) && dst.is(m.Rows, m.Cols))
	multiply(&block{rows: m.Rows, cols: m.Cols, dst: dst.Data, dstStride: dst.Stride, start: m.Data, startStride: m.Stride})
}

// SetTransposed makes p hold wᵀ, reusing its memory.
func (p *Packed) SetTransposed(w Matrix) {
	if p.resize(w.Cols, w.Rows); p.narrow() {
		Copy(p.panels, w)
		return
	}
	for j := 0; j < p.cols; j += p.panels.Cols {
		dst := p.panel(j)
		Transpose(dst, w.Slice(j, j+dst.Cols))
	}
}

// tileWidth returns the number of columns that multiply works on at once.
func tileWidth() int {
	if active == avx2 || active == neon {
		return 16
	}
	return len(zeros)
}

func (p *Packed) resize(rows, cols int) {
	width := min(tileWidth(), (cols+15)&^15) // a narrow matrix is padded to a cache line, not to a tile
	p.rows, p.cols, p.int16 = rows, cols, nil
	if p.narrow() {
		p.panels.Resize(cols, rows)
		return
	}
	p.panels.Resize((cols+width-1)/width*rows, width)
}

// panel returns the panel that starts at column j.
func (p *Packed) panel(j int) Matrix {
	width := p.panels.Cols
	return Matrix{Rows: p.rows, Cols: min(width, p.cols-j), Stride: width, Data: p.panels.Data[j*p.rows:]}
}
