package tabular

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/parallel"
)

// A dataset is rows of a table made ready for training.
type dataset struct {
	table   *cells.Table
	private *privacy.Table
	place   []int // of each column in the order

	rows, columns int
	source        []int32   // each row's place in the frame
	cells         []float64 // row by row, NaN where blank or unknown
	known         []bool
	ranks         []float32 // of the cells of ordered columns, NaN elsewhere

	training, validation []int32
	independent          int // rows, if those that are held out together count as one
	features             kernel.Matrix
}

// rowsToLearn bounds the cells that training looks at, and their features, and so its memory.
func rowsToLearn(t *cells.Table) int {
	const maxCells, maxFeatures = 3 << 20, 128 << 20
	features := 1
	for _, m := range t.Marginals {
		features += 4 + len(m.Atoms)
	}
	return min(max(maxCells/len(t.Order), 5000), max(maxFeatures/features, 200))
}

func newDataset(t *cells.Table, p *privacy.Table, random *rand.Rand) *dataset {
	d := &dataset{table: t, private: p, columns: len(t.Order), place: make([]int, len(t.Order))}
	for k, j := range t.Order {
		d.place[j] = k
	}
	d.rows = min(p.Frame.Rows, rowsToLearn(t))
	for i := range p.Frame.Rows { // each row has the same chance
		if random.IntN(p.Frame.Rows-i) < d.rows-len(d.source) {
			d.source = append(d.source, int32(i))
		}
	}
	random.Shuffle(d.rows, func(a, b int) { d.source[a], d.source[b] = d.source[b], d.source[a] })
	d.cells, d.known, d.ranks = make([]float64, d.rows*d.columns), make([]bool, d.rows*d.columns), make([]float32, d.rows*d.columns)
	parallel.Chunks(d.rows, 1024, func(first, end int) {
		for i := first; i < end; i++ {
			t.Read(d.row(i), d.knownIn(i), p, int(d.source[i]))
			for j, v := range d.row(i) {
				d.ranks[i*d.columns+j] = float32(math.NaN())
				if m := t.Marginals[j]; m.Ordered() && m.Filled() > 0 && !math.IsNaN(v) {
					d.ranks[i*d.columns+j] = float32(m.Rank(v))
				}
			}
		}
	})
	d.split(random)
	return d
}

func (d *dataset) row(i int) []float64  { return d.cells[i*d.columns:][:d.columns] }
func (d *dataset) knownIn(i int) []bool { return d.known[i*d.columns:][:d.columns] }

// learns reports whether a cell is one that its column's law can produce.
func (d *dataset) learns(i, j int) bool {
	m := d.table.Marginals[j]
	if math.IsNaN(d.row(i)[j]) {
		return m.Blanks > 0 && (d.knownIn(i)[j] || m.Filled() > 0) // a withheld level still says that the cell is not blank
	}
	return m.Filled() > 0
}

// split holds some subjects out. Where each row is its own, the copies of a row stay together,
// or the held-out rows would reward memorising it. A row that enough subjects share is a
// feature of the law and not a record.
func (d *dataset) split(random *rand.Rand) {
	keys, groups := make([]uint64, d.rows), d.private.Groups()
	manyCopies := math.MaxInt
	if groups == nil {
		manyCopies = privacy.DefaultMinSubjects
	}
	for i := range keys {
		if groups != nil {
			keys[i] = uint64(groups[d.source[i]])
		} else {
			keys[i] = mlp.Hash(d.row(i))
		}
	}
	copies := map[uint64]int{}
	for _, key := range keys {
		copies[key]++
	}
	for _, n := range copies {
		if n < manyCopies {
			n = 1
		}
		d.independent += n
	}
	heldOut := max(1, min(d.rows/5, max(int(float64(d.rows)*0.06), 150), 3072))
	d.training, d.validation = mlp.Split(keys, heldOut, manyCopies, random)
	slices.Sort(d.training) // the rows are shuffled already, and neighbours are quicker to read
	slices.Sort(d.validation)
}

// encode stores the features of every row.
func (d *dataset) encode(l *layout) {
	d.features = kernel.NewMatrix(d.rows, l.size)
	parallel.Chunks(d.rows, 1024, func(first, end int) {
		for i := first; i < end; i++ {
			for k := range l.blocks {
				if b := &l.blocks[k]; allShown(b.needs, d.knownIn(i)) {
					l.write(d.features.Row(i)[b.from:][:b.size], b, d.row(i))
				}
			}
		}
	})
}

func (d *dataset) learnsAny(rows []int32, column int) bool {
	return slices.ContainsFunc(rows, func(i int32) bool { return d.learns(int(i), column) })
}

// rowsOf returns those of some rows whose cell in a column can be learnt.
func (d *dataset) rowsOf(rows []int32, column int) []int32 {
	return slices.DeleteFunc(slices.Clone(rows), func(i int32) bool { return !d.learns(int(i), column) })
}

// newCounter returns a counter of the subjects behind something about some columns. Hidden ones follow from the others.
func (d *dataset) newCounter(columns ...int) *privacy.Counter {
	return d.private.NewCounter(slices.DeleteFunc(columns, func(j int) bool { return j >= d.table.Columns.Width() })...)
}
