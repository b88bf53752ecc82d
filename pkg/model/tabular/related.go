package tabular

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// leads is the number of features by which columns are compared.
const leads = 4

// related returns, for each column, the others from the most closely related down. It
// compares a few features of each: a number's rank and its square, or the commonest levels.
func (d *dataset) related() [][]int {
	const maxRows = 2000
	rows := d.training[:min(len(d.training), maxRows, max(maxRows*2000/d.columns, 400))] // the products grow with the square of the columns
	x := kernel.NewMatrix(d.columns*leads, len(rows))
	parallel.Each(d.columns, func(j int) { d.leadFeatures(x.Slice(j*leads, (j+1)*leads), rows, j) })
	var all kernel.Packed
	all.SetTransposed(x)
	lists := make([][]int, d.columns)
	parallel.Chunks(d.columns, 24, func(first, end int) {
		products, closeness := kernel.NewMatrix((end-first)*leads, x.Rows), make([]float32, d.columns)
		scratch := make([]float32, d.columns)
		kernel.Product(products, x.Slice(first*leads, end*leads), &all, kernel.Fused{})
		for j := first; j < end; j++ {
			clear(closeness)
			for k := range leads {
				for at, r := range products.Row((j-first)*leads + k) {
					closeness[at/leads] = max(closeness[at/leads], r*r)
				}
			}
			lists[j] = d.closest(j, closeness, scratch)
		}
	})
	return lists
}

// closest returns some hundreds of the other columns that vary, from the closest to column j down.
func (d *dataset) closest(j int, closeness, scratch []float32) (others []int) {
	const most = 256
	copy(scratch, closeness)
	least := lists.Nth(scratch, max(d.columns-most-1, 0))
	for other, c := range closeness {
		if (c > least || c == least && len(others) < most) && other != j && varies(d.table.Marginals[other]) {
			others = append(others, other)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(closeness[b], closeness[a]) })
	return others[:min(len(others), most)]
}

// provingRows is the most rows that a dependence is tested on.
const provingRows = 4000

// proven returns the few of some other columns that column j depends on most surely, in order. Chance
// would pass one of them less than once in a thousand tables.
func (d *dataset) proven(j int, others []int, rows []int32) (sure []int) {
	const most, chance = 3, 1e-3
	rows = rows[:min(len(rows), provingRows)]
	// Without a dependence, a correlation times the root of the number of independent rows is about a standard normal.
	least := 2 * portable.Log(float64(leads*leads*len(others))/chance) / float64(min(len(rows), d.independent))
	own, theirs, closeness := kernel.NewMatrix(leads, len(rows)), kernel.NewMatrix(leads, len(rows)), map[int]float64{}
	d.leadFeatures(own, rows, j)
	for _, other := range others {
		clear(theirs.Data)
		d.leadFeatures(theirs, rows, other)
		for k := range leads * leads {
			closeness[other] = max(closeness[other], portable.Square(vector.Dot(own.Row(k/leads), theirs.Row(k%leads))))
		}
		if closeness[other] > least {
			sure = append(sure, other)
		}
	}
	slices.SortStableFunc(sure, func(a, b int) int { return cmp.Compare(closeness[b], closeness[a]) })
	return slices.SortedFunc(slices.Values(sure[:min(len(sure), most)]), func(a, b int) int { return d.place[a] - d.place[b] })
}

// leadFeatures stores a few centred features of column j, each of unit length, as the rows of dst.
func (d *dataset) leadFeatures(dst kernel.Matrix, rows []int32, j int) {
	m := d.table.Marginals[j]
	commonest := lists.Order(len(m.Atoms), func(a, b int) int { return m.Counts[b] - m.Counts[a] })
	for i, row := range rows {
		v, rank := d.row(int(row))[j], d.ranks[int(row)*d.columns+j]-0.5
		switch {
		case math.IsNaN(v):
			dst.Row(dst.Rows - 1)[i] = 1
		case m.Ordered():
			dst.Row(0)[i], dst.Row(1)[i] = rank, rank*rank
		default:
			for k, atom := range commonest[:min(len(commonest), dst.Rows-min(m.Blanks, 1))] {
				if m.Atoms[atom] == v {
					dst.Row(k)[i] = 1
				}
			}
		}
	}
	for k := range dst.Rows {
		feature, sum := dst.Row(k), 0.0
		for _, v := range feature {
			sum += float64(v)
		}
		for i := range feature {
			feature[i] -= float32(sum / float64(len(feature)))
		}
		vector.Normalise(feature)
	}
}
