package diffusion

// A Batch is a block of consecutive rows in a model's coordinates.
type Batch struct {
	Rows, Dim int
	Data      []float32 // Rows × Dim, row-major

	// Given holds what the user has fixed about each row, as the model's codec
	// writes it: Rows × Info.GivenDim values, or none when nothing is fixed.
	Given []float32
	// Extra holds the output columns that are not coordinates, such as a log
	// weight: a value for each row and each name in Info.Extra.
	Extra []float32

	// Seed is the job's, and FirstRow is the number of row 0 in that job. All
	// that is random about a row follows from the seed and the row's number.
	Seed, FirstRow uint64
}

// NewBatch returns a batch of zeros with nothing given.
func NewBatch(rows, dim int) Batch {
	return Batch{Rows: rows, Dim: dim, Data: make([]float32, rows*dim)}
}

// Row returns row i, sharing the batch's memory.
func (b Batch) Row(i int) []float32 { return b.Data[i*b.Dim : (i+1)*b.Dim] }

// GivenDim returns the number of given values in a row.
func (b Batch) GivenDim() int { return len(b.Given) / max(b.Rows, 1) }

// ExtraDim returns the number of extra columns.
func (b Batch) ExtraDim() int { return len(b.Extra) / max(b.Rows, 1) }

// Tally returns the sum of each of the last n extra columns.
func (b Batch) Tally(n int) (sums []float64) {
	width := b.ExtraDim()
	for j := max(width-n, 0); j < width; j++ {
		sum := 0.0
		for i := range b.Rows {
			sum += float64(b.Extra[i*width+j])
		}
		sums = append(sums, sum)
	}
	return sums
}

// Slice returns the rows from i up to j, sharing the batch's memory.
func (b Batch) Slice(i, j int) Batch {
	g, e := b.GivenDim(), b.ExtraDim()
	return Batch{
		Rows: j - i, Dim: b.Dim, Data: b.Data[i*b.Dim : j*b.Dim], Given: b.Given[i*g : j*g], Extra: b.Extra[i*e : j*e],
		Seed: b.Seed, FirstRow: b.FirstRow + uint64(i),
	}
}
