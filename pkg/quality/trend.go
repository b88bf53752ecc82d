package quality

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/parallel"
)

const (
	maxPairs    = 20_000
	maxPairRows = 3_000_000_000 // pairs times rows
	passCells   = 1 << 21       // cells of contingency tables that one pass over the rows fills
	blockRows   = 512
	trendBins   = 10
)

// choosePairs returns every pair of columns, or a random choice if that is too much work.
func choosePairs(columns, rows int, random *rand.Rand) (pairs []Pair, some bool) {
	limit := int(min(max(maxPairRows/int64(rows), 250), maxPairs))
	if columns*(columns-1)/2 <= limit {
		for j := range columns {
			for k := j + 1; k < columns; k++ {
				pairs = append(pairs, Pair{Columns: [2]int{j, k}})
			}
		}
		return pairs, false
	}
	for taken := map[[2]int]bool{}; len(pairs) < limit; {
		if p := [2]int{random.IntN(columns), random.IntN(columns)}; p[0] < p[1] && !taken[p] {
			taken[p], pairs = true, append(pairs, Pair{Columns: p})
		}
	}
	return pairs, true
}

// fillTrends sets the error of each pair, or NaN where a correlation is undefined.
func fillTrends(ctx context.Context, columns []*column, pairs []Pair) {
	rows := [2]int{columns[0].rows(0), columns[0].rows(1)}
	for len(pairs) > 0 && ctx.Err() == nil {
		var tallies [2][]tally
		for used := 0; used < passCells && len(tallies[0]) < len(pairs); {
			p := pairs[len(tallies[0])].Columns
			cells := 0
			if c, d := columns[p[0]], columns[p[1]]; c.isCategory() || d.isCategory() {
				cells = c.classes() * d.classes()
			}
			for side := range tallies {
				tallies[side] = append(tallies[side], newTally(p, cells, rows[0]+rows[1]))
			}
			used += min(cells, 4*(rows[0]+rows[1]))
		}
		parallel.Each(2, func(side int) { pass(ctx, columns, side, tallies[side]) })
		for k := range tallies[0] {
			pairs[k].Trend = 100 * tallies[0][k].gap(&tallies[1][k], rows)
		}
		pairs = pairs[len(tallies[0]):]
	}
}

// A block is some rows of one column, small enough to stay in the cache while
// every pair reads it.
type block struct {
	values       []float64 // standardised numbers
	sum, squares float64   // of those; NaN if there is a blank
	classes      []int32
	count        int // of possible classes
}

func (b *block) load(c *column, side, first, end int, withClasses bool) {
	b.values, b.classes, b.count = b.values[:0], b.classes[:0], c.classes()
	scale := 1 / c.Deviation[side]
	for i := first; i < end; i++ {
		v := c.at(side, i)
		if b.values = append(b.values, (v-c.Mean[side])*scale); withClasses {
			b.classes = append(b.classes, int32(c.class(side, v)))
		}
	}
	b.sum, b.squares = floats.Sum(b.values), floats.Dot(b.values, b.values)
}

// pass adds all the rows of one side to the tallies.
func pass(ctx context.Context, columns []*column, side int, tallies []tally) {
	blocks, withClasses := make([]block, len(columns)), map[int]bool{}
	for _, t := range tallies {
		for _, j := range t.columns {
			withClasses[j] = withClasses[j] || !t.isCorrelation()
		}
	}
	for first, rows := 0, columns[0].rows(side); first < rows && ctx.Err() == nil; first += blockRows {
		for j, classes := range withClasses {
			blocks[j].load(columns[j], side, first, min(first+blockRows, rows), classes)
		}
		for k := range tallies {
			t := &tallies[k]
			t.add(&blocks[t.columns[0]], &blocks[t.columns[1]])
		}
	}
}

// A tally gathers one pair on one side: the sums of a correlation, or a
// contingency table, which is sparse if most of its cells must be empty.
type tally struct {
	columns             [2]int
	n, x, y, xx, yy, xy float64
	dense               []uint32
	sparse              map[int]uint32
}

func newTally(columns [2]int, cells, rows int) tally {
	t := tally{columns: columns}
	if cells > 4*rows {
		t.sparse = map[int]uint32{}
	} else if cells > 0 {
		t.dense = make([]uint32, cells)
	}
	return t
}

func (t *tally) isCorrelation() bool { return t.dense == nil && t.sparse == nil }

func (t *tally) add(a, b *block) {
	switch {
	case t.dense != nil:
		for i, class := range a.classes {
			t.dense[int(class)*b.count+int(b.classes[i])]++
		}
	case t.sparse != nil:
		for i, class := range a.classes {
			t.sparse[int(class)*b.count+int(b.classes[i])]++
		}
	case !math.IsNaN(a.sum + b.sum):
		t.n, t.x, t.y = t.n+float64(len(a.values)), t.x+a.sum, t.y+b.sum
		t.xx, t.yy, t.xy = t.xx+a.squares, t.yy+b.squares, t.xy+floats.Dot(a.values, b.values)
	default:
		for i, u := range a.values {
			if v := b.values[i]; !math.IsNaN(u + v) {
				t.n, t.x, t.y, t.xx, t.yy, t.xy = t.n+1, t.x+u, t.y+v, t.xx+u*u, t.yy+v*v, t.xy+u*v
			}
		}
	}
}

// gap returns the error, from 0 to 1, between A's tally and B's.
func (t *tally) gap(other *tally, rows [2]int) float64 {
	if t.isCorrelation() {
		return math.Abs(t.correlation()-other.correlation()) / 2
	}
	var excess int64
	count := func(a, b uint32) { excess += max(int64(a)*int64(rows[1])-int64(b)*int64(rows[0]), 0) }
	for cell, n := range t.dense {
		count(n, other.dense[cell])
	}
	for cell, n := range t.sparse {
		count(n, other.sparse[cell])
	}
	return float64(excess) / float64(rows[0]) / float64(rows[1])
}

// correlation is Pearson's, over the rows where neither cell is blank.
func (t *tally) correlation() float64 {
	spreadX, spreadY := t.xx-t.x*t.x/t.n, t.yy-t.y*t.y/t.n
	if !(spreadX > 1e-12*t.xx && spreadY > 1e-12*t.yy) {
		return math.NaN()
	}
	return (t.xy - t.x*t.y/t.n) / math.Sqrt(spreadX*spreadY)
}

func (c *column) classes() int {
	if c.isCategory() {
		return len(c.Levels)
	}
	return trendBins + 1
}

// class returns a cell's level, or its bin as SDMetrics has them: ten over each
// table's own range, and one more for its maximum and its blanks.
func (c *column) class(side int, v float64) int {
	low, high := c.low[side], c.high[side]
	switch {
	case c.isCategory():
		return int(v)
	case low == high && v == low:
		return trendBins / 2
	case !(v < high):
		return trendBins
	}
	step := (high - low) / trendBins
	bin := min(max(int((v-low)/step+0.5), 0), trendBins) // the nearest edge
	if bin == trendBins || bin > 0 && v < float64(float64(bin)*step)+low {
		bin--
	}
	return bin
}
