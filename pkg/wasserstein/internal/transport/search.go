package transport

import (
	"math"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// An index finds the points y of a cloud with the least cost(x, y) + toll(y).
type index struct {
	dim    int
	power  Power
	blocks [][leafSize]float64 // for each leaf, its tolls and then each coordinate
	boxes  []span              // the ranges of those blocks

	// In many dimensions a screen takes the place of the boxes.
	screen *screen
	cloud  *cloud
	toll   []float64
}

type span struct{ low, high float64 }

// A match is a point of an index and its price.
type match struct {
	point int32
	price float64
}

func newIndex(c *cloud, toll []float64) *index {
	if c.dim > maxPrunedDim && c.power == Squared {
		if s := newScreen(c, toll); s != nil {
			return &index{screen: s, cloud: c, toll: toll}
		}
	}
	stride := c.dim + 1
	n := (c.len() + leafSize - 1) / leafSize * stride
	ix := &index{dim: c.dim, power: c.power, blocks: make([][leafSize]float64, n), boxes: make([]span, n)}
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

// A shortlist holds the cheapest matches so far, in rising order.
type shortlist struct {
	best  []match // its capacity is the number wanted
	limit float64 // a price that no other point is under
}

// add takes a match whose price is under the limit.
func (s *shortlist) add(m match) {
	s.best = s.best[:min(len(s.best)+1, cap(s.best))]
	at := len(s.best) - 1
	for ; at > 0 && s.best[at-1].price > m.price; at-- {
		s.best[at] = s.best[at-1]
	}
	s.best[at] = m
	if len(s.best) == cap(s.best) {
		s.limit = s.best[len(s.best)-1].price
	}
}

// cheapest fills matches[i] to its capacity with the cheapest points for each point i that is wanted, and sets
// limits[i] to a price that no other is under. A search starts where the one before it ended, to prune early.
func (ix *index) cheapest(matches [][]match, limits []float64, from *cloud, wanted func(i int) bool) {
	sheets := sync.Pool{New: func() any { return new(sheet) }}
	parallel.Chunks(from.len(), searchChunk, func(first, end int) {
		var points []int
		for i := first; i < end; i++ {
			if wanted(i) {
				points = append(points, i)
			}
		}
		sheet := sheets.Get().(*sheet)
		defer sheets.Put(sheet)
		for k, i := range points {
			hint, list := 0, shortlist{matches[i][:0], math.Inf(1)}
			if i > first && len(matches[i-1]) > 0 {
				hint = int(matches[i-1][0].point) / leafSize
			}
			if ix.screen == nil {
				ix.searchLeaves(&list, from.at(i), hint)
			} else {
				if k%screenRows == 0 {
					ix.screen.bound(sheet, from, points[k:min(k+screenRows, len(points))])
				}
				bounds := sheet.bounds.Row(k % screenRows)
				ix.searchBounds(&list, from.at(i), bounds[hint*leafSize:], hint*leafSize)
				ix.searchBounds(&list, from.at(i), bounds[:hint*leafSize], 0)
			}
			matches[i], limits[i] = list.best, list.limit
		}
	})
}

func (ix *index) searchLeaves(list *shortlist, x []float64, firstLeaf int) {
	stride := ix.dim + 1
	leaves := len(ix.blocks) / stride
	var prices [leafSize]float64
	for step := range leaves {
		leaf := firstLeaf + step
		if leaf >= leaves {
			leaf -= leaves
		}
		if ix.dim <= maxPrunedDim && ix.lowestPrice(ix.boxes[leaf*stride:][:stride], x) >= list.limit {
			continue
		}
		if block := ix.blocks[leaf*stride:][:stride]; ix.power == Squared {
			priceLeaf(&prices, &block[0], block[1:], x)
		} else {
			priceLeaf(&prices, new([leafSize]float64), block[1:], x)
			for l, square := range &prices {
				prices[l] = block[0][l] + math.Sqrt(square)
			}
		}
		for l, price := range &prices {
			if price < list.limit {
				list.add(match{int32(leaf*leafSize + l), price})
			}
		}
	}
}

// searchBounds prices those of the points from some first one on whose bounds are under the limit.
func (ix *index) searchBounds(list *shortlist, x []float64, bounds []float32, first int) {
	offset := ix.screen.offset(x)
	most := list.limit - offset
	for k, bound := range bounds {
		if float64(bound) >= most {
			continue
		}
		price := ix.toll[first+k]
		for axis, y := range ix.cloud.at(first + k)[:len(x)] {
			price += portable.Square(y - x[axis])
		}
		if price < list.limit {
			list.add(match{int32(first + k), price})
			most = list.limit - offset
		}
	}
}

// maxPrunedDim is the dimension above which boxes rule out too little to pay.
const maxPrunedDim = 8

func (ix *index) lowestPrice(box []span, x []float64) float64 {
	square := 0.0
	for k, s := range box[1:][:len(x)] {
		below, above := s.low-x[k], x[k]-s.high
		gap := (below + math.Abs(below) + above + math.Abs(above)) / 2
		square += float64(gap * gap)
	}
	return box[0].low + ix.power.ofSquare(square)
}

// priceLeaf adds squared distances to tolls. It keeps eight sums in registers at a time.
func priceLeaf(prices, tolls *[leafSize]float64, coordinates [][leafSize]float64, x []float64) {
	coordinates = coordinates[:len(x)]
	for half := 0; half <= leafSize-8; half += 8 {
		t := (*[8]float64)(tolls[half:])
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
	matches := newMatches(from.len(), k)
	newIndex(to, toll).cheapest(matches, make([]float64, from.len()), from, func(int) bool { return true })
	return matches
}
