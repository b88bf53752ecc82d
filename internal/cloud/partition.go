package cloud

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// MaxGroups is the most groups in a [Survey].
const MaxGroups = 1 << maxCuts

const (
	maxCuts = 4 // above any group

	// A cut is charged so much for each row, and so much once. Only groups whose
	// sizes or distances differ several times over repay that.
	chargePerRow, chargePerCut = 0.25, 10

	leastSize = 1e-4 // of a group, in quartile ranges: a point mass gains no more
)

// A cutter divides rows in two, again and again, and keeps the cuts that pay. Rows
// cost the logarithm of their group's size over its share of the rows. So halving
// an even cloud gains nothing, and parting a far cluster or a long tail gains much.
type cutter struct {
	Cloud
	weights []float64 // of the columns
	least   int       // rows in a group
}

// partition returns the rows in groups of at least so many. Plain distances show
// far clusters best, and columns brought to one scale show the tail of a narrow one.
func (c Cloud) partition(rows []int, least int) (groups [][]int) {
	var some []int
	for at := 0; at < len(rows); at += 1 + len(rows)/4096 {
		some = append(some, rows[at])
	}
	own, common := make([]float64, c.Dim), math.Inf(1)
	c.eachColumn(some, func(j int, column []float64) {
		slices.Sort(column)
		last := len(column) - 1
		if width := cmp.Or(column[last-last/4]-column[last/4], column[last]-column[0]); width > 1e-150 {
			own[j], common = 1/width, min(common, 1/width)
		}
	})
	cuts := maxCuts
	for cuts > 2 && c.Dim<<cuts > 256 { // each group adds to the cost of a model
		cuts--
	}
	groups, best := [][]int{rows}, 0.0
	for _, weights := range [][]float64{slices.Repeat([]float64{min(common, 1e150)}, c.Dim), own} {
		t := cutter{c, weights, least}
		_, whole := t.divide(rows, 0)
		if parts, cost := t.divide(rows, cuts); whole-cost > best {
			groups, best = parts, whole-cost
		}
	}
	return groups
}

// divide returns the cheapest groups that it finds with so many cuts above each.
func (t cutter) divide(rows []int, cuts int) (groups [][]int, cost float64) {
	n := len(rows)
	mean, variance := t.Moments(rows)
	whole := t.cost(float64(n)*t.weigh(variance), n)
	if cuts == 0 || n < 2*t.least {
		return [][]int{rows}, whole
	}
	charge := float64(chargePerRow*float64(n)) + chargePerCut

	widest := 0
	for j, w := range t.weights {
		if math.Sqrt(variance[j])*w > math.Sqrt(variance[widest])*t.weights[widest] {
			widest = j
		}
	}
	across := t.order(rows, func(row []float64) float64 { return row[widest] })
	outwards := t.order(rows, func(row []float64) float64 { return distance(row, mean, t.weights) })
	chosen := across
	at, least := across.cheapest(t.least, t.cost)
	if ring, cost := outwards.cheapest(t.least, t.cost); cost < least {
		chosen, at, least = outwards, ring, cost
	}
	if least+charge >= whole { // clusters at the corners of a square pay only at the second cut
		chosen = across
		at, _ = across.cheapest(t.least, func(squares float64, _ int) float64 { return squares })
	}

	first, firstCost := t.divide(chosen.rows[:at], cuts-1)
	second, secondCost := t.divide(chosen.rows[at:], cuts-1)
	if cost = firstCost + secondCost + charge; cost < whole {
		return append(first, second...), cost
	}
	return [][]int{rows}, whole
}

// cost is that of a group of n rows with a sum of squares, up to a constant for each row.
func (cutter) cost(squares float64, n int) float64 {
	rows := float64(n)
	return float64(rows * portable.Log(max(math.Sqrt(squares/rows), leastSize)/rows))
}

// weigh adds up the squares of the columns.
func (t cutter) weigh(squares []float64) (sum float64) {
	for j, w := range t.weights {
		sum += float64(squares[j] * w * w)
	}
	return sum
}

// An ordering is sorted rows, with the sum of squares of those before each place
// about their own mean, and the same of the rest.
type ordering struct {
	rows          []int
	before, after []float64
}

func (t cutter) order(rows []int, key func(row []float64) float64) ordering {
	type keyed struct {
		key float64
		row int
	}
	n := len(rows)
	sorted := make([]keyed, n)
	for at, i := range rows {
		sorted[at] = keyed{key(t.Row(i)), i}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.row-b.row) })
	o := ordering{make([]int, n), make([]float64, n+1), make([]float64, n+1)}
	head, tail := newTally(t.Dim), newTally(t.Dim)
	for at, r := range sorted {
		head.add(t.Row(r.row))
		tail.add(t.Row(sorted[n-1-at].row))
		o.rows[at], o.before[at+1], o.after[n-1-at] = r.row, t.weigh(head.squares), t.weigh(tail.squares)
	}
	return o
}

// cheapest returns the place to cut at, with at least so many rows on each side.
func (o ordering) cheapest(least int, cost func(squares float64, n int) float64) (place int, total float64) {
	place, total = least, math.Inf(1)
	for at, n := least, len(o.rows); at <= n-least; at++ {
		if sum := cost(o.before[at], at) + cost(o.after[at], n-at); sum < total {
			place, total = at, sum
		}
	}
	return place, total
}
