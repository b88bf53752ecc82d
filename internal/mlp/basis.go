package mlp

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// maxBasis is the longest side of a matrix that is worth rotating.
const maxBasis = 640

// A basis follows the eigenvectors of the second moment of a gradient's rows.
type basis struct {
	moment  kernel.Matrix
	vectors kernel.Matrix // as rows
	columns kernel.Matrix // and as columns

	next, change, overlap kernel.Matrix
	forth, back           kernel.Packed
}

// newBasis returns the standard basis, or nil if n is too large.
func newBasis(n int) *basis {
	if n > maxBasis {
		return nil
	}
	b := &basis{moment: kernel.NewMatrix(n, n), vectors: kernel.NewMatrix(n, n)}
	for i := range n {
		b.vectors.Row(i)[i] = 1
	}
	vector.Transposed(&b.columns, b.vectors)
	return b
}

// accumulate takes the rows of g into the running moment.
func (b *basis) accumulate(g kernel.Matrix) {
	vector.Scale(b.moment.Data, 0.95)
	kernel.AddGradient(b.moment, g, g)
}

// improve takes a step of orthogonal iteration. It returns the matrix whose
// element (i, j) is the product of new vector i with old vector j.
func (b *basis) improve() kernel.Matrix {
	n := b.moment.Rows
	trace := 0.0
	for i := range n {
		trace += float64(b.moment.Row(i)[i])
	}
	// A shift leaves the eigenvectors alone, and keeps the rows independent in float32.
	next := vector.Flat(vector.TransposeTimes(&b.next, b.columns, b.moment))
	kernel.Combine(next, vector.Term(float32(1/(trace+1e-20)), next), vector.Term(1e-6, b.vectors.Data))
	b.orthonormalise(b.next)

	b.change.Resize(n, n)
	b.forth.SetTransposed(b.vectors)
	kernel.Product(b.change, b.next, &b.forth, kernel.Fused{})
	b.vectors, b.next = b.next, b.vectors
	return b.change
}

// orthonormalise applies Gram and Schmidt's method to the rows of m, a few at a
// time so that products do most of the work, and twice, which is enough for rounding.
// It leaves them in b.columns too.
func (b *basis) orthonormalise(m kernel.Matrix) {
	const few = 6
	for i := 0; i < m.Rows; i += few {
		rows, done := m.Slice(i, min(i+few, m.Rows)), m.Slice(0, i)
		b.forth.Set(b.columns.Columns(0, i))
		b.back.Set(done)
		b.overlap.Resize(rows.Rows, i)
		for range 2 {
			if i > 0 {
				kernel.Product(b.overlap, rows, &b.forth, kernel.Fused{})
				vector.Scale(b.overlap.Data, -1)
				kernel.Product(rows, b.overlap, &b.back, kernel.Fused{Start: rows})
			}
			for j := range rows.Rows {
				row := rows.Row(j)
				for k := range j {
					vector.AddScaled(row, row, -float32(vector.Dot(row, rows.Row(k))), rows.Row(k))
				}
				vector.Normalise(row)
			}
		}
		kernel.Transpose(b.columns.Columns(i, i+rows.Rows), rows)
	}
}
