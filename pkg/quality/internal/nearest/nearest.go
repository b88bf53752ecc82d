// Package nearest finds how near a point is to a set of rows, by the largest gap
// in any coordinate. It is a k-d tree (Bentley, 1975) that copies no row.
package nearest

import (
	"math"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/lists"
)

const (
	leafRows   = 32
	sharedRows = 50_000 // from which a branch gets a goroutine
	maxDepth   = 100
	maxVisits  = 2048 // rows that one search reads
)

// A Tree indexes rows. It is safe for concurrent use.
type Tree struct {
	dim  int
	at   func(row, axis int) float64
	root *node
}

type node struct {
	rows        []int32 // of a leaf
	axis        int
	below, over float64 // the largest coordinate on the left, and the least on the right
	left, right *node
}

// New indexes rows whose finite coordinates a function gives.
func New(rows, dim int, at func(row, axis int) float64) *Tree {
	all := lists.UpTo[int32](rows)
	t := &Tree{dim: dim, at: at}
	t.root = t.build(all, make([]int32, rows), 0, 0)
	return t
}

// build splits on the first axis, from the one given, on which the rows differ.
// Rows keep their order, so that a column is read forwards.
func (t *Tree) build(rows, scratch []int32, axis, depth int) *node {
	if len(rows) <= leafRows || depth == maxDepth {
		return &node{rows: rows}
	}
	for k := range t.dim {
		n := &node{axis: (axis + k) % t.dim, below: math.Inf(-1), over: math.Inf(1)}
		pivot, varies := t.pivot(rows, n.axis)
		if !varies {
			continue
		}
		left, right := rows[:0], scratch[:0]
		for _, i := range rows {
			if v := t.at(int(i), n.axis); v <= pivot {
				left, n.below = append(left, i), max(n.below, v)
			} else {
				right, n.over = append(right, i), min(n.over, v)
			}
		}
		copy(rows[len(left):], right)
		var built sync.WaitGroup
		buildLeft := func() { n.left = t.build(left, scratch[:len(left)], n.axis+1, depth+1) }
		if len(left) > sharedRows {
			built.Go(buildLeft)
		} else {
			buildLeft()
		}
		n.right = t.build(rows[len(left):], scratch[len(left):], n.axis+1, depth+1)
		built.Wait()
		return n
	}
	return &node{rows: rows}
}

// pivot returns a coordinate near the median that is not the largest, judging by a few rows.
func (t *Tree) pivot(rows []int32, axis int) (pivot float64, varies bool) {
	var some [9]float64
	for k := range some {
		some[k] = t.at(int(rows[k*len(rows)/len(some)]), axis)
	}
	slices.Sort(some[:])
	for k := len(some) / 2; k >= 0; k-- {
		if some[k] < some[len(some)-1] {
			return some[k], true
		}
	}
	return 0, false
}

// Distance returns the distance from a point to the nearest row that skip does
// not rule out, or limit if none is nearer. Among very many rows that are
// almost as near, it may settle for one of those.
func (t *Tree) Distance(point []float64, limit float64, skip func(row int) bool) float64 {
	s := search{Tree: t, point: point, best: limit, skip: skip}
	s.visit(t.root)
	return s.best
}

type search struct {
	*Tree
	point  []float64
	best   float64
	skip   func(row int) bool
	visits int
}

func (s *search) visit(n *node) {
	if n.left == nil {
		for k := 0; k < len(n.rows) && s.best > 0 && s.visits < maxVisits; k++ {
			s.try(int(n.rows[k]))
		}
		return
	}
	children, gaps := [2]*node{n.left, n.right}, [2]float64{s.point[n.axis] - n.below, n.over - s.point[n.axis]}
	if gaps[1] < gaps[0] {
		children, gaps = [2]*node{n.right, n.left}, [2]float64{gaps[1], gaps[0]}
	}
	for k, child := range children {
		if max(gaps[k], 0) < s.best && s.visits < maxVisits {
			s.visit(child)
		}
	}
}

func (s *search) try(row int) {
	if s.skip(row) {
		return
	}
	s.visits++
	distance := 0.0
	for axis := 0; axis < s.dim && distance < s.best; axis++ {
		distance = max(distance, math.Abs(s.at(row, axis)-s.point[axis]))
	}
	s.best = min(s.best, distance)
}
