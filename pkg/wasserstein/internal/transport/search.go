package transport

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// An index finds the points y of a cloud with the least |x − y|² + toll(y).
type index struct {
	dim    int
	blocks [][leafSize]float64 // for each leaf, its tolls and then each coordinate
	boxes  []span              // the ranges of those blocks
}

type span struct{ low, high float64 }

// A match is a point of an index and its price.
type match struct {
	point int32
	price float64
}

func newIndex(c *cloud, toll []float64) *index {
	stride := c.dim + 1
	n := (c.len() + leafSize - 1) / leafSize * stride
	ix := &index{dim: c.dim, blocks: make([][leafSize]float64, n), boxes: make([]span, n)}
	for b := range ix.blocks {
		first, k := b/stride*leafSize, b%stride
		box := span{math.Inf(1), math.Inf(-1)}
		for l := range leafSize {
			v := math.Inf(1) // pads the last leaf
			if i := first + l; i < c.len() {
				if v = toll[i]; k > 0 {
					v = c.at(i)[k-1]
				}
				box = span{min(box.low, v), max(box.high, v)}
			}
			ix.blocks[b][l] = v
		}
		ix.boxes[b] = box
	}
	return ix
}

// cheapest fills matches[i] to its capacity with the cheapest points for x, in
// rising order, and returns a price that no other point is under. It starts
// where the search before it in the same chunk ended, to prune early.
func (ix *index) cheapest(matches [][]match, i int, x []float64) float64 {
	var hint int32
	if i%searchChunk > 0 && len(matches[i-1]) > 0 {
		hint = matches[i-1][0].point
	}
	best := matches[i][:cap(matches[i])]
	stride, found, limit := ix.dim+1, 0, math.Inf(1)
	leaves := len(ix.blocks) / stride
	var prices [leafSize]float64
	for step := range leaves {
		leaf := int(hint)/leafSize + step
		if leaf >= leaves {
			leaf -= leaves
		}
		if ix.dim <= maxPrunedDim && lowestPrice(ix.boxes[leaf*stride:][:stride], x) >= limit {
			continue
		}
		priceLeaf(&prices, ix.blocks[leaf*stride:][:stride], x)
		for l, price := range &prices {
			if price >= limit {
				continue
			}
			found = min(found+1, len(best))
			at := found - 1
			for ; at > 0 && best[at-1].price > price; at-- {
				best[at] = best[at-1]
			}
			best[at] = match{int32(leaf*leafSize + l), price}
			if found == len(best) {
				limit = best[found-1].price
			}
		}
	}
	matches[i] = best[:found]
	return limit
}

// maxPrunedDim is the dimension above which boxes rule out too little to pay.
const maxPrunedDim = 8

func lowestPrice(box []span, x []float64) float64 {
	price := box[0].low
	for k, s := range box[1:][:len(x)] {
		below, above := s.low-x[k], x[k]-s.high
		gap := (below + math.Abs(below) + above + math.Abs(above)) / 2
		price += float64(gap * gap)
	}
	return price
}

// priceLeaf keeps eight sums in registers at a time.
func priceLeaf(prices *[leafSize]float64, leaf [][leafSize]float64, x []float64) {
	coordinates := leaf[1:][:len(x)]
	for half := 0; half <= leafSize-8; half += 8 {
		t := (*[8]float64)(leaf[0][half:])
		s0, s1, s2, s3, s4, s5, s6, s7 := t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]
		for k, x := range x {
			y := (*[8]float64)(coordinates[k][half:])
			s0 += portable.Square(y[0] - x)
			s1 += portable.Square(y[1] - x)
			s2 += portable.Square(y[2] - x)
			s3 += portable.Square(y[3] - x)
			s4 += portable.Square(y[4] - x)
			s5 += portable.Square(y[5] - x)
			s6 += portable.Square(y[6] - x)
			s7 += portable.Square(y[7] - x)
		}
		p := (*[8]float64)(prices[half:])
		p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = s0, s1, s2, s3, s4, s5, s6, s7
	}
}

// searchChunk is the number of searches that one core takes at a time.
const searchChunk = 64

// newMatches returns n empty lists with room for k matches each.
func newMatches(n, k int) [][]match {
	matches := slices.Collect(slices.Chunk(make([]match, n*k), k))
	for i := range matches {
		matches[i] = matches[i][:0]
	}
	return matches
}

// search returns for each point of from its k cheapest points in to.
func search(from, to *cloud, toll []float64, k int) [][]match {
	ix, matches := newIndex(to, toll), newMatches(from.len(), k)
	parallel.Chunks(from.len(), searchChunk, func(first, end int) {
		for i := first; i < end; i++ {
			ix.cheapest(matches, i, from.at(i))
		}
	})
	return matches
}
