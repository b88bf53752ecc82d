package tabular

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A block is a run of a row's features. They are zero until all the cells that they need are shown.
type block struct {
	column     int
	anchor     *anchor // if not nil, the features say how far the cell is from it, and at which offset
	nth        int     // of the anchor among its column's
	needs      []int   // columns
	from, size int
}

// A layout says where each feature of a row is. The features of a column follow those of
// the columns that are drawn before it.
type layout struct {
	marginals []*marginal.Marginal
	octaves   int
	anchors   [][]anchor // of each column
	blocks    []block
	size      int
	needing   [][]int // for each column, the blocks that need it
	turns     []int   // for each column, how many columns with features come before it
}

func newLayout(t *cells.Table, octaves int, anchors [][]anchor) *layout {
	l := &layout{marginals: t.Marginals, octaves: octaves, anchors: anchors, needing: make([][]int, len(t.Marginals)), turns: make([]int, len(t.Marginals))}
	add := func(b block) {
		for _, j := range b.needs {
			l.needing[j] = append(l.needing[j], len(l.blocks))
		}
		b.from = l.size
		l.blocks, l.size = append(l.blocks, b), l.size+b.size
	}
	for _, j := range t.Order {
		if size := l.cellFeatures(t.Marginals[j]); size > 0 {
			add(block{column: j, needs: []int{j}, size: size})
		}
		for k := range anchors[j] {
			a := &anchors[j][k]
			add(block{column: j, anchor: a, nth: k, needs: append([]int{j}, a.Columns...), size: 1 + len(a.Offsets)})
		}
	}
	turn := 0
	for _, j := range t.Order {
		l.turns[j], turn = turn, turn+min(len(l.needing[j]), 1)
	}
	return l
}

// fitting returns the first of some columns whose features, together, fit in so many.
func (l *layout) fitting(columns []int, room int) (fit []int) {
	for _, j := range columns {
		size := 0
		for _, k := range l.needing[j] {
			if l.blocks[k].column == j {
				size += l.blocks[k].size
			}
		}
		if size <= room {
			fit, room = append(fit, j), room-size
		}
	}
	return fit
}

// varies reports whether a column has more than one possible cell.
func varies(m *marginal.Marginal) bool {
	return min(m.Blanks, 1)+len(m.Atoms) > 1 || m.Rest != nil
}

// cellFeatures returns the number of a cell's own features: that it is shown, which atom
// or blank it is, and for a number its score, its value and waves along its rank.
func (l *layout) cellFeatures(m *marginal.Marginal) int {
	if !varies(m) {
		return 0
	}
	size := 1 + min(m.Blanks, 1) + len(m.Atoms)
	if m.Ordered() && m.Filled() > 0 {
		size += 2
	}
	if m.Ordered() && m.Rest != nil {
		size += 2 * l.octaves
	}
	return size
}

// A hint is what may spare work in showing a cell.
type hint struct {
	anchors []placed  // if not nil, those of the cell's column
	twin    []float32 // if not nil, the features of a row that shows the same value
	inOrder bool      // no later cell is shown, so only the column's own blocks can be complete
}

// show stores the features of all the blocks that column j completes.
func (l *layout) show(features []float32, row []float64, shown []bool, j int, h *hint) {
	for _, k := range l.needing[j] {
		b := &l.blocks[k]
		switch dst := features[b.from:][:b.size]; {
		case b.column != j && h.inOrder:
			return
		case b.anchor == nil && h.twin != nil:
			copy(dst, h.twin[b.from:])
		case b.anchor != nil && b.column == j && h.anchors != nil:
			writeResidual(dst, b.anchor, l.marginals[j].Rest, row[j], h.anchors[b.nth].value)
		case allShown(b.needs, shown):
			l.write(dst, b, row)
		}
	}
}

// hide is the inverse of show.
func (l *layout) hide(features []float32, j int) {
	for _, k := range l.needing[j] {
		clear(features[l.blocks[k].from:][:l.blocks[k].size])
	}
}

func allShown(columns []int, shown []bool) bool {
	for _, j := range columns {
		if !shown[j] {
			return false
		}
	}
	return true
}

// write stores a block's features in dst, which holds zeros.
func (l *layout) write(dst []float32, b *block, row []float64) {
	m, v := l.marginals[b.column], row[b.column]
	if b.anchor != nil {
		writeResidual(dst, b.anchor, m.Rest, v, b.anchor.value(row))
		return
	}
	dst[0], dst = 1, dst[1:]
	blanks := min(m.Blanks, 1)
	if math.IsNaN(v) || m.Filled() == 0 {
		if blanks > 0 {
			dst[0] = 1
		}
		return
	}
	if k := m.Atom(v); k >= 0 {
		dst[blanks+k] = 1
	}
	if m.Ordered() {
		writeNumber(dst[blanks+len(m.Atoms):], m, v)
	}
}

func writeNumber(dst []float32, m *marginal.Marginal, v float64) {
	const edge = 1e-3
	u := m.Rank(v)
	dst[0] = float32(0.55 * portable.QuickLog((u+edge)/(1-u+edge)))
	dst[1] = float32(squash(m.Standardise(v) / 2))
	if len(dst) == 2 {
		return
	}
	sin, cos := halfTurn(u)
	for k, gain := 2, 1.0; k < len(dst); k, gain = k+2, gain*waveDecay {
		sin, cos = 2*sin*cos, float64(cos*cos)-float64(sin*sin)
		dst[k], dst[k+1] = float32(gain*sin), float32(gain*cos)
	}
}

// halfTurn returns the sine and cosine of πu to about 1e-7, for u from 0 to 1.
func halfTurn(u float64) (sin, cos float64) {
	t := float64(2*u) - 1
	s := float64(t * t)
	sin = 0.99999994 + float64(s*(-1.2336982+float64(s*(0.25365075+float64(s*(-0.020810628+float64(s*0.00085819064)))))))
	cos = -t * (1.5707964 + float64(s*(-0.6459638+float64(s*(0.07968993+float64(s*(-0.0046741576+float64(s*0.00015167853))))))))
	return sin, cos
}

// waveDecay makes each octave weaker than the one before.
const waveDecay = 0.7

// squash is nearly x around 0, and stays within ±3.
func squash(x float64) float64 {
	if math.Abs(x) > 1e9 {
		return math.Copysign(3, x)
	}
	return x / math.Sqrt(1+float64(x*x*(1./9)))
}

func writeResidual(dst []float32, a *anchor, c *marginal.Curve, v, value float64) {
	if math.IsNaN(v) || math.IsNaN(value) {
		return
	}
	dst[0] = float32(squash((v - value) / max(2*a.width(value), math.SmallestNonzeroFloat32)))
	for k, offset := range a.Offsets {
		if isNear(c, v, value, offset) && shifted(c, value, offset) == v { // isAt, whose call would cost more than it does
			dst[1+k] = 1
		}
	}
}
